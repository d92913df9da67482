"""Samples, and the table and JSON file that they end up in."""

import json
import math
import os
import platform
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Literal, Self

from bench.errors import FAILURES, UnsupportedError, describe
from bench.options import CACHE, Options

Verdict = Literal["right", "partial", "timed out", "wrong", "failed"]
# "right" shows how many samples were right, and no value; "count" how many there are.
Unit = Literal["ms", "bytes", "MB", "%", "right", "count", ""]


@dataclass(frozen=True)
class Row:
    title: str
    unit: Unit = "ms"


@dataclass(frozen=True)
class Sample:
    value: float
    verdict: Verdict = "right"
    detail: object = None


@dataclass
class Cell:
    samples: list[Sample] = field(default_factory=list)

    @property
    def right(self) -> list[float]:
        return [sample.value for sample in self.samples if sample.verdict == "right"]

    @property
    def mostly_right(self) -> bool:
        return 2 * len(self.right) > len(self.samples)

    @property
    def median(self) -> float:
        return statistics.median(self.right)

    @property
    def answered(self) -> list[float]:
        return [sample.value for sample in self.samples if sample.verdict != "failed"]

    @property
    def faults(self) -> str:
        """Such as `1 partial, 2 wrong`."""
        counts = Counter(sample.verdict for sample in self.samples if sample.verdict != "right")
        return ", ".join(f"{count} {verdict}" for verdict, count in counts.items())

    def render(self, row: Row, times_every_answer: bool = False) -> str:
        if row.unit == "count":
            return str(len(self.samples))
        if not self.samples:
            return "-"
        total = len(self.samples)
        why = self.faults
        if row.unit == "right":
            return f"{len(self.right)} of {total}" + (f" ({why})" if why else "")

        values = self.answered if times_every_answer else self.right
        if not values:
            return f"{why} of {total}"
        figure = quantity(statistics.median(values), row.unit)
        return figure + (f" ({why} of {total})" if why else "")


def quantity(value: float, unit: str) -> str:
    if unit == "ms" and value >= 1000:
        value, unit = value / 1000, "s"
    if unit == "%":
        value = math.floor(value * 10) / 10  # 100% means that nothing was missed.
    number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{number}{unit}" if unit in ("%", "x", "") else f"{number} {unit}"


def markdown_table(lines: list[list[str]]) -> str:
    """The first line is the header."""
    header, *body = lines
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *body])


class Report:
    """Saves after every sample, and prints its table however the `with` block ends."""

    def __init__(self, name: str, caption: str, options: Options) -> None:
        self.caption, self.options = caption, options
        self.file = CACHE / "results" / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}.json"
        self.rows: dict[Row, dict[str, Cell]] = {}
        self.columns: list[str] = []
        # For a table with many more columns than rows.
        self.is_transposed = False
        # For times of partial and wrong answers too. Those are still counted.
        self.times_every_answer = False

    def __enter__(self) -> Self:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        text = f"{self.caption}\n\n{self.table()}\n"
        print(f"\n{text}", flush=True)
        self.file.with_suffix(".md").write_text(text)
        print(f"every sample: {self.file}", file=sys.stderr)

    def add(self, row: Row, column: str, sample: Sample) -> None:
        if column not in self.columns:
            self.columns.append(column)
        self.rows.setdefault(row, {}).setdefault(column, Cell()).samples.append(sample)
        self._save()

    @contextmanager
    def guard(self, row: Row, column: str) -> Iterator[None]:
        """A failure in the block is recorded in this cell, and the run goes on."""
        try:
            yield
        except UnsupportedError:
            return
        except FAILURES as error:
            self.add(row, column, Sample(0, "failed", describe(error)))
            print(f"{column}: {describe(error)}", file=sys.stderr)

    @contextmanager
    def cell(self, row: Row, column: str) -> Iterator[None]:
        """A guard that then shows the cell, as progress."""
        with self.guard(row, column):
            yield
        if self.at(row, column).samples:
            print(f"{column}: {row.title}: {self._shown(row, column)}", file=sys.stderr, flush=True)

    def at(self, row: Row, column: str) -> Cell:
        return self.rows.get(row, {}).get(column, Cell())

    def table(self) -> str:
        lines = [["", *self.columns]]
        for row in self.rows:
            lines.append([row.title, *(self._shown(row, column) for column in self.columns)])
        if self.is_transposed:
            lines = [list(line) for line in zip(*lines, strict=True)]
        return markdown_table(lines)

    def _shown(self, row: Row, column: str) -> str:
        return self.at(row, column).render(row, self.times_every_answer)

    def _save(self) -> None:
        content = {
            "caption": self.caption,
            "options": asdict(self.options),
            "machine": {"platform": platform.platform(), "cores": os.cpu_count()},
            "rows": [
                asdict(row) | {"cells": {c: list(map(vars, x.samples)) for c, x in cells.items()}}
                for row, cells in self.rows.items()
            ],
        }
        self.file.write_text(json.dumps(content, default=str))
