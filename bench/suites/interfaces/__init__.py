"""Every operation, warm, through the CLI, MCP, the library and the hook."""

import json
from functools import partial

from bench.asklsp import Asklsp
from bench.corpora import Corpus, chosen
from bench.errors import BenchError
from bench.mcp import Mcp
from bench.options import BINARY, Options
from bench.process import megabytes, timed, wait_until_idle
from bench.report import Report, Row, Sample
from bench.sandbox import Sandbox
from bench.suites.interfaces import verdicts
from bench.suites.interfaces.operations import OPERATIONS, Operation, subjects
from bench.symbols import Symbol, Symbols
from bench.tools.asklsp_mcp import is_partial
from bench.tools.bare import Bare

SAMPLES = 5
TIMINGS = BINARY.parent / "examples" / "timings"
HANDSHAKE = Row("MCP handshake")
CLIENT_MEMORY = Row("Memory of the MCP client", "MB")
DAEMON_MEMORY = Row("Memory of the daemon", "MB")
Work = dict[Operation, list[Symbol]]


def run(options: Options) -> None:
    corpus, server = chosen(options, ["django"])[0]
    samples = options.samples or SAMPLES
    symbols = Symbols(corpus, options.seed)
    _operations(corpus, server, subjects(symbols, samples), options)
    caption = "From a write to the verdict, warm, as a whole process."
    with Report("verdicts", caption, options) as report:
        report.rows = {row: {} for row in verdicts.ROWS}
        for language, files in verdicts.SMALL_PROJECTS.items():
            for name in (s for s in language.servers if options.server in (None, s)):
                with (
                    report.cell(verdicts.BROKEN, name),
                    Sandbox(files) as sandbox,
                    Asklsp(sandbox, name) as asklsp,
                ):
                    verdicts.measure(report, name, asklsp, language, [next(iter(files))] * samples)
        column = f"{server} on {corpus}"
        with (
            report.cell(verdicts.BROKEN, column),
            corpus.sandbox() as sandbox,
            Asklsp(sandbox, server) as asklsp,
        ):
            paths = [symbol.path for symbol in symbols.rare[:samples]]
            verdicts.measure(report, column, asklsp, corpus.language, paths)


def _operations(corpus: Corpus, server: str, work: Work, options: Options) -> None:
    caption = (
        f"{corpus} with {server}, seed {options.seed}, one function edited. Every question has "
        "been asked once before. Answers are checked for `complete`, bar the library's."
    )
    with Report("interfaces", caption, options) as report, corpus.sandbox() as sandbox:
        _touch(sandbox, work[OPERATIONS[0]][0])
        with Asklsp(sandbox, server) as asklsp:
            asklsp.ask("find")
            wait_until_idle()
            for operation, symbols in work.items():
                row = Row(operation.title)
                with report.cell(row, "CLI"):
                    for symbol in symbols:
                        asklsp.ask(*operation.cli(symbol))
                        report.add(row, "CLI", asklsp.sample(*operation.cli(symbol)))
            with report.cell(HANDSHAKE, "MCP"):
                _mcp(report, asklsp, work)
        with report.guard(Row(OPERATIONS[0].title), "library"):
            _library(report, sandbox, work)
        with report.guard(Row(OPERATIONS[0].title), "bare server"):
            _bare(report, Bare(sandbox, corpus.language, server), work)


def _touch(sandbox: Sandbox, function: Symbol) -> None:
    """A harmless change, so that `check` and `impact` have a diff to work on."""
    lines = sandbox.read(function.path).split("\n")
    lines[function.line - 1] = lines[function.line - 1].replace("(", "( ", 1)
    sandbox.write({function.path: "\n".join(lines)})


def _mcp(report: Report, asklsp: Asklsp, work: Work) -> None:
    clients = [asklsp.mcp() for _ in work[OPERATIONS[0]]]
    for operation, symbols in work.items():
        with report.cell(Row(operation.title), "MCP"):
            for symbol in symbols:
                report.add(Row(operation.title), "MCP", _call(clients[0], operation, symbol))
    for client in clients:
        report.add(HANDSHAKE, "MCP", Sample(client.handshake_ms))
    wait_until_idle()
    report.add(CLIENT_MEMORY, "MCP", Sample(megabytes([clients[0].process.pid])))
    report.add(DAEMON_MEMORY, "MCP", Sample(asklsp.daemon_megabytes()))
    asklsp.stop()
    asklsp.sandbox.end_processes()


def _call(client: Mcp, operation: Operation, symbol: Symbol) -> Sample:
    call = partial(client.call, "lsp", **operation.mcp(symbol))
    try:
        call()
        ms, text = timed(call)
    except BenchError as error:
        return Sample(0, "failed", str(error))
    return Sample(ms, "partial", text[:1000]) if is_partial(text) else Sample(ms)


def _library(report: Report, sandbox: Sandbox, work: Work) -> None:
    calls = [(operation, symbol) for operation, symbols in work.items() for symbol in symbols]
    lines = "".join(2 * f"{json.dumps(operation.library(symbol))}\n" for operation, symbol in calls)
    done = sandbox.run(TIMINGS, sandbox.root, stdin=lines)
    for (operation, _), ms in zip(calls, done.stdout.split()[1::2], strict=False):
        report.add(Row(operation.title), "library", Sample(float(ms)))
    if done.returncode:
        raise BenchError(f"{TIMINGS.name} exited with {done.returncode}: {done.stderr[-300:]}")


def _bare(report: Report, bare: Bare, work: Work) -> None:
    bare.connect()
    methods = {"def": bare.definition, "refs": bare.references, "hover": bare.hover}
    for operation in (op for op in work if op.command in methods):
        for symbol in work[operation]:
            call = partial(methods[operation.command], symbol)
            call()
            report.add(Row(operation.title), "bare server", Sample(timed(call)[0]))
