"""Every operation, and how each interface spells a call of it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bench.report import Row
from bench.rpc import Json
from bench.suites.interfaces.subjects import Subject, Subjects
from bench.symbols import Symbol

NEW_FILE_NAME = "bench_moved"
Takes = Literal["function", "type", "path", "name", "words", "nothing"]
PLACEHOLDERS = {"path": " PATH", "name": " QUERY", "words": " WORDS", "nothing": ""}
MCP_FIELDS = {"path": "filePath", "name": "query", "words": "query"}
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@dataclass(frozen=True)
class Operation:
    command: str
    name: str
    takes: Takes

    @property
    def row(self) -> Row:
        return Row(f"`{self.command}{PLACEHOLDERS.get(self.takes, ' T')}`")

    def subjects(self, subjects: Subjects) -> list[Subject]:
        return subjects.types if self.takes == "type" else subjects.functions

    def target(self, subject: Subject) -> str:
        symbol = subject.symbol
        if self.command == "trace":
            return str(subject.user)

        words = " ".join(WORD.findall(f"{Path(symbol.path).stem} {symbol.name}")).lower()
        others = {"path": symbol.path, "name": symbol.name, "words": words, "nothing": ""}
        return others.get(self.takes, f"{symbol.path}:{symbol.name}")

    def cli(self, subject: Subject) -> list[str]:
        arguments = [self.target(subject), self._second_argument(subject)]
        return [self.command, *filter(None, arguments)]

    def mcp(self, subject: Subject) -> Json:
        fields = {
            "operation": self.name,
            MCP_FIELDS.get(self.takes, "symbol"): self.target(subject),
            "to" if self.command == "trace" else "newName": self._second_argument(subject),
        }
        return {name: value for name, value in fields.items() if value}

    def library(self, subject: Subject) -> Json:
        second = self._second_argument(subject)
        return {"operation": self.name, "target": self.target(subject), "newName": second}

    def _second_argument(self, subject: Subject) -> str | None:
        moved = _new_path(Path(subject.symbol.path))
        arguments = {"rename": new_name(subject.symbol), "move": moved, "trace": subject.symbol}
        return str(arguments[self.command]) if self.command in arguments else None


def _new_path(path: Path) -> Path:
    """A Java file keeps the name of its class, so it goes to another package."""
    if path.suffix == ".java":
        return path.parent / NEW_FILE_NAME / path.name
    return path.with_stem(NEW_FILE_NAME)


def new_name(symbol: Symbol) -> str:
    """It starts as the old one does, which in Go decides whether it is exported."""
    return f"{symbol.name}Renamed"


DEF = Operation("def", "goToDefinition", "function")
REFS = Operation("refs", "findReferences", "function")
HOVER = Operation("hover", "hover", "function")
SUBTYPES = Operation("subtypes", "subtypes", "type")
MAP = Operation("find", "workspaceSymbol", "nothing")
CHECK = Operation("check", "diagnostics", "nothing")

QUESTIONS = [
    DEF,
    REFS,
    HOVER,
    Operation("typedef", "goToTypeDefinition", "type"),
    Operation("show", "readSymbol", "function"),
    Operation("item", "prepareCallHierarchy", "function"),
    Operation("callers", "incomingCalls", "function"),
    Operation("callees", "outgoingCalls", "function"),
    Operation("impls", "goToImplementation", "type"),
    Operation("supertypes", "supertypes", "type"),
    SUBTYPES,
    Operation("outline", "documentSymbol", "path"),
    Operation("find", "workspaceSymbol", "name"),
    MAP,
    Operation("explore", "explore", "words"),
    Operation("trace", "trace", "function"),
]
# These need an uncommitted change, or try one of their own.
ON_CHANGES = [
    Operation("check", "diagnostics", "path"),
    CHECK,
    Operation("impact", "impact", "nothing"),
    Operation("rename", "previewRename", "function"),
    Operation("move", "previewMove", "path"),
]
OPERATIONS = [*QUESTIONS, *ON_CHANGES]
