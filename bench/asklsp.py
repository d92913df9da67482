"""The asklsp binary in a sandbox: its CLI, hook and daemon."""

import json
import os
from collections.abc import Callable
from typing import Self

from bench.errors import BenchError
from bench.mcp import Mcp
from bench.options import BINARY
from bench.process import must, timed
from bench.report import Sample, Verdict
from bench.rpc import Json
from bench.sandbox import Sandbox
from bench.symbols import Place

# Beyond any deadline that a suite sets.
LONGEST_SECONDS = 1800


def places(answer: Json, severity: str | None = None) -> set[Place]:
    return {
        Place(item["path"], item["line"])
        for item in answer.get("results", [])
        if severity in (None, item.get("severity"))
    }


def verdict(answer: Json, right: bool = True) -> Verdict:
    if answer["status"] == "complete":
        return "right" if right else "wrong"
    if any(gap["kind"] == "timeout" for gap in answer.get("gaps", [])):
        return "timed out"
    return "partial" if answer["status"] == "partial" else "failed"


class Asklsp:
    """Stops the daemon with the `with` block. With no `server`, asklsp picks its own."""

    def __init__(
        self, sandbox: Sandbox, server: str | None, framework: str = "", *, is_trusted: bool = True
    ) -> None:
        if not os.access(BINARY, os.X_OK):
            raise BenchError(f"no {BINARY}: run `cargo build --release`, or set ASKLSP_BIN")
        self.sandbox = sandbox
        if framework:
            must(BINARY, "install", framework, cwd=sandbox.root, env=sandbox.env)
        elif server:
            sandbox.configure("asklsp/config.toml", f'prefer = ["{server}"]\n')
        if is_trusted:
            sandbox.run(BINARY, "trust")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self.sandbox.run(BINARY, "stop", "--all")

    def timed(self, *args: str) -> tuple[float, Json]:
        """The time of a whole process, and its JSON answer."""
        ms, done = timed(lambda: self.sandbox.run(BINARY, *args, "--json", seconds=LONGEST_SECONDS))
        if not done.stdout.startswith("{"):
            raise BenchError(f"asklsp {args[0]} exited with {done.returncode}: {done.stderr}")
        return ms, json.loads(done.stdout)

    def ask(self, *args: str) -> Json:
        return self.timed(*args)[1]

    def sample(self, *args: str, right: Callable[[Json], bool] = bool) -> Sample:
        ms, answer = self.timed(*args)
        detail = {"args": args, "count": answer.get("resultCount"), "notes": answer.get("notes")}
        return Sample(ms, verdict(answer, right(answer)), detail)

    def hook(self, broken: str | None = None) -> Sample:
        """The hook after a shell command. It has to name the `broken` file, or else be silent."""
        event = {
            "session_id": "bench",
            "cwd": str(self.sandbox.root),
            "hook_event_name": "PostToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": "true"},
            "tool_response": {},
        }
        ms, done = timed(lambda: self.sandbox.run(BINARY, "hook", stdin=json.dumps(event)))
        if "still running" in done.stdout:
            return Sample(ms, "timed out", done.stdout)

        right = broken in done.stdout if broken else not done.stdout.strip()
        return Sample(ms, "right" if right and not done.returncode else "wrong", done.stdout)

    def mcp(self, *flags: str) -> Mcp:
        return Mcp(self.sandbox, BINARY, "mcp", *flags)

    def daemon_pid(self) -> int:
        return int(self.ask("status")["daemon"]["pid"])

    def server_megabytes(self) -> float:
        return sum(server["rssBytes"] or 0 for server in self.ask("status")["servers"]) / 1e6
