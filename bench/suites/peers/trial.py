"""One tool's column: asks it every question, and judges each answer."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

from bench.errors import FAILURES, UnsupportedError, describe
from bench.process import for_at_most, timed, wait_until_idle
from bench.reference import Truth
from bench.report import Report, Row, Sample, Verdict
from bench.sandbox import Sandbox
from bench.suites.peers import rows
from bench.suites.peers.work import Question, Work
from bench.symbols import Place
from bench.tools.bare import Bare
from bench.tools.base import Reply, Tool

# A row takes no further sample after this long, so that a slow tool cannot take the whole run.
ROW_SECONDS = 15
SETTLE_SECONDS = 30


class Trial:
    def __init__(self, report: Report, column: str, work: Work, sandbox: Sandbox) -> None:
        self.report, self.column, self.work, self.sandbox = report, column, work, sandbox

    def run(self, kind: type[Tool], server: str) -> None:
        self.server = server
        self.tool = kind(self.sandbox, self.work.symbols.corpus.language, server)
        questions = self.work.questions
        try:
            self._each(rows.COLD, questions["cold"], self._cold)
            self._settle(questions["settle"][0])
            # A search makes a server parse every file, which would lower the floor for the rest.
            is_floor = kind is Bare
            if not is_floor:
                self._finds(questions["find"])
            wait_until_idle()
            self._each(rows.RARE, questions["rare"], self._rare)
            self._each(rows.DEFINITION, questions["definition"], self._definition)
            self._each(rows.HOVER, questions["hover"], self._hover)
            self._each(rows.OUTLINE, questions["outline"], self._outline)
            self._each(rows.COMMON, questions["common"], self._references)
            if is_floor:
                self._finds(questions["find"])
            wait_until_idle()
            with self.report.cell(rows.MEMORY.private, self.column):
                rows.MEMORY.add(self.report, self.column, self.tool.memory())
            self._once(rows.SCHEMA, lambda: self.tool.mcp.schema_bytes())
            self._each(rows.FRESH, questions["edit"], self._fresh)
            self._each(rows.CLEAN, questions["edit"], self._clean)
            self._each(rows.SECOND, questions["second"], self._second_client)
        finally:
            self.tool.close()

    def _finds(self, questions: list[Question]) -> None:
        self._each(rows.FIND_FIRST, questions[:1], self._find)
        wait_until_idle()
        self._each(rows.FIND_LATER, questions[1:], self._find)

    def _each(self, row: Row, questions: list[Question], ask: Callable[[Question], Sample]) -> None:
        with self.report.cell(row, self.column):
            for question in for_at_most(ROW_SECONDS, questions):
                try:
                    sample = ask(question)
                except UnsupportedError:
                    raise
                except FAILURES as error:
                    sample = Sample(0, "failed", f"{question.symbol}: {describe(error)}")
                self.report.add(row, self.column, sample)

    def _once(self, row: Row, measure: Callable[[], float]) -> None:
        with self.report.cell(row, self.column):
            self.report.add(row, self.column, Sample(measure()))

    def _settle(self, question: Question) -> None:
        """Lets a tool that answers before it is ready finish loading."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while time.monotonic() < deadline:
            with suppress(*FAILURES):
                found = self.tool.references(question.symbol).places()
                if question.truth[self.server].uses <= found:
                    return
            time.sleep(0.5)

    def _cold(self, question: Question) -> Sample:
        self.tool.close()
        self.sandbox.reset()
        self.tool = type(self.tool)(self.sandbox, self.tool.language, self.server)
        connecting, _ = timed(self.tool.connect)
        ms, reply = timed(lambda: self.tool.references_by_name(question.symbol))
        truth, found = question.truth[self.server], reply.places()
        recall = 100 * len(truth.uses & found) / len(truth.uses)
        self.report.add(rows.RECALL, self.column, Sample(recall))
        with suppress(UnsupportedError):
            self.report.add(rows.HANDSHAKE, self.column, Sample(self.tool.mcp.handshake_ms))
        return _against(truth, found, connecting + ms, reply, question)

    def _second_client(self, question: Question) -> Sample:
        connecting, _ = timed(self.tool.connect)
        sample = self._references(question)
        return Sample(connecting + sample.value, sample.verdict, sample.detail)

    def _references(self, question: Question) -> Sample:
        ms, reply = timed(lambda: self.tool.references(question.symbol))
        return _against(question.truth[self.server], reply.places(), ms, reply, question)

    def _rare(self, question: Question) -> Sample:
        ms, reply = timed(lambda: self.tool.references(question.symbol))
        sample = _against(question.truth[self.server], reply.places(), ms, reply, question)
        self.report.add(rows.BYTES, self.column, Sample(len(reply.text.encode()), sample.verdict))
        return sample

    def _definition(self, question: Question) -> Sample:
        ms, reply = timed(lambda: self.tool.definition(question.use))
        declared = question.definition[self.server] | {question.symbol.place}
        return _judged(bool(reply.places() & declared), ms, reply, question)

    def _hover(self, question: Question) -> Sample:
        ms, reply = timed(lambda: self.tool.hover(question.use))
        return _judged(question.symbol.name in reply.text, ms, reply, question)

    def _outline(self, question: Question) -> Sample:
        path = question.symbol.path
        ms, reply = timed(lambda: self.tool.outline(path))
        names = {symbol.name for symbol in self.work.symbols.declared_in(path)}
        return _judged(names <= set(re.findall(r"\w+", reply.text)), ms, reply, question)

    def _find(self, question: Question) -> Sample:
        ms, reply = timed(lambda: self.tool.find(question.symbol.name))
        # Some servers give the line of a decorator or comment above the name.
        right = any(place.path == question.symbol.path for place in reply.places())
        return _judged(right, ms, reply, question)

    def _fresh(self, question: Question) -> Sample:
        """Moves the references of another file down a line, once the tool has seen them."""
        path, old = question.use.path, question.truth[self.server]

        def moved(places: set[Place]) -> set[Place]:
            return {Place(place.path, place.line + (place.path == path)) for place in places}

        self.tool.references(question.symbol)
        try:
            with self.sandbox.edited(path, "\n" + self.sandbox.read(path)):
                self.tool.changed(path)
                ms, reply = timed(lambda: self.tool.references(question.symbol))
                found = reply.places()
        finally:
            self.tool.changed(path)
        return _against(Truth(moved(old.uses), moved(old.optional)), found, ms, reply, question)

    def _clean(self, question: Question) -> Sample:
        """Breaks a file and mends it. "Clean" is only right from a tool that saw the break."""
        path = question.symbol.path
        text = self.sandbox.read(path) + "\n"
        mistake = Place(path, text.count("\n") + 1)

        def verdict() -> Reply:
            self.tool.changed(path)
            return self.tool.diagnostics(path)

        self.tool.diagnostics(path)
        with self.sandbox.edited(path, text + self.tool.language.mistake):
            seen = mistake in verdict().places()
        ms, reply = timed(verdict)
        return _judged(seen and mistake not in reply.places(), ms, reply, question, {"seen": seen})


def _against(
    truth: Truth, found: set[Place], ms: float, reply: Reply, question: Question
) -> Sample:
    missing, extra = truth.uses - found, found - truth.uses - truth.optional
    differences = {"missing": sorted(map(str, missing))[:20], "extra": sorted(map(str, extra))[:20]}
    return _judged(not missing and not extra, ms, reply, question, differences)


def _judged(
    right: bool, ms: float, reply: Reply, question: Question, differences: object = None
) -> Sample:
    verdict: Verdict = "partial" if reply.partial else "right" if right else "wrong"
    detail: dict[str, object] = {"symbol": str(question.symbol)}
    if verdict != "right":
        detail |= {"differences": differences, "text": reply.text[:1000]}
    return Sample(ms, verdict, detail)
