"""Every operation through each interface with a chosen server, and verdicts in tiny projects."""

from bench.asklsp import Asklsp
from bench.corpora import DJANGO, Corpus, chosen
from bench.lsp import Lsp
from bench.memory import MemoryRows, memory_of
from bench.options import Options
from bench.process import wait_until_idle
from bench.report import Report, Row, Sample
from bench.sandbox import Sandbox
from bench.servers import SERVERS
from bench.suites.interfaces import verdicts
from bench.suites.interfaces.bare_way import BareServer
from bench.suites.interfaces.operations import MAP, OPERATIONS
from bench.suites.interfaces.subjects import Subjects, draw_subjects
from bench.suites.interfaces.warm import time_warm, touch
from bench.suites.interfaces.ways import Cli, Library, OverMcp
from bench.symbols import Symbols

SAMPLES = 5
HANDSHAKE = Row("MCP handshake")
CLIENT_MEMORY = MemoryRows("Memory of the MCP client")
DAEMON_MEMORY = MemoryRows("Memory of the daemon")


def run(options: Options) -> None:
    for corpus, server in chosen(options, [DJANGO]):
        _operations(corpus, server, options)
    _verdicts(options)


def _operations(corpus: Corpus, server: str, options: Options) -> None:
    symbols = Symbols(corpus, options.seed)
    subjects = draw_subjects(symbols, options.samples or SAMPLES, options.seed)
    caption = (
        f"{corpus} with {server}, seed {options.seed}, one function edited. Every question has "
        "been asked once before. Answers are checked for `complete`, bar the library's."
    )
    with Report("interfaces", caption, options) as report, corpus.sandbox() as sandbox:
        report.times_every_answer = True
        touch(sandbox, subjects.functions[0].symbol)

        with report.guard(HANDSHAKE, OverMcp.column), Asklsp(sandbox, server) as asklsp:
            _through_the_daemon(report, asklsp, subjects)
        sandbox.end_processes()

        with report.guard(MAP.row, Library.column):
            library = Library(sandbox)
            library.ask(MAP, subjects.functions[0])
            wait_until_idle()
            time_warm(report, [library], OPERATIONS, subjects)
        sandbox.end_processes()

        with report.guard(MAP.row, BareServer.column):
            time_warm(report, [BareServer(Lsp(sandbox, SERVERS[server]))], OPERATIONS, subjects)


def _through_the_daemon(report: Report, asklsp: Asklsp, subjects: Subjects) -> None:
    asklsp.ask("find")
    clients = [asklsp.mcp() for _ in subjects.functions]
    wait_until_idle()

    time_warm(report, [OverMcp(clients[0]), Cli(asklsp, {})], OPERATIONS, subjects)
    for client in clients:
        report.add(HANDSHAKE, OverMcp.column, Sample(client.handshake_ms))

    wait_until_idle()
    CLIENT_MEMORY.add(report, OverMcp.column, memory_of([clients[0].process.pid]))
    DAEMON_MEMORY.add(report, OverMcp.column, memory_of([asklsp.daemon_pid()]))


def _verdicts(options: Options) -> None:
    caption = "From a write to the verdict, warm, as a whole process."
    with Report("verdicts", caption, options) as report:
        report.rows = {row: {} for row in verdicts.ROWS}
        for language, files in verdicts.SMALL_PROJECTS.items():
            paths = [next(iter(files))] * (options.samples or SAMPLES)
            for name in (each for each in language.servers if options.server in (None, each)):
                with (
                    report.cell(verdicts.BROKEN, name),
                    Sandbox(files) as sandbox,
                    Asklsp(sandbox, name) as asklsp,
                ):
                    verdicts.measure(report, name, asklsp, language, paths)
