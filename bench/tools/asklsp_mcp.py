"""asklsp over MCP, as the peers are asked. The text that was timed is what gets checked."""

import re

from bench.asklsp import Asklsp, places
from bench.languages import Language
from bench.memory import Memory, memory_of
from bench.sandbox import Sandbox
from bench.symbols import Place, Symbol
from bench.tools.base import Reply, Tool


def is_partial(text: str) -> bool:
    """What the summary says, which is the first or second line."""
    return any(line.endswith(", partial)") for line in text.split("\n", 2)[:2])


def listed(text: str) -> set[Place]:
    """The places of a text answer: the subject's, then the lines under each file."""
    found, path = set(), ""
    for number, line in enumerate(text.splitlines()):
        if number == 0 and (subject := re.search(r"(\S+):(\d+):\d+", line)):
            found.add(Place(subject[1], int(subject[2])))
        elif not line.startswith(" "):
            path = line.partition(" ")[0]
        elif "." in path and (item := re.match(r" +(\d+):\d+\b", line)):
            found.add(Place(path, int(item[1])))
    return found


class AsklspMcp(Tool):
    def __init__(self, sandbox: Sandbox, language: Language, server: str) -> None:
        super().__init__(sandbox, language, server)
        self.cli = Asklsp(sandbox, server)

    def connect(self) -> None:
        self._mcp = self.cli.mcp()

    def close(self) -> None:
        self.cli.stop()
        super().close()

    def memory(self) -> Memory:
        return memory_of([self.mcp.process.pid, self.cli.daemon_pid()])

    def references_by_name(self, symbol: Symbol) -> Reply:
        result = self.mcp.request(
            "tools/call",
            {"name": "lsp", "arguments": {"operation": "findReferences", "symbol": symbol.name}},
        )
        text = "\n".join(block["text"] for block in result["content"])
        if result.get("isError") or text.startswith("Ambiguous"):
            return self.references(symbol)  # As an agent would; both calls are timed.
        return self._references(symbol, text)

    def references(self, symbol: Symbol) -> Reply:
        return self._references(symbol, self._at("findReferences", symbol).text)

    def definition(self, use: Symbol) -> Reply:
        return self._at("goToDefinition", use)

    def hover(self, use: Symbol) -> Reply:
        return self._at("hover", use)

    def outline(self, path: str) -> Reply:
        return self._call("documentSymbol", filePath=path)

    def find(self, name: str) -> Reply:
        return self._call("workspaceSymbol", query=name)

    def diagnostics(self, path: str) -> Reply:
        reply = self._call("diagnostics", filePath=path)
        if "more, by file" in reply.text:  # Cut to fit; the JSON answer has the rest.
            return Reply(reply.text, lambda: places(self.cli.ask("check", path)), reply.partial)
        return reply

    def _references(self, symbol: Symbol, text: str) -> Reply:
        def whole() -> set[Place]:
            # Long text thins out to counts. The JSON answer stands in if its total is the same.
            total = re.search(r"([\d,]+) references?\b", text)
            count = int(total[1].replace(",", "")) if total else 0
            if count > len(re.findall(r"(?m)^ +\d+:\d+\b", text)):
                answer = self.cli.ask("refs", str(symbol))
                if answer["resultCount"] == count:
                    return places(answer)
            return listed(text)

        return Reply(text, whole, is_partial(text))

    def _at(self, operation: str, symbol: Symbol) -> Reply:
        return self._call(
            operation, filePath=symbol.path, line=symbol.line, character=symbol.column
        )

    def _call(self, operation: str, **arguments: str | int) -> Reply:
        text = self.mcp.call("lsp", operation=operation, **arguments)
        return Reply(text, lambda: listed(text), is_partial(text))
