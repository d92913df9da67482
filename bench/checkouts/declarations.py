"""Random declarations of a checkout, found by the bare server and never by asklsp."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass

from bench.checkouts.languages import is_test
from bench.lsp import Lsp
from bench.rpc import Json
from bench.symbols import Symbol

IDENTIFIER = re.compile(r"[A-Za-z_][\w$]*")
# By LSP's numbers. Some servers call an alias a type parameter.
KINDS = {
    5: "type",
    6: "method",
    7: "field",
    8: "field",
    9: "constructor",
    10: "type",
    11: "type",
    12: "function",
    13: "variable",
    14: "constant",
    22: "variant",
    23: "type",
    26: "type",
}
CALLABLES = ("function", "method", "constructor")
# Tests are often most of the text, and little else uses what they declare.
TEST_WEIGHT = 0.2
MOST_ATTEMPTS = 5000
PROBES_FOR_A_LOCAL = 10


@dataclass(frozen=True)
class Declaration:
    symbol: Symbol
    kind: str
    last_line: int

    def __str__(self) -> str:
        return f"{self.target} {self.kind} {self.symbol.name}"

    @property
    def target(self) -> str:
        return f"{self.symbol.place}:{self.symbol.column}"


class Declarations:
    """Outlines a file only when it is drawn, since a server may take seconds for each."""

    def __init__(self, lsp: Lsp, paths: list[str]) -> None:
        self._lsp = lsp
        self._paths = paths
        self._outlines: dict[str, list[Declaration]] = {}

    def shuffled(self, chance: random.Random) -> Iterator[Declaration]:
        """Draws a file by its size, and then one of its declarations; none comes twice."""
        weights = [self._weight(path) for path in self._paths]
        drawn: set[Declaration] = set()

        for _ in range(MOST_ATTEMPTS):
            path = chance.choices(self._paths, weights)[0]
            left = [each for each in self.outline(path) if each not in drawn]
            if left:
                declaration = chance.choice(left)
                drawn.add(declaration)
                yield declaration

    def local_of(self, function: Declaration, chance: random.Random) -> Declaration | None:
        """A parameter or local. Outlines lack them, so this asks where random words are defined."""
        path = function.symbol.path
        lines = self._lsp.sandbox.read(path).split("\n")
        own_lines = range(function.symbol.line, function.last_line + 1)
        words = [
            Symbol(word[0], path, line, word.start() + 1)
            for line in own_lines
            for word in IDENTIFIER.finditer(lines[line - 1])
            if word[0] != function.symbol.name
        ]

        for word in chance.sample(words, min(len(words), PROBES_FOR_A_LOCAL)):
            for location in self._lsp.at("definition", word) or []:
                if self._lsp.sandbox.relative(location["uri"]) != path:
                    continue
                defined = _word_at(path, lines, location["range"]["start"])
                if defined and defined.name == word.name and defined.line in own_lines:
                    return Declaration(defined, "local", defined.line)
        return None

    def outline(self, path: str) -> list[Declaration]:
        if path not in self._outlines:
            document = self._lsp.document(path)
            self._lsp.wait_ready()
            reply = self._lsp.ask("textDocument/documentSymbol", textDocument=document)
            self._lsp.close(path)

            lines = self._lsp.sandbox.read(path).split("\n")
            self._outlines[path] = list(_declarations(reply or [], path, lines))
        return self._outlines[path]

    def _weight(self, path: str) -> float:
        size = (self._lsp.sandbox.root / path).stat().st_size
        return size * TEST_WEIGHT if is_test(path) else size


def _declarations(symbols: list[Json], path: str, lines: list[str]) -> Iterator[Declaration]:
    for symbol in symbols:
        kind = KINDS.get(symbol["kind"])
        word = _word_at(path, lines, symbol["selectionRange"]["start"])

        # A server makes up names for callbacks, and a macro for what it declares.
        is_made_up = symbol["name"].endswith(" callback") or symbol["name"].startswith("<")
        if kind and word and word.name in IDENTIFIER.findall(symbol["name"]) and not is_made_up:
            yield Declaration(word, kind, symbol["range"]["end"]["line"] + 1)

        # Only some servers list what a function holds.
        if kind not in CALLABLES:
            yield from _declarations(symbol.get("children") or [], path, lines)


def _word_at(path: str, lines: list[str], position: Json) -> Symbol | None:
    line = lines[position["line"]]
    word = IDENTIFIER.match(line, position["character"])

    # After other characters, tools count columns in different units.
    if not word or not line[: word.end()].isascii():
        return None
    return Symbol(word[0], path, position["line"] + 1, word.start() + 1)
