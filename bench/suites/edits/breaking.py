"""Edits to a declaration that are likely to break its users."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bench.symbols import Place, Symbol

PARAMETERS = {
    "python": "bench_extra: bytes, ",
    "typescript": "benchExtra: symbol, ",
    "rust": "_bench_extra: (), ",
    "go": "benchExtra chan int, ",
}
# A line that belongs to the declaration below it, and one that goes on with the one above.
PRELUDE = re.compile(r"@|#\[|///")
CONTINUATION = re.compile(r"$|[\s)\]{}>]|where\b")


@dataclass(frozen=True)
class Edit:
    path: str
    text: str
    deleted: range = range(0)

    def moved(self, place: Place) -> Place:
        """Where a line of the old text is in the new."""
        if place.path == self.path and place.line >= self.deleted.stop:
            return Place(place.path, place.line - len(self.deleted))
        return place


def rename(symbol: Symbol, lines: list[str], language: str) -> Edit | None:
    return _insert(symbol, lines, symbol.column - 1 + len(symbol.name), "Renamed")


def add_parameter(symbol: Symbol, lines: list[str], language: str) -> Edit | None:
    head = re.search(rf"\b(def|function|fn|func) {symbol.name}(<[^(]*>)?\(", lines[symbol.line - 1])
    return _insert(symbol, lines, head.end(), PARAMETERS[language]) if head else None


def delete(symbol: Symbol, lines: list[str], language: str) -> Edit | None:
    start, stop = symbol.line - 1, symbol.line
    while start and PRELUDE.match(lines[start - 1]):
        start -= 1
    while stop < len(lines) - 1 and CONTINUATION.match(lines[stop]):
        stop += 1
    return Edit(symbol.path, "\n".join(lines[:start] + lines[stop:]), range(start + 1, stop + 1))


def _insert(symbol: Symbol, lines: list[str], offset: int, text: str) -> Edit:
    line = lines[symbol.line - 1]
    edited = [
        *lines[: symbol.line - 1],
        line[:offset] + text + line[offset:],
        *lines[symbol.line :],
    ]
    return Edit(symbol.path, "\n".join(edited))


KINDS: list[Callable[[Symbol, list[str], str], Edit | None]] = [rename, add_parameter, delete]
