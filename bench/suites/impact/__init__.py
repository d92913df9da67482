"""Breaks random functions, and compares the tests that `impact` lists with those that fail."""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from bench.asklsp import Asklsp
from bench.checkouts.bodies import with_first_statement
from bench.checkouts.copies import copy_of
from bench.checkouts.declarations import Declaration, Declarations
from bench.checkouts.languages import Language, is_test, language_of, sources
from bench.checkouts.outcomes import record, why_not_complete
from bench.checkouts.runners.base import Runner, Test
from bench.errors import FAILURES, BenchError, describe
from bench.lsp import Lsp
from bench.options import Options
from bench.process import timed
from bench.report import Report, Row, Sample
from bench.rpc import Json
from bench.sandbox import Sandbox
from bench.servers import SERVERS
from bench.suites.impact.selection import selected

SAMPLES = 20
# A broken suite may take this much longer than a sound one before it counts as hung.
GRACE_SECONDS = 60
# Programs that no test suite runs.
OUTSIDE_THE_LIBRARY = ("docs/", "examples/", "_", "benchmarks/", "fuzz/", "scripts/", "website/")

DRAWS = Row("Draws", "count")
CAUGHT = Row("A test fails", "count")
RIGHT = Row("Complete, none missed", "count")
MISSED = Row("Complete, MISSED one", "count")
PARTIAL_RIGHT = Row("Partial, none missed", "count")
PARTIAL_MISSED = Row("Partial, missed one", "count")
FAILED = Row("No verdict", "count")
SELECTED = Row("Share selected", "%")
FAILING = Row("Share that fails", "%")
COMMANDS = Row("The commands run them", "right")
ROWS = (
    DRAWS,
    CAUGHT,
    RIGHT,
    MISSED,
    PARTIAL_RIGHT,
    PARTIAL_MISSED,
    FAILED,
    SELECTED,
    FAILING,
    COMMANDS,
)


@dataclass(frozen=True)
class Breakage:
    function: Declaration
    # Of the whole file.
    text: str


@dataclass(frozen=True)
class Trial:
    name: str
    report: Report
    asklsp: Asklsp
    runner: Runner
    # The tests that pass before anything is broken.
    suite: set[Test]


def run(options: Options) -> None:
    if not options.checkouts:
        raise BenchError("name a project with --checkout")

    caption = f"Functions drawn with seed {options.seed} and broken, judged by the project's tests."
    with Report("impact", caption, options) as report:
        report.rows = {row: {} for row in ROWS}
        report.is_transposed = True
        for checkout in options.checkouts:
            with report.guard(FAILED, checkout.name), copy_of(checkout) as sandbox:
                _measure(report, checkout.name, sandbox, options)


def _measure(report: Report, name: str, sandbox: Sandbox, options: Options) -> None:
    language = language_of(sandbox)
    if not language.runner:
        raise BenchError(f"no test runner is known for {language.id}")
    runner = language.runner(sandbox)
    suite = _passing_tests(runner)
    print(f"{name}: {len(suite)} tests pass", file=sys.stderr, flush=True)

    server = options.server or language.server
    candidates = _breakages(Lsp(sandbox, SERVERS[server]), language, options.seed)
    breakages = list(islice(candidates, options.samples or SAMPLES))
    sandbox.end_processes()

    # What the tests or the server left behind must not count as part of the change.
    sandbox.git("add", "-A")
    sandbox.git("commit", "-q", "--amend", "--no-edit")

    with Asklsp(sandbox, server) as asklsp:
        trial = Trial(name, report, asklsp, runner, suite)
        for breakage in breakages:
            record(report, DRAWS, name, breakage.function)
            try:
                _try(trial, breakage)
            except FAILURES as error:
                record(report, FAILED, name, breakage.function, describe(error))
            finally:
                sandbox.restore()


def _passing_tests(runner: Runner) -> set[Test]:
    ms, verdicts = timed(runner.run_all)
    if not verdicts.passed:
        raise BenchError("no test passes")

    runner.seconds = GRACE_SECONDS + 3 * ms / 1000
    return verdicts.passed


def _breakages(lsp: Lsp, language: Language, seed: int) -> Iterator[Breakage]:
    paths = [
        path
        for path in sources(lsp.sandbox, language)
        if not is_test(path) and not path.startswith(OUTSIDE_THE_LIBRARY)
    ]
    for function in Declarations(lsp, paths).shuffled(random.Random(seed)):
        sound_text = lsp.sandbox.read(function.symbol.path)
        if text := with_first_statement(sound_text, function, language, language.failure):
            yield Breakage(function, text)


def _try(trial: Trial, breakage: Breakage) -> None:
    sandbox = trial.asklsp.sandbox
    sandbox.write({breakage.function.symbol.path: breakage.text})
    answer = trial.asklsp.ask("impact")
    if answer["status"] not in ("complete", "partial"):
        raise BenchError(why_not_complete(answer))

    tests = answer.get("tests", {})
    ours = selected(tests, trial.suite)
    failing = trial.runner.failing(trial.suite)
    if failing - ours:
        failing = _confirmed(trial, failing)
    sandbox.restore()

    _record_outcome(trial, breakage.function, answer, failing - ours)
    trial.report.add(SELECTED, trial.name, Sample(100 * len(ours) / len(trial.suite)))
    trial.report.add(FAILING, trial.name, Sample(100 * len(failing) / len(trial.suite)))
    if failing:
        record(trial.report, CAUGHT, trial.name, breakage.function)
    if failing & ours:
        _try_commands(trial, breakage.function, tests.get("commands", []), failing & ours)


def _confirmed(trial: Trial, failing: set[Test]) -> set[Test]:
    """Some tests fail by chance or under load: these fail again, and pass once it is mended."""
    failing_again = trial.runner.failing(failing)
    trial.asklsp.sandbox.restore()
    return failing_again - trial.runner.failing(failing_again)


def _record_outcome(trial: Trial, function: Declaration, answer: Json, missed: set[Test]) -> None:
    reason = f"{len(missed)} missed, such as {min(missed)}" if missed else ""
    if answer["status"] == "complete":
        row = MISSED if missed else RIGHT
    else:
        row = PARTIAL_MISSED if missed else PARTIAL_RIGHT
        reason = f"{why_not_complete(answer)} {reason}"
    record(trial.report, row, trial.name, function, reason)


def _try_commands(
    trial: Trial, function: Declaration, commands: list[str], failing: set[Test]
) -> None:
    """Runs them on the sound code, where no failure can end a run before its other tests."""
    not_run = set(failing)
    for command in commands:
        not_run -= trial.runner.run(command).ran

    detail = {"draw": str(function), "commands": commands}
    trial.report.add(COMMANDS, trial.name, Sample(1, "wrong" if not_run else "right", detail))
    if not_run:
        problem = f"the commands do not run {min(not_run)}: {'; '.join(commands)[:400]}"
        print(f"{trial.name}: {function}: {problem}", file=sys.stderr, flush=True)
