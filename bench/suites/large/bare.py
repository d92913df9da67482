"""The bare server's column. It also says which answers are right, and draws the edits."""

import random
from functools import partial
from itertools import islice

from bench.checkouts.declarations import Declarations
from bench.checkouts.languages import is_test
from bench.lsp import Lsp
from bench.process import timed, wait_until_quiet
from bench.report import Sample
from bench.servers import SERVERS
from bench.suites.edits.comparing import Edit
from bench.suites.edits.drawing import edits_of, manifest_edits
from bench.suites.edits.kinds import KINDS, Kind, Target, add_statement, rename
from bench.suites.interfaces.bare_way import BareServer
from bench.suites.interfaces.operations import OPERATIONS
from bench.suites.interfaces.subjects import Subject
from bench.suites.interfaces.warm import time_warm
from bench.suites.large import rows
from bench.suites.large.trial import SETTLE_SECONDS, STARTS, Trial
from bench.symbols import Place

COLUMN = BareServer.column
# Edits are drawn from a few files, since a server may take seconds to outline each.
EDITED_FILES = 12
BODY_EDITS = 3


class BareTrial:
    lsp: Lsp

    def __init__(self, trial: Trial) -> None:
        self.trial = trial

    def run(self) -> None:
        trial = self.trial
        trial.fill(rows.COLD_RARE, COLUMN, lambda _: self._start(is_cold=True), STARTS)
        wait_until_quiet(self.lsp.process.pid, SETTLE_SECONDS)
        trial.fill(rows.RESTARTED, COLUMN, lambda _: self._start(is_cold=False), STARTS)
        wait_until_quiet(self.lsp.process.pid, SETTLE_SECONDS)

        functions = trial.subjects.functions
        trial.fill(rows.FIRST_DEFINITION, COLUMN, self._definition, functions)
        for subject in [trial.opener, *functions]:
            trial.references[subject] = self._in_sources(self.lsp.references(subject.symbol))

        time_warm(trial.report, [BareServer(self.lsp)], OPERATIONS, trial.subjects)
        trial.once(rows.COMMON_REFS, COLUMN, self._common_references)
        self._draw_edits()

    def _start(self, *, is_cold: bool) -> Sample:
        """From the start of the process to its first answer."""
        sandbox = self.trial.sandbox
        if is_cold:
            sandbox.reset()
        elif self.lsp.process.poll() is None:
            self.lsp.shut_down()
            sandbox.end_processes()

        server = SERVERS[self.trial.build.language.server]
        starting, self.lsp = timed(lambda: Lsp(sandbox, server))
        asking, found = timed(lambda: self.lsp.references(self.trial.opener.symbol))
        return Sample(starting + asking, "right" if found else "wrong")

    def _definition(self, subject: Subject) -> Sample:
        ms, found = timed(partial(self.lsp.at, "definition", subject.use))
        self.trial.definitions[subject] = self._in_sources(found)
        return Sample(ms)

    def _common_references(self) -> Sample:
        ask = partial(self.lsp.references, self.trial.member)
        self.trial.member_references = self._in_sources(ask())
        return Sample(timed(ask)[0], detail={"count": len(self.trial.member_references)})

    def _in_sources(self, locations: object) -> set[Place]:
        """Without those in dependencies and comments, which asklsp does not call references."""
        sources = self.trial.symbols.sources
        places = {each for each in self.lsp.places(locations) if each.path in sources}
        lines = {path: sources[path].split("\n") for path in {each.path for each in places}}
        return {
            each
            for each in places
            if not lines[each.path][each.line - 1].lstrip().startswith(("* ", "//", "/*"))
        }

    def _draw_edits(self) -> None:
        trial, language = self.trial, self.trial.build.language
        chance = random.Random(trial.report.options.seed)
        paths = [path for path in trial.symbols.sources if not is_test(path)]
        paths = list(filter(trial.build.compiler.reads, paths))
        declarations = Declarations(self.lsp, chance.sample(paths, min(len(paths), EDITED_FILES)))

        def drawn(kinds: list[Kind], count: int) -> list[Edit]:
            edits = edits_of(declarations.shuffled(chance), trial.sandbox, language, kinds)
            return list(islice(edits, count))

        def of_the_member(kind: Kind) -> list[Edit]:
            member = trial.member
            text = trial.sandbox.read(member.path)
            found = [x for x in declarations.outline(member.path) if x.symbol.line == member.line]
            new_texts = filter(None, (kind(Target(each, text, language)) for each in found[:1]))
            return [Edit(f"{kind.__name__} {member}", member.path, text, x) for x in new_texts]

        # Where only a few fit in the time, those are not always of the same kinds.
        kinds = chance.sample(KINDS, len(KINDS))
        trial.edits = {
            rows.BODY_EDIT: drawn([add_statement], BODY_EDITS),
            rows.ANY_EDIT: drawn(kinds, len(kinds)),
            rows.MANIFEST_EDIT: list(manifest_edits(trial.sandbox, language))[:1],
            rows.MEMBER_EDIT: of_the_member(rename),
        }
        trial.change_to_member = next(iter(of_the_member(add_statement)), None)
