"""What every compared tool is asked."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.errors import UnsupportedError
from bench.languages import Language
from bench.mcp import Mcp
from bench.memory import Memory, memory_of
from bench.process import same_program
from bench.sandbox import Sandbox
from bench.symbols import Place, Symbol


@dataclass(frozen=True)
class Reply:
    text: str
    # Called after the clock has stopped, so that a driver's parsing is not the tool's time.
    places: Callable[[], set[Place]] = set
    # The tool itself says that the answer may be incomplete.
    partial: bool = False


class Tool:
    """The constructor configures, and is not timed. `connect` starts a client, and is."""

    def __init__(self, sandbox: Sandbox, language: Language, server: str) -> None:
        self.sandbox, self.language, self.server = sandbox, language, server
        self._mcp: Mcp | None = None

    @property
    def mcp(self) -> Mcp:
        if self._mcp is None:
            raise UnsupportedError
        return self._mcp

    def connect(self) -> None:
        """Earlier clients stay running."""

    def close(self) -> None:
        self.sandbox.end_processes()

    def changed(self, path: str) -> None:
        """Only the bare server is told of a write. A shell tells no MCP server."""

    def memory(self) -> Memory:
        """Its own memory, without the language server's."""
        return memory_of(same_program(self.mcp.process.pid))

    def references_by_name(self, symbol: Symbol) -> Reply:
        """A tool that needs the declaration's position is given it for free."""
        return self.references(symbol)

    def references(self, symbol: Symbol) -> Reply:
        raise UnsupportedError

    def definition(self, use: Symbol) -> Reply:
        raise UnsupportedError

    def hover(self, use: Symbol) -> Reply:
        raise UnsupportedError

    def outline(self, path: str) -> Reply:
        raise UnsupportedError

    def find(self, name: str) -> Reply:
        raise UnsupportedError

    def diagnostics(self, path: str) -> Reply:
        raise UnsupportedError
