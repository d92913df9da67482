"""The ways to ask asklsp: each times one call of an operation."""

import json
import select
from abc import ABC, abstractmethod
from collections.abc import Mapping

from bench.asklsp import Asklsp, places
from bench.errors import BenchError
from bench.mcp import Mcp
from bench.options import BINARY
from bench.process import timed
from bench.report import Sample
from bench.rpc import TIMEOUT_SECONDS
from bench.sandbox import Sandbox
from bench.suites.interfaces.operations import REFS, Operation
from bench.suites.interfaces.subjects import Subject
from bench.symbols import Place
from bench.tools.asklsp_mcp import is_partial

TIMINGS = BINARY.parent / "examples" / "timings"


class Way(ABC):
    column: str
    is_asklsp = True

    @abstractmethod
    def ask(self, operation: Operation, subject: Subject) -> Sample:
        """Raises `UnsupportedError` if it has no such operation."""


class Cli(Way):
    """Timed as a whole process. Its references are wrong if they lack one that is `expected`."""

    column = "CLI"

    def __init__(self, asklsp: Asklsp, expected: Mapping[Subject, set[Place]], *flags: str) -> None:
        self.asklsp, self.expected, self.flags = asklsp, expected, flags

    def ask(self, operation: Operation, subject: Subject) -> Sample:
        expected = self.expected.get(subject, set()) if operation == REFS else set()
        arguments = [*operation.cli(subject), *self.flags]
        return self.asklsp.sample(*arguments, right=lambda answer: expected <= places(answer))


class OverMcp(Way):
    column = "MCP"

    def __init__(self, client: Mcp) -> None:
        self.client = client

    def ask(self, operation: Operation, subject: Subject) -> Sample:
        arguments = operation.mcp(subject)
        ms, text = timed(lambda: self.client.call("lsp", **arguments))
        return Sample(ms, "partial", text[:1000]) if is_partial(text) else Sample(ms)


class Library(Way):
    """The `timings` example, which has servers of its own. It tells no answer, only the time."""

    column = "library"

    def __init__(self, sandbox: Sandbox) -> None:
        self.process = sandbox.start(TIMINGS, sandbox.root)

    def ask(self, operation: Operation, subject: Subject) -> Sample:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{json.dumps(operation.library(subject))}\n".encode())
        self.process.stdin.flush()

        has_replied = select.select([self.process.stdout], [], [], TIMEOUT_SECONDS)[0]
        line = self.process.stdout.readline() if has_replied else b""
        if not line:
            raise BenchError(f"{TIMINGS.name} gave no time for {operation.command}")
        return Sample(float(line))
