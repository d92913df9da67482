"""agent-lsp, with its JSON output: the default format leaves out where a found symbol is."""

import json
import time
from typing import Any

from bench.errors import BenchError
from bench.languages import Language
from bench.mcp import Mcp
from bench.rpc import TIMEOUT_SECONDS
from bench.sandbox import Sandbox
from bench.servers import SERVERS
from bench.symbols import Place, Symbol
from bench.tools.base import Reply, Tool
from bench.tools.install import from_pypi

VERSION = "0.23.5"


class AgentLsp(Tool):
    def __init__(self, sandbox: Sandbox, language: Language, server: str) -> None:
        super().__init__(sandbox, language, server)
        # The binary itself, without the Python script that only starts it.
        self.program = next(from_pypi("agent-lsp", VERSION).glob("lib/**/agent_lsp/bin/agent-lsp"))
        self.argument = f"{language.id}:{','.join(SERVERS[server].command)}"
        sandbox.env["AGENT_LSP_OUTPUT_FORMAT"] = "json"

    def connect(self) -> None:
        self._mcp = Mcp(self.sandbox, self.program, self.argument)
        self._call("start_lsp", root_dir=str(self.sandbox.root), language_id=self.language.id)

    def references(self, symbol: Symbol) -> Reply:
        # Its "indexed=false" hint comes with whole answers too, so it is not held against it.
        text = self._at("find_references", symbol, include_declaration=True)[0]
        return Reply(
            text,
            lambda: {Place(self.sandbox.relative(i["file"]), i["line"]) for i in _items(text)},
        )

    def definition(self, use: Symbol) -> Reply:
        text = self._at("go_to_definition", use)[0]
        # With some servers it gives the declaration's extent, not the line of its name.
        return Reply(
            text,
            lambda: {
                Place(self.sandbox.relative(item["file"]), line)
                for item in _items(text)
                for line in range(item["line"], item["end_line"] + 1)
            },
        )

    def hover(self, use: Symbol) -> Reply:
        return Reply(self._at("inspect_symbol", use)[0])

    def outline(self, path: str) -> Reply:
        return Reply(self._in("list_symbols", path)[0])

    def find(self, name: str) -> Reply:
        text = self._call("find_symbol", query=name)[0]
        return Reply(
            text,
            lambda: {
                Place(self.sandbox.relative(at["uri"]), at["range"]["start"]["line"] + 1)
                for at in (item["location"] for item in _items(text))
            },
        )

    def diagnostics(self, path: str) -> Reply:
        self._in("open_document", path)
        text, *hints = self._call("get_diagnostics", file_path=str(self.sandbox.root / path))
        return Reply(
            text,
            lambda: {
                Place(path, item["range"]["start"]["line"] + 1)
                for items in json.loads(text).values()
                for item in items or []
            },
            partial=any("does not confirm" in hint for hint in hints),
        )

    def _at(self, tool: str, symbol: Symbol, **arguments: Any) -> list[str]:
        return self._in(tool, symbol.path, line=symbol.line, column=symbol.column, **arguments)

    def _in(self, tool: str, path: str, **arguments: Any) -> list[str]:
        file = str(self.sandbox.root / path)
        return self._call(tool, file_path=file, language_id=self.language.id, **arguments)

    def _call(self, tool: str, **arguments: Any) -> list[str]:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            try:
                return self.mcp.blocks(tool, **arguments)
            except BenchError as error:
                if "still being indexed" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)


def _items(text: str) -> list[Any]:
    """An empty result may be a sentence."""
    return list(json.loads(text)) if text.startswith("[") else []
