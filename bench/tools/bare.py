"""A language server with nothing in between: the floor."""

import json
from typing import Any

from bench.lsp import Lsp
from bench.servers import SERVERS
from bench.symbols import Place, Symbol
from bench.tools.base import Reply, Tool


class Bare(Tool):
    def connect(self) -> None:
        self.lsp = Lsp(self.sandbox, SERVERS[self.server])

    def changed(self, path: str) -> None:
        self.lsp.changed(path)

    def references(self, symbol: Symbol) -> Reply:
        return self._located(self.lsp.references(symbol))

    def definition(self, use: Symbol) -> Reply:
        return self._located(self.lsp.at("definition", use))

    def hover(self, use: Symbol) -> Reply:
        return Reply(json.dumps(self.lsp.at("hover", use)))

    def outline(self, path: str) -> Reply:
        document = self.lsp.document(path)
        return Reply(json.dumps(self.lsp.ask("textDocument/documentSymbol", textDocument=document)))

    def find(self, name: str) -> Reply:
        return self._located(self.lsp.ask("workspace/symbol", query=name))

    def diagnostics(self, path: str) -> Reply:
        lines = self.lsp.diagnostics(path)
        return Reply("", lambda: {Place(path, line) for line in lines})

    def _located(self, result: Any) -> Reply:
        return Reply(json.dumps(result, separators=(",", ":")), lambda: self.lsp.places(result))
