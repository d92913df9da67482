"""One checkout, set up to ask for patches and judge them, and the table that this fills."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.asklsp import Asklsp
from bench.checkouts.copies import copy_of
from bench.checkouts.languages import Language, language_of
from bench.checkouts.outcomes import record, why_not_complete
from bench.errors import FAILURES, BenchError, describe
from bench.lsp import Lsp
from bench.options import Options
from bench.report import Report, Row
from bench.rpc import Json, RpcError
from bench.servers import SERVERS
from bench.suites.patches.applying import patch_of_answer, patch_of_edit, steps_of
from bench.suites.patches.judge import Damage, Judge, Request

DRAWS = Row("Draws", "count")
RIGHT = Row("Complete, right", "count")
WRONG = Row("Complete, WRONG", "count")
FAILS_TESTS = Row("Complete, FAILS a test", "count")
PARTIAL_RIGHT = Row("Partial, works", "count")
PARTIAL_WRONG = Row("Partial, does not", "count")
REFUSED = Row("Refused", "count")
FAILED = Row("No verdict", "count")
OUTCOMES = (DRAWS, RIGHT, WRONG, FAILS_TESTS, PARTIAL_RIGHT, PARTIAL_WRONG, REFUSED, FAILED)


@dataclass(frozen=True)
class Trial:
    name: str
    language: Language
    report: Report
    asklsp: Asklsp
    lsp: Lsp
    judge: Judge

    @property
    def our_column(self) -> str:
        return f"{self.name}, asklsp"

    def try_asklsp(self, request: Request, *args: str) -> None:
        column = self.our_column
        with self._draw(column, request):
            answer = self.asklsp.ask(*args)
            if answer["status"] not in ("complete", "partial"):
                record(self.report, REFUSED, column, request, why_not_complete(answer))
                return

            patch = patch_of_answer(answer)
            damage = self.judge.damage(request, patch) if patch else Damage("no patch")
            if answer["status"] == "complete":
                self._record_complete(column, request, damage)
            elif damage:
                reason = f"{why_not_complete(answer)} => {damage.description}"
                record(self.report, PARTIAL_WRONG, column, request, reason)
            else:
                record(self.report, PARTIAL_RIGHT, column, request, why_not_complete(answer))

    def try_server(self, request: Request, ask: Callable[[], Json | None]) -> None:
        """A server never says that its edit is partial, so any edit counts as complete."""
        column = f"{self.name}, bare"
        with self._draw(column, request):
            try:
                edit = ask()
            except RpcError as error:
                record(self.report, REFUSED, column, request, str(error))
                return

            if not edit or not steps_of(edit):
                record(self.report, REFUSED, column, request, "no edit")
                return
            damage = self.judge.damage(request, patch_of_edit(edit, self.lsp.sandbox))
            self._record_complete(column, request, damage)

    def _record_complete(self, column: str, request: Request, damage: Damage | None) -> None:
        if damage:
            row = FAILS_TESTS if damage.is_in_tests else WRONG
            record(self.report, row, column, request, damage.description)
        else:
            record(self.report, RIGHT, column, request)

    @contextmanager
    def _draw(self, column: str, request: Request) -> Iterator[None]:
        record(self.report, DRAWS, column, request)
        try:
            yield
        except FAILURES as error:
            record(self.report, FAILED, column, request, describe(error))


def for_each_checkout(
    report: Report, options: Options, measure: Callable[[Trial, Options], None]
) -> None:
    if not options.checkouts:
        raise BenchError("name a project with --checkout")
    report.rows = {row: {} for row in OUTCOMES}
    report.is_transposed = True

    for checkout in options.checkouts:
        column = f"{checkout.name}, asklsp"
        with report.guard(FAILED, column), _trial(checkout, report, options) as trial:
            measure(trial, options)


@contextmanager
def _trial(checkout: Path, report: Report, options: Options) -> Iterator[Trial]:
    """Each party has its own copy, so that no server sees the patches being judged."""
    with ExitStack() as stack:
        judged = stack.enter_context(copy_of(checkout))
        language = language_of(judged)
        judge = Judge(judged, language)
        print(f"{checkout.name}: {judge}", file=sys.stderr, flush=True)

        server = options.server or language.server
        lsp = Lsp(stack.enter_context(copy_of(checkout)), SERVERS[server])
        ours = stack.enter_context(copy_of(checkout))
        asklsp = stack.enter_context(Asklsp(ours, server, language.framework))
        yield Trial(checkout.name, language, report, asklsp, lsp, judge)
