"""asklsp's columns, with nothing in its configuration."""

from functools import partial

from bench.asklsp import Asklsp, places
from bench.memory import memory_of
from bench.process import timed, wait_until_quiet
from bench.report import Sample
from bench.suites.edits.drawing import applied
from bench.suites.interfaces.operations import (
    CHECK,
    DEF,
    MAP,
    ON_CHANGES,
    OPERATIONS,
    QUESTIONS,
    REFS,
)
from bench.suites.interfaces.subjects import Subject
from bench.suites.interfaces.warm import time_warm, touch
from bench.suites.interfaces.ways import Cli, Library, OverMcp
from bench.suites.large import rows
from bench.suites.large.checks import Checks
from bench.suites.large.trial import SETTLE_SECONDS, STARTS, WARM_DEADLINE, Trial
from bench.tools.asklsp_mcp import is_partial, listed


def needs_trust(trial: Trial) -> bool:
    """Rust is checked by Cargo, and components by plugins. Both run the project's code."""
    language = trial.build.language
    return language.id == "rust" or bool(language.framework)


class OurTrial:
    asklsp: Asklsp

    def __init__(self, trial: Trial) -> None:
        self.trial, self.report, self.sandbox = trial, trial.report, trial.sandbox

    def run(self) -> None:
        trial = self.trial
        self._configure()
        try:
            if trial.change_to_member:
                trial.fill(rows.COLD_IMPACT, Cli.column, self._cold_impact, STARTS)
            trial.fill(rows.COLD_REFS, Cli.column, self._cold_references, STARTS)

            self._questions()
            Checks(trial, self.asklsp).run()
            self._on_changes()
            trial.fill(rows.RESTARTED, Cli.column, self._new_daemon, STARTS)
        finally:
            self.asklsp.stop()
            self.sandbox.end_processes()

        with self.report.guard(DEF.row, Library.column):
            self._library()

    def _configure(self) -> None:
        framework = self.trial.build.language.framework
        self.asklsp = Asklsp(self.sandbox, None, framework, is_trusted=needs_trust(self.trial))

    def _forget_everything(self) -> None:
        self.asklsp.stop()
        self.sandbox.reset()
        self._configure()

    def _settle(self) -> None:
        wait_until_quiet(self.asklsp.daemon_pid(), SETTLE_SECONDS)

    def _cold_impact(self, _: int) -> Sample:
        assert self.trial.change_to_member
        self._forget_everything()
        with applied(self.trial.change_to_member, self.sandbox):
            return self.asklsp.sample("impact", *self.trial.deadline)

    def _cold_references(self, _: int) -> Sample:
        self._forget_everything()
        return self._common_references(*self.trial.deadline)

    def _common_references(self, *flags: str) -> Sample:
        expected = self.trial.member_references
        arguments = ["refs", str(self.trial.member), *flags]
        return self.asklsp.sample(*arguments, right=lambda answer: expected <= places(answer))

    def _questions(self) -> None:
        trial = self.trial
        self._settle()
        trial.once(rows.COMMON_REFS, Cli.column, partial(self._common_references, *WARM_DEADLINE))

        mcp = OverMcp(self.asklsp.mcp(*WARM_DEADLINE))
        self._settle()
        first_definition = partial(self._definition, mcp)
        trial.fill(rows.FIRST_DEFINITION, mcp.column, first_definition, trial.definitions)

        cli = Cli(self.asklsp, trial.references, *WARM_DEADLINE)
        time_warm(self.report, [mcp, cli], QUESTIONS, trial.subjects)

        self._settle()
        memory = memory_of([mcp.client.process.pid, self.asklsp.daemon_pid()])
        rows.MEMORY.add(self.report, mcp.column, memory)

        # The same questions as in the row that it is compared with.
        asked = trial.subjects.functions[: len(self.report.at(DEF.row, mcp.column).samples)]
        trial.fill(rows.SECOND_CLIENT, mcp.column, partial(self._second_client, mcp), asked)
        self.sandbox.end_processes()

    def _definition(self, mcp: OverMcp, subject: Subject) -> Sample:
        use = subject.use
        position = {"filePath": use.path, "line": use.line, "character": use.column}
        ms, text = timed(lambda: mcp.client.call("lsp", operation=DEF.name, **position))
        if is_partial(text):
            return Sample(ms, "partial", text)

        # The server may give a prototype where asklsp gives the definition.
        declared = self.trial.definitions[subject] | {subject.symbol.place}
        return Sample(ms, "right" if listed(text) & declared else "wrong", text)

    def _second_client(self, first: OverMcp, subject: Subject) -> Sample:
        # The server may have closed the file since, which is no cost of a new client.
        first.ask(DEF, subject)

        second = OverMcp(self.asklsp.mcp(*WARM_DEADLINE))
        sample = second.ask(DEF, subject)
        self.report.add(rows.HANDSHAKE, second.column, Sample(second.client.handshake_ms))
        return sample

    def _on_changes(self) -> None:
        trial = self.trial
        touch(self.sandbox, trial.subjects.functions[0].symbol)
        self.asklsp.ask("check", *trial.deadline)
        self._settle()

        ways = [OverMcp(self.asklsp.mcp(*WARM_DEADLINE)), Cli(self.asklsp, {}, *WARM_DEADLINE)]
        time_warm(self.report, ways, ON_CHANGES, trial.subjects)
        self.sandbox.end_processes()
        self.sandbox.restore()

    def _new_daemon(self, _: int) -> Sample:
        self.asklsp.stop()
        cli = Cli(self.asklsp, self.trial.references, *self.trial.deadline)
        return cli.ask(REFS, self.trial.opener)

    def _library(self) -> None:
        subjects = self.trial.subjects
        touch(self.sandbox, subjects.functions[0].symbol)

        library = Library(self.sandbox)
        for operation in (REFS, MAP, CHECK):
            library.ask(operation, self.trial.opener)
        wait_until_quiet(library.process.pid, SETTLE_SECONDS)
        time_warm(self.report, [library], OPERATIONS, subjects)
