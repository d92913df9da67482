"""CodeGraph's command line and MCP server, in a sandbox."""

from bench.errors import BenchError
from bench.mcp import Mcp
from bench.sandbox import Sandbox
from bench.tools.install import from_npm

VERSION = "1.6.1"
NAME = f"CodeGraph {VERSION}"
OFFLINE = ["CODEGRAPH_TELEMETRY=0", "CODEGRAPH_NO_UPDATE_CHECK=1", "CODEGRAPH_NO_DOWNLOAD=1"]
# By default it lists only `explore`, and leaves a daemon running.
AS_A_SERVER = [
    "CODEGRAPH_MCP_TOOLS=search,callers,callees,impact,node,explore,files",
    "CODEGRAPH_NO_DAEMON=1",
]


class CodeGraph:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        folder = from_npm("@colbymchenry/codegraph", VERSION)
        self.program = folder / "node_modules" / ".bin" / "codegraph"

    def index(self) -> None:
        has_index = (self.sandbox.root / ".codegraph").exists()
        self._run("sync" if has_index else "init")

    def explore(self, question: str) -> str:
        return self._run("explore", "--", question)

    def mcp(self) -> Mcp:
        return Mcp(self.sandbox, "env", *OFFLINE, *AS_A_SERVER, self.program, "serve", "--mcp")

    def _run(self, *args: str) -> str:
        done = self.sandbox.run("env", *OFFLINE, self.program, *args, seconds=900)
        if done.returncode:
            raise BenchError(f"codegraph {args[0]} exited with {done.returncode}: {done.stderr}")
        return done.stdout
