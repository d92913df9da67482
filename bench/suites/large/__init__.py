"""Every operation on large corpora, beside the compiler, the bare server, rg and CodeGraph."""

import math
import shutil
import statistics
import sys
import time
from collections.abc import Callable

from bench.checkouts.languages import language_of
from bench.corpora import LARGE, Corpus, chosen
from bench.errors import FAILURES, BenchError, describe
from bench.options import CACHE, Options
from bench.process import for_at_most, timed
from bench.report import Report, Row, Sample
from bench.sandbox import Sandbox
from bench.suites.interfaces.bare_way import BareServer
from bench.suites.interfaces.operations import DEF
from bench.suites.interfaces.subjects import Subjects, draw_subjects
from bench.suites.interfaces.ways import Cli, Library, OverMcp
from bench.suites.large import goals, rows
from bench.suites.large.bare import BareTrial
from bench.suites.large.member import common_member
from bench.suites.large.ours import OurTrial, needs_trust
from bench.suites.large.rivals import CodeGraphMcp, Rg, time_codegraph, time_ripgrep
from bench.suites.large.trial import ROW_SECONDS, STARTS, Build, Trial
from bench.symbols import Symbols

SAMPLES = 5
# By default a slow row waits a little longer than any goal allows, in the compiler's full runs.
PATIENCE = 1.3
LEAST_PATIENCE_SECONDS = 30
COLUMNS = [Cli.column, OverMcp.column, Library.column, rows.HOOK, BareServer.column, Rg.column]


def run(options: Options) -> None:
    if options.server:
        raise BenchError("asklsp picks its own servers here, so --server does not apply")
    if not shutil.which("rg"):
        raise BenchError("ripgrep is not on PATH")

    summary = CACHE / "results" / f"large-{time.strftime('%Y%m%d-%H%M%S')}.md"
    reports: dict[str, Report] = {}
    try:
        for corpus, _ in chosen(options, LARGE):
            with Report(f"large-{corpus.name}", str(corpus), options) as report:
                reports[corpus.name] = report
                _measure_or_say_why(corpus, report)
            summary.write_text(goals.table(reports))
    finally:
        print(f"\n{goals.table(reports)}", flush=True)


def _measure_or_say_why(corpus: Corpus, report: Report) -> None:
    report.times_every_answer = True
    report.rows = {row: {} for row in rows.ALL}
    report.columns = [*COLUMNS, CodeGraphMcp.column, rows.COMPILER]

    started = time.monotonic()
    try:
        with corpus.sandbox() as sandbox:
            _measure(_prepare(corpus, sandbox, report))
    except FAILURES as error:
        report.caption += f" Cut short by {describe(error)}"
    print(f"{corpus}: {time.monotonic() - started:.0f} s in all", file=sys.stderr)


def _prepare(corpus: Corpus, sandbox: Sandbox, report: Report) -> Trial:
    options = report.options
    build = _time_compiler(sandbox, report)
    patience = max(LEAST_PATIENCE_SECONDS, math.ceil(PATIENCE * build.seconds))

    symbols = Symbols(corpus, options.seed)
    count = 1 + (options.samples or SAMPLES)
    drawn = draw_subjects(symbols, count, options.seed, build.compiler.reads)
    opener, *functions = drawn.functions

    trial = Trial(
        report,
        sandbox,
        symbols,
        build,
        patience=options.patience or patience,
        member=common_member(symbols, build.compiler.reads),
        opener=opener,
        subjects=Subjects(functions, drawn.types[: len(functions)]),
    )
    report.caption = _caption(trial)
    return trial


def _time_compiler(sandbox: Sandbox, report: Report) -> Build:
    language = language_of(sandbox)
    compiler = language.compiler(sandbox)
    compiler.prepare()

    runs = [timed(compiler.full_run) for _ in for_at_most(ROW_SECONDS, STARTS)]
    problems = runs[0][1]
    errors = [str(problem) for problem in problems if problem.is_error]
    with report.cell(rows.FULL_RUN, rows.COMPILER):
        for ms, _ in runs:
            detail = {"errors": len(errors), "first": errors[:5]}
            report.add(rows.FULL_RUN, rows.COMPILER, Sample(ms, detail=detail))

    return Build(language, compiler, problems, statistics.median(ms for ms, _ in runs) / 1000)


def _caption(trial: Trial) -> str:
    sources = trial.symbols.sources
    lines = sum(text.count("\n") for text in sources.values())
    errors = sum(problem.is_error for problem in trial.build.problems)
    trust = "trusted, since it cannot be checked otherwise" if needs_trust(trial) else "untrusted"
    return (
        f"{trial.symbols.corpus}: {len(sources):,} files, {lines:,} lines, {errors:,} old errors. "
        f"Default settings, {trust}; the bare server is {trial.build.language.server}. "
        f"The common member is `{trial.member}`. Slow rows wait {trial.patience} s."
    )


def _measure(trial: Trial) -> None:
    def column(row: Row, name: str, measure: Callable[[], None]) -> None:
        """A failure is recorded in this row, and the next column starts from a clean tree."""
        with trial.report.guard(row, name):
            measure()
        trial.sandbox.end_processes()
        trial.sandbox.restore()

    column(rows.COLD_RARE, BareServer.column, BareTrial(trial).run)
    column(DEF.row, Cli.column, OurTrial(trial).run)
    column(rows.COMMON_REFS, Rg.column, lambda: time_ripgrep(trial))
    if trial.report.options.with_peer:
        trial.sandbox.reset()
        column(rows.COLD_REFS, CodeGraphMcp.column, lambda: time_codegraph(trial))
