"""Makes random edits, and compares what `check` calls new with what the compiler does."""

import random
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bench.asklsp import Asklsp
from bench.checkouts.compilers.base import Change, Compiler, Problem
from bench.checkouts.copies import copy_of
from bench.checkouts.declarations import Declarations
from bench.checkouts.languages import Language, language_of, sources
from bench.checkouts.mistakes import prove_it_can_fail
from bench.checkouts.outcomes import record, why_not_complete
from bench.errors import FAILURES, BenchError, describe
from bench.lsp import Lsp
from bench.options import Options
from bench.report import Report, Row, Sample
from bench.rpc import Json
from bench.sandbox import Sandbox
from bench.servers import SERVERS
from bench.suites.edits.comparing import Comparison, Edit, judged
from bench.suites.edits.drawing import applied, edits_of, manifest_edits
from bench.suites.edits.kinds import KINDS, add_statement
from bench.symbols import Place

SAMPLES = 50
PLACES_SHOWN = 4
# How long a server takes to load, or Cargo to build, is not what is measured here.
PATIENCE = ("--timeout", "250")

DRAWS = Row("Edits", "count")
BREAKING = Row("Break the build", "count")
RIGHT = Row("Complete, right", "count")
MISSED = Row("Complete, MISSED one", "count")
FALSE = Row("A FALSE error", "count")
PARTIAL = Row("Partial", "count")
FAILED = Row("No verdict", "count")
COMPILER = Row("The compiler")
IN_A_BODY = Row("In a body / the compiler", "")
OF_A_BREAK = Row("Breaking / the compiler", "")
SEEN_BY_ALL = Row("Manifest / the compiler", "")
ROWS = (
    DRAWS,
    BREAKING,
    RIGHT,
    MISSED,
    FALSE,
    PARTIAL,
    FAILED,
    COMPILER,
    IN_A_BODY,
    OF_A_BREAK,
    SEEN_BY_ALL,
)


@dataclass(frozen=True)
class Trial:
    name: str
    report: Report
    asklsp: Asklsp
    compiler: Compiler
    old_problems: list[Problem]


def run(options: Options) -> None:
    if not options.checkouts:
        raise BenchError("name a project with --checkout")

    caption = f"Edits drawn with seed {options.seed}, judged by the project's compiler."
    with Report("edits", caption, options) as report:
        report.rows = {row: {} for row in ROWS}
        report.is_transposed = True
        for checkout in options.checkouts:
            with report.guard(FAILED, checkout.name), copy_of(checkout) as sandbox:
                _measure(checkout, sandbox, report, options)


def _measure(checkout: Path, sandbox: Sandbox, report: Report, options: Options) -> None:
    language = language_of(sandbox)
    server = options.server or language.server
    compiler = language.compiler(sandbox)
    old_problems = compiler.build_problems(Change())
    paths = list(filter(compiler.reads, sources(sandbox, language)))
    print(f"{checkout.name}: {len(paths)} files, {len(old_problems)} problems", file=sys.stderr)

    declarations = Declarations(Lsp(sandbox, SERVERS[server]), paths)
    drawn = edits_of(declarations.shuffled(random.Random(options.seed)), sandbox, language, KINDS)
    edits = list(islice(drawn, options.samples or SAMPLES))
    sandbox.end_processes()
    sandbox.restore()

    with Asklsp(sandbox, server, language.framework) as asklsp:
        trial = Trial(checkout.name, report, asklsp, compiler, old_problems)
        _warm_up(trial, language, paths)
        for edit in edits:
            is_in_a_body = edit.description.startswith(add_statement.__name__)
            _try(trial, edit, IN_A_BODY if is_in_a_body else None)
        for edit in manifest_edits(sandbox, language):
            _try(trial, edit, SEEN_BY_ALL)


def _warm_up(trial: Trial, language: Language, paths: list[str]) -> None:
    def problems_after(change: Change) -> list[Problem]:
        trial.asklsp.ask("check", *PATIENCE)
        return trial.compiler.build_problems(change)

    prove_it_can_fail(problems_after, trial.asklsp.sandbox, language, paths, trial.old_problems)


def _try(trial: Trial, edit: Edit, timed_as: Row | None) -> None:
    record(trial.report, DRAWS, trial.name, edit)
    try:
        with applied(edit, trial.asklsp.sandbox):
            our_ms, answer = trial.asklsp.timed("check", *PATIENCE)
            compiler_ms, comparison = judged(answer, edit, trial.compiler, trial.old_problems)
    except FAILURES as error:
        record(trial.report, FAILED, trial.name, edit, describe(error))
        return

    _record(trial, edit, answer, comparison)
    trial.report.add(COMPILER, trial.name, Sample(compiler_ms))
    if row := timed_as or (OF_A_BREAK if comparison.breaks_the_build else None):
        detail = {"edit": str(edit), "ms": our_ms}
        trial.report.add(row, trial.name, Sample(our_ms / compiler_ms, detail=detail))


def _record(trial: Trial, edit: Edit, answer: Json, comparison: Comparison) -> None:
    if comparison.breaks_the_build:
        record(trial.report, BREAKING, trial.name, edit)

    # A gap excuses what is missed, but not what is false.
    if comparison.false:
        row, reason = FALSE, _some_of(comparison.false)
    elif answer["status"] != "complete":
        row, reason = PARTIAL, why_not_complete(answer)
    elif comparison.missed:
        row, reason = MISSED, _some_of(comparison.missed)
    else:
        row, reason = RIGHT, ""
    record(trial.report, row, trial.name, edit, reason)


def _some_of(places: list[Place]) -> str:
    return f"{len(places)}, such as {' '.join(map(str, places[:PLACES_SHOWN]))}"
