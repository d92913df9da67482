"""The columns of ripgrep and CodeGraph. Their answers are timed, and not judged."""

from contextlib import closing
from functools import partial

from bench.errors import UnsupportedError
from bench.mcp import Mcp
from bench.memory import memory_of
from bench.process import family, timed, wait_until_quiet
from bench.report import Sample
from bench.rpc import Json
from bench.suites.interfaces.operations import DEF, OPERATIONS, Operation
from bench.suites.interfaces.subjects import Subject
from bench.suites.interfaces.warm import time_warm
from bench.suites.interfaces.ways import Way
from bench.suites.large import rows
from bench.suites.large.trial import SETTLE_SECONDS, STARTS, Trial
from bench.symbols import Symbol
from bench.tools import codegraph
from bench.tools.ripgrep import Ripgrep


class Rg(Way):
    column = "rg"
    is_asklsp = False

    def __init__(self, trial: Trial) -> None:
        self.tool = Ripgrep(trial.sandbox, trial.symbols.corpus.language, "")

    def ask(self, operation: Operation, subject: Subject) -> Sample:
        if operation.command == "refs" or operation.takes == "name":
            return self.search(subject.symbol)
        if operation.command == "explore":
            pattern = operation.target(subject).replace(" ", "|")
            return Sample(timed(lambda: self.tool.sandbox.run("rg", "-il", pattern, "."))[0])
        raise UnsupportedError

    def search(self, symbol: Symbol) -> Sample:
        return Sample(timed(lambda: self.tool.find(symbol.name))[0])


class CodeGraphMcp(Way):
    column = codegraph.NAME
    is_asklsp = False

    def __init__(self, client: Mcp) -> None:
        self.client = client

    def ask(self, operation: Operation, subject: Subject) -> Sample:
        symbol = subject.symbol
        match operation.command, operation.takes:
            case "def" | "show" as command, _:
                return self.about("node", symbol, includeCode=command == "show")
            case "callers" | "callees" | "impact" as command, _:
                return self.about(command, symbol)
            case "outline", _:
                return self._call("node", {"file": symbol.path, "symbolsOnly": True})
            case "find", "name":
                return self._call("search", {"query": symbol.name})
            case "find", _:
                return self._call("files", {})
            case "explore", _:
                return self._call("explore", {"query": operation.target(subject)})
            case "trace", _:
                return self._call("explore", {"query": f"{subject.user.name} {symbol.name}"})
        raise UnsupportedError

    def about(self, tool: str, symbol: Symbol, **more: bool) -> Sample:
        return self._call(tool, {"symbol": symbol.name, "file": symbol.path, **more})

    def _call(self, tool: str, arguments: Json) -> Sample:
        ms, text = timed(lambda: self.client.call(f"codegraph_{tool}", **arguments))
        return Sample(ms, detail=text[:200])


def time_ripgrep(trial: Trial) -> None:
    rg = Rg(trial)
    time_warm(trial.report, [rg], OPERATIONS, trial.subjects)
    trial.fill(rows.COMMON_REFS, rg.column, rg.search, [trial.member] * len(STARTS))


def time_codegraph(trial: Trial) -> None:
    """It has no references, so callers stand in for them in the rows of a start."""
    report, column = trial.report, CodeGraphMcp.column
    peer = codegraph.CodeGraph(trial.sandbox)
    indexing, _ = timed(peer.index)

    def first_answer(before: float, tool: str, symbol: Symbol) -> Sample:
        with closing(peer.mcp()) as client:
            answering = CodeGraphMcp(client).about(tool, symbol).value
        return Sample(before + client.handshake_ms + answering)

    trial.once(rows.COLD_REFS, column, partial(first_answer, indexing, "callers", trial.member))
    trial.once(rows.COLD_IMPACT, column, partial(first_answer, indexing, "impact", trial.member))
    trial.once(rows.RESTARTED, column, partial(first_answer, 0, "callers", trial.opener.symbol))

    way = CodeGraphMcp(peer.mcp())
    way.ask(DEF, trial.opener)
    wait_until_quiet(way.client.process.pid, SETTLE_SECONDS)
    time_warm(report, [way], OPERATIONS, trial.subjects)
    rows.MEMORY.add(report, column, memory_of(family(way.client.process.pid)))
