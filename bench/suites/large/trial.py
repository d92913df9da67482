"""What all the measurements of one corpus share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from bench.checkouts.compilers.base import Compiler, Problem
from bench.checkouts.languages import Language
from bench.process import for_at_most
from bench.report import Report, Row, Sample
from bench.sandbox import Sandbox
from bench.suites.edits.comparing import Edit
from bench.suites.interfaces.subjects import Subject, Subjects
from bench.symbols import Place, Symbol, Symbols

T = TypeVar("T")
ROW_SECONDS = 6
# For a server to finish what it does in the background, so that warm rows are warm.
SETTLE_SECONDS = 240
# For a warm call. One that takes longer is cut short, so that it cannot take the whole run.
WARM_DEADLINE = ("--timeout", "10")
STARTS = range(3)


@dataclass(frozen=True)
class Build:
    """The compiler, and how its full run went."""

    language: Language
    compiler: Compiler
    problems: list[Problem]
    seconds: float


@dataclass
class Trial:
    report: Report
    sandbox: Sandbox
    symbols: Symbols
    build: Build
    # The deadline of cold answers and of checks, in seconds.
    patience: int
    member: Symbol
    # Asked about only as the first question of a process.
    opener: Subject
    subjects: Subjects

    # The bare server supplies these, so that asklsp has no say in what it is judged by.
    references: dict[Subject, set[Place]] = field(default_factory=dict)
    definitions: dict[Subject, set[Place]] = field(default_factory=dict)
    member_references: set[Place] = field(default_factory=set)
    change_to_member: Edit | None = None
    edits: dict[Row, list[Edit]] = field(default_factory=dict)

    @property
    def deadline(self) -> tuple[str, str]:
        return "--timeout", str(self.patience)

    def fill(
        self,
        row: Row,
        column: str,
        measure: Callable[[T], Sample],
        items: Iterable[T],
        seconds: float = ROW_SECONDS,
    ) -> None:
        """One sample for each item, until the time is up."""
        with self.report.cell(row, column):
            for item in for_at_most(seconds, items):
                self.report.add(row, column, measure(item))

    def once(self, row: Row, column: str, measure: Callable[[], Sample]) -> None:
        self.fill(row, column, lambda _: measure(), [None])
