"""Top-level names of a corpus, found without any of the tools under test."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bench.corpora import Corpus

RARE_AT_MOST = 50
COMMON_NAMES = 30
# Keywords that a pattern would take for the name of a method.
LIKE_MEMBERS = ("if", "for", "while", "switch", "catch", "function", "constructor", "super")


class Place(NamedTuple):
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Symbol:
    """One occurrence of a name; line and column start at 1."""

    name: str
    path: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.name}"

    @property
    def place(self) -> Place:
        return Place(self.path, self.line)


class Symbols:
    """Each list is in an order that only the seed decides."""

    def __init__(self, corpus: Corpus, seed: int) -> None:
        self.corpus = corpus
        self.sources = corpus.language.sources(corpus.path())
        self.counts = Counter(
            word for text in self.sources.values() for word in re.findall(r"\w+", text)
        )
        declared = [symbol for path in self.sources for symbol in self.declared_in(path)]
        files = Counter(symbol.name for symbol in declared)
        self.all = [symbol for symbol in declared if symbol.path.startswith(corpus.library)]
        random.Random(seed).shuffle(self.all)
        unique = [symbol for symbol in self.all if files[symbol.name] == 1]
        top = sorted(unique, key=lambda symbol: -self.counts[symbol.name])
        common = set(top[: min(COMMON_NAMES, len(top) // 10)])
        self.common = [symbol for symbol in unique if symbol in common]
        self.rare = [
            symbol
            for symbol in unique
            if symbol not in common and 1 < self.counts[symbol.name] <= RARE_AT_MOST
        ]

    def declarations(self, path: str) -> Iterator[Symbol]:
        return self._matches(self.corpus.language.declaration, path)

    def members(self, path: str) -> Iterator[Symbol]:
        found = self._matches(self.corpus.language.member, path)
        return (member for member in found if member.name not in LIKE_MEMBERS)

    @cached_property
    def members_by_name(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for path in self.sources:
            for member in self.members(path):
                found.setdefault(member.name, []).append(member)
        return found

    def _matches(self, pattern: re.Pattern[str], path: str) -> Iterator[Symbol]:
        for number, line in enumerate(self.sources[path].split("\n"), 1):
            if match := pattern.match(line):
                yield Symbol(match["name"], path, number, match.start("name") + 1)

    def declared_in(self, path: str) -> list[Symbol]:
        """A file's top-level names; of several overloads, the first."""
        first: dict[str, Symbol] = {}
        for symbol in self.declarations(path):
            first.setdefault(symbol.name, symbol)
        return list(first.values())

    def occurrences(self, name: str) -> list[Symbol]:
        """The first whole-word match of each line that has one."""
        word = re.compile(rf"\b{name}\b")
        return [
            Symbol(name, path, number, match.start() + 1)
            for path, text in self.sources.items()
            if name in text
            for number, line in enumerate(text.split("\n"), 1)
            if name in line and (match := word.search(line))
        ]

    def line(self, symbol: Symbol) -> str:
        return self.sources[symbol.path].split("\n")[symbol.line - 1]
