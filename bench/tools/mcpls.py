"""mcpls. Its lines start at 1."""

import json
import time
from typing import Any

from bench.languages import Language
from bench.mcp import Mcp
from bench.rpc import TIMEOUT_SECONDS, RpcError
from bench.sandbox import Sandbox
from bench.servers import SERVERS
from bench.symbols import Place, Symbol
from bench.tools.base import Reply, Tool
from bench.tools.mcpls_build import installed

# The workspace is being indexed; the server is starting.
ASK_AGAIN = (-32050, -32051)


class Mcpls(Tool):
    def __init__(self, sandbox: Sandbox, language: Language, server: str) -> None:
        super().__init__(sandbox, language, server)
        self.program = installed()
        command, *args = SERVERS[server].command
        row = {
            "language_id": language.id,
            "command": command,
            "args": args,
            "file_patterns": [f"**/*{suffix}" for suffix in language.extensions],
            "request_timeout_seconds": int(TIMEOUT_SECONDS),
            "initialization_options": SERVERS[server].options,
            # It takes pyright's progress on a search for indexing, and would wait 3 s after each.
            "indexing": "disabled" if server == "pyright" else "auto",
            # It passes on only a few variables.
            "env": {k: v for k, v in sandbox.env.items() if k.startswith(("RUST", "CARGO", "GO"))},
        }
        lines = ["[workspace]", f"roots = {_toml([str(sandbox.root)])}", "[[lsp_servers]]"]
        lines += [f"{key} = {_toml(value)}" for key, value in row.items() if value]
        self.config = sandbox.configure("mcpls.toml", "\n".join(lines))

    def connect(self) -> None:
        self._mcp = Mcp(self.sandbox, self.program, "--config", self.config)

    def references(self, symbol: Symbol) -> Reply:
        return self._located(self._at("get_references", symbol, include_declaration=True))

    def definition(self, use: Symbol) -> Reply:
        return self._located(self._at("get_definition", use))

    def hover(self, use: Symbol) -> Reply:
        return Reply(self._at("get_hover", use))

    def outline(self, path: str) -> Reply:
        return Reply(self._in("get_document_symbols", path))

    def find(self, name: str) -> Reply:
        text = self._call("workspace_symbol_search", query=name)
        return Reply(
            text, lambda: {self._place(item["location"]) for item in json.loads(text)["symbols"]}
        )

    def diagnostics(self, path: str) -> Reply:
        text = self._in("get_diagnostics", path)
        return Reply(
            text,
            lambda: {self._place(item | {"uri": path}) for item in json.loads(text)["diagnostics"]},
        )

    def _located(self, text: str) -> Reply:
        return Reply(
            text,
            lambda: {self._place(item) for item in json.loads(text)["locations"]},
            partial='"truncated":true' in text,
        )

    def _place(self, location: Any) -> Place:
        return Place(self.sandbox.relative(location["uri"]), location["range"]["start"]["line"])

    def _at(self, tool: str, symbol: Symbol, **arguments: Any) -> str:
        return self._in(tool, symbol.path, line=symbol.line, character=symbol.column, **arguments)

    def _in(self, tool: str, path: str, **arguments: Any) -> str:
        return self._call(tool, file_path=str(self.sandbox.root / path), **arguments)

    def _call(self, tool: str, **arguments: Any) -> str:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            try:
                return self.mcp.call(tool, **arguments)
            except RpcError as error:
                if error.code not in ASK_AGAIN or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    return json.dumps(value)
