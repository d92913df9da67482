"""Every operation, and how each interface spells a call of it."""

import re
from dataclasses import dataclass
from typing import Literal

from bench.rpc import Json
from bench.symbols import Symbol, Symbols

NEW_NAME = "benchRenamed"
Takes = Literal["function", "type", "path", "name", "nothing"]


@dataclass(frozen=True)
class Operation:
    command: str
    name: str
    takes: Takes

    @property
    def title(self) -> str:
        argument = {"path": " PATH", "name": " QUERY", "nothing": ""}.get(self.takes, " T")
        return f"`{self.command}{argument}`"

    def target(self, symbol: Symbol) -> str:
        others = {"path": symbol.path, "name": symbol.name, "nothing": ""}
        return others.get(self.takes, f"{symbol.path}:{symbol.name}")

    def cli(self, symbol: Symbol) -> list[str]:
        return [self.command, *filter(None, [self.target(symbol)]), *self._more.values()]

    def mcp(self, symbol: Symbol) -> Json:
        field = {"path": "filePath", "name": "query"}.get(self.takes, "symbol")
        target = {} if self.takes == "nothing" else {field: self.target(symbol)}
        return {"operation": self.name, **target, **self._more}

    def library(self, symbol: Symbol) -> Json:
        return {"operation": self.name, "target": self.target(symbol), **self._more}

    @property
    def _more(self) -> dict[str, str]:
        return {"newName": NEW_NAME} if self.command == "rename" else {}


OPERATIONS = [
    Operation("def", "goToDefinition", "function"),
    Operation("refs", "findReferences", "function"),
    Operation("hover", "hover", "function"),
    Operation("impls", "goToImplementation", "type"),
    Operation("item", "prepareCallHierarchy", "function"),
    Operation("callers", "incomingCalls", "function"),
    Operation("callees", "outgoingCalls", "function"),
    Operation("outline", "documentSymbol", "path"),
    Operation("find", "workspaceSymbol", "name"),
    Operation("find", "workspaceSymbol", "nothing"),
    Operation("check", "diagnostics", "path"),
    Operation("check", "diagnostics", "nothing"),
    Operation("show", "readSymbol", "function"),
    Operation("typedef", "goToTypeDefinition", "type"),
    Operation("supertypes", "supertypes", "type"),
    Operation("subtypes", "subtypes", "type"),
    Operation("rename", "previewRename", "function"),
    Operation("impact", "impact", "nothing"),
]


def subjects(symbols: Symbols, samples: int) -> dict[Operation, list[Symbol]]:
    keyword = re.compile(r"\b(class|interface|struct|enum|trait|type) $")
    types = [s for s in symbols.rare if keyword.search(symbols.line(s)[: s.column - 1])]
    functions = [symbol for symbol in symbols.rare if symbol not in types]
    return {op: (types if op.takes == "type" else functions)[:samples] for op in OPERATIONS}
