"""An MCP client over stdio."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from bench.errors import BenchError
from bench.rpc import EXIT_SECONDS, Connection
from bench.sandbox import Sandbox


class Mcp(Connection):
    def __init__(self, sandbox: Sandbox, *command: str | Path) -> None:
        start = time.perf_counter()
        super().__init__(sandbox.start(*command), headers=False)
        client = {"name": "asklsp-bench", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.request("initialize", hello)
        self.handshake_ms = (time.perf_counter() - start) * 1000
        self.notify("notifications/initialized", {})

    def blocks(self, tool: str, **arguments: Any) -> list[str]:
        """The text blocks of a tool's result."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        texts = [block.get("text", "") for block in result["content"]]
        if result.get("isError"):
            raise BenchError(f"{tool}: {' '.join(texts)}")
        return texts

    def call(self, tool: str, **arguments: Any) -> str:
        return "\n".join(self.blocks(tool, **arguments))

    def close(self) -> None:
        """As a host does it, so that the server can give up its locks."""
        self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(EXIT_SECONDS)

    def schema_bytes(self) -> int:
        return len(json.dumps(self.request("tools/list", {}), separators=(",", ":")))
