"""The least that a client must do to get right answers from a language server."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from bench.components import is_component, scripts_of
from bench.errors import FAILURES
from bench.rpc import EXIT_SECONDS, TIMEOUT_SECONDS, Connection, Json, RpcError
from bench.sandbox import Sandbox
from bench.servers import Server
from bench.symbols import Place, Symbol

CAPABILITIES = {
    "window": {"workDoneProgress": True},
    "workspace": {
        "configuration": True,
        "workspaceFolders": True,
        "workspaceEdit": {
            "documentChanges": True,
            "resourceOperations": ["create", "rename", "delete"],
        },
        "fileOperations": {"willRename": True},
    },
    "textDocument": {
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "diagnostic": {"dynamicRegistration": True},
        "publishDiagnostics": {"versionSupport": True},
    },
    "experimental": {"serverStatusNotification": True},
}
# Request cancelled, content modified, server cancelled.
ASK_AGAIN = (-32800, -32801, -32802)
# clangd compiles every file of a project before it is ready.
LOADING_SECONDS = 900


class Lsp(Connection):
    def __init__(self, sandbox: Sandbox, server: Server) -> None:
        super().__init__(sandbox.start(*server.command), headers=True)
        self.sandbox, self.server = sandbox, server
        self._signals = {"blocks"}
        self._versions: dict[str, int] = {}
        self._pushed: dict[tuple[str, int | None], list[Json]] = {}
        root = sandbox.root.as_uri()
        hello = {
            "processId": os.getpid(),
            "rootUri": root,
            "workspaceFolders": [{"uri": root, "name": "repo"}],
            "capabilities": CAPABILITIES,
            "initializationOptions": server.options,
        }
        self.request("initialize", hello)
        self.notify("initialized", {})

    def answer(self, method: str, params: Any) -> Any:
        match method, params:
            case "workspace/configuration", {"items": items}:
                return [None] * len(items)
            case "window/logMessage", {"message": message}:
                if re.search(r"(Found \d+|No) source file|Indexing finished", message):
                    self._signals.add("log")
            case "experimental/serverStatus", {"quiescent": True}:
                self._signals.add("status")
            case "language/status", {"type": "ServiceReady"}:
                self._signals.add("status")
            case "$/progress", {"token": "backgroundIndexProgress", "value": {"kind": "end"}}:
                self._signals.add("progress")
            case "textDocument/publishDiagnostics", {"uri": uri, "diagnostics": items}:
                self._pushed[self.sandbox.relative(uri), params.get("version")] = items
        return None

    def wait_ready(self) -> None:
        self.wait_until(lambda: self.server.ready in self._signals, "readiness", LOADING_SECONDS)

    def shut_down(self) -> None:
        """Politely, so that the server saves what it keeps on disk."""
        with suppress(*FAILURES):
            self.request("shutdown", None)
            self.notify("exit", None)
            self.process.wait(EXIT_SECONDS)

    def document(self, path: str) -> Json:
        """The identifier of a file, which is opened if need be."""
        shown_as = f"{path}.ts" if is_component(path) else path
        identifier = {"uri": (self.sandbox.root / shown_as).as_uri()}
        if path not in self._versions:
            self._versions[path] = 1
            language = self.server.languages[Path(shown_as).suffix]
            text = self.sandbox.read(path)
            text = scripts_of(text) if is_component(path) else text
            item = {"languageId": language, "version": 1, "text": text}
            self.notify("textDocument/didOpen", {"textDocument": identifier | item})
        return identifier

    def close(self, path: str) -> None:
        self.notify("textDocument/didClose", {"textDocument": self.document(path)})
        del self._versions[path]
        # Versions start again when it is next opened.
        self._pushed = {key: items for key, items in self._pushed.items() if key[0] != path}

    def changed(self, path: str) -> None:
        self.send_text(path)
        self.parsed(path)

    def send_text(self, path: str) -> None:
        """Tells the server what an open file now holds, and does not wait."""
        if path in self._versions:
            self._versions[path] += 1
            change = {
                "textDocument": self.document(path) | {"version": self._versions[path]},
                "contentChanges": [{"text": self.sandbox.read(path)}],
            }
            self.notify("textDocument/didChange", change)

    def parsed(self, path: str) -> None:
        """Opens a file, and waits for it where the server would not."""
        self.document(path)
        if self.server.diagnostics == "push":
            self.diagnostics(path)

    def ask(self, method: str, **params: Any) -> Any:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            try:
                return self.request(method, params)
            except RpcError as error:
                if error.code not in ASK_AGAIN or time.monotonic() > deadline:
                    raise

    def at(self, method: str, symbol: Symbol, **params: Any) -> Any:
        position = {"line": symbol.line - 1, "character": symbol.column - 1}
        document = self.document(symbol.path)
        self.wait_ready()
        return self.ask(
            f"textDocument/{method}", textDocument=document, position=position, **params
        )

    def references(self, symbol: Symbol) -> Any:
        return self.at("references", symbol, context={"includeDeclaration": True})

    def diagnostics(self, path: str) -> list[int]:
        """The lines that have a problem."""
        document = self.document(path)
        if self.server.diagnostics == "tsserver":
            arguments = ["semanticDiagnosticsSync", {"file": str(self.sandbox.root / path)}]
            command = "typescript.tsserverRequest"
            reply = self.ask("workspace/executeCommand", command=command, arguments=arguments)
            return [item["start"]["line"] for item in reply["body"]]
        if self.server.diagnostics == "push":
            key = path, self._versions[path]
            self.wait_until(lambda: key in self._pushed, "diagnostics")
            items = self._pushed[key]
        else:
            items = self.ask("textDocument/diagnostic", textDocument=document)["items"]
        return [item["range"]["start"]["line"] + 1 for item in items]

    def lacks_header(self, path: str) -> bool:
        """Whether clangd cannot compile the file here, as with one for another platform."""
        self.parsed(path)
        problems = self._pushed.get((path, self._versions[path]), [])
        return any(problem.get("code") == "pp_file_not_found" for problem in problems)

    def places(self, result: Any) -> set[Place]:
        """The lines of a result that is nothing, a location, or a list of locations or symbols."""
        items = [result] if isinstance(result, dict) else result or []
        return {
            Place(self.sandbox.relative(at["uri"]), at["range"]["start"]["line"] + 1)
            for at in (item.get("location", item) for item in items)
        }
