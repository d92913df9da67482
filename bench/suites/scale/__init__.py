"""How time and memory grow with the workspace: generated Python, through the CLI."""

import random
from collections.abc import Callable
from functools import partial

from bench.asklsp import Asklsp, places
from bench.languages import PYTHON
from bench.memory import MemoryRows, memory_of
from bench.options import Options
from bench.process import timed, wait_until_idle
from bench.report import Report, Row, Sample, Unit
from bench.sandbox import Sandbox
from bench.suites.scale import workspace
from bench.suites.scale.workspace import BIG, COMMON, EVERY, Workspace, entry, references
from bench.symbols import Place
from bench.tools.bare import Bare

SAMPLES = 3
# Longer than asklsp's default, so that a slow answer is measured, not cut short.
DEADLINE = ("--timeout", "120")


def run(options: Options) -> None:
    server = options.server or PYTHON.default_server
    caption = (
        f"Generated Python with {server}, as a whole process. 10x is 100,000 files, 5 million "
        "lines, a symbol with 50,000 uses, a 9 MB file, and a switch that touches 5,000 files."
    )
    with Report("scale", caption, options) as report:
        for scale in options.scales:
            generated, column = Workspace(scale), f"{scale:g}x"
            with report.guard(Row("Set-up"), column), Sandbox(generated.files()) as sandbox:
                sandbox.git("switch", "-qc", "other")
                sandbox.write(generated.branch())
                sandbox.commit()
                sandbox.git("switch", "-q", "main")
                with Asklsp(sandbox, server) as asklsp:
                    Trial(report, column, generated, asklsp, options).run(server)


class Trial:
    def __init__(
        self, report: Report, column: str, generated: Workspace, asklsp: Asklsp, options: Options
    ) -> None:
        self.report, self.column, self.generated, self.asklsp = report, column, generated, asklsp
        self.random, self.samples = random.Random(options.seed), options.samples or SAMPLES

    def run(self, server: str) -> None:
        asklsp, many = self.asklsp, self.samples
        self._row("Cold references, the bare server", partial(self._bare, server))
        self._row("Cold references", self._references)
        self._row("Find by name, first", self._find)
        wait_until_idle(60)
        self._row("Find by name, later", self._find, many)
        self._row("Warm references, rare name", self._references, many)
        self._row("Warm definition", self._definition, many)
        self._row("Warm outline", self._outline, many)
        self._memory("Memory of the daemon")
        self._second_daemon()
        self._row("The hook, first", lambda _: asklsp.hook())
        self._row("The hook, nothing changed", lambda _: asklsp.hook(), many)
        self._row("Write an error, then `check`", self._check, many)
        self._row("References just after the branch switch", self._switch)
        self._row("Outline of the large file", partial(self._large, "outline", BIG))
        target = f"{BIG}:{workspace.big_function(0)}"
        self._row("Definition in the large file", partial(self._large, "def", target))
        self._row("References of the common symbol", self._common)
        wait_until_idle(60)
        self._memory("Memory of the daemon at the end")
        self._row(
            "Memory of the server, resident", lambda _: Sample(asklsp.server_megabytes()), unit="MB"
        )

    def _row(
        self, title: str, measure: Callable[[int], Sample], count: int = 1, unit: Unit = "ms"
    ) -> None:
        """Each sample is about a module drawn at random."""
        with self.report.cell(Row(title, unit), self.column):
            for _ in range(count):
                n = self.random.randrange(self.generated.count - 1)
                self.report.add(Row(title, unit), self.column, measure(n))

    def _second_daemon(self) -> None:
        """The home is kept, so each new daemon may start from what the last one left on disk."""
        self.asklsp.stop()
        self._row("A new daemon: first find by name", self._find)
        wait_until_idle(60)

        self.asklsp.stop()
        self._row("A new daemon: first references", self._references)
        self._find(0)
        wait_until_idle(60)
        self._memory("A new daemon: memory")

    def _memory(self, title: str) -> None:
        rows = MemoryRows(title)
        with self.report.cell(rows.private, self.column):
            rows.add(self.report, self.column, memory_of([self.asklsp.daemon_pid()]))

    def _bare(self, server: str, n: int) -> Sample:
        bare = Bare(self.asklsp.sandbox, PYTHON, server)
        try:
            connecting, _ = timed(bare.connect)
            ms, reply = timed(lambda: bare.references(entry(n)))
        finally:
            bare.close()
        return Sample(connecting + ms, "right" if reply.places() == references(n) else "wrong")

    def _lists(self, expected: set[Place], *args: str) -> Sample:
        return self.asklsp.sample(*args, *DEADLINE, right=lambda a: places(a) == expected)

    def _includes(self, expected: Place, *args: str) -> Sample:
        return self.asklsp.sample(*args, *DEADLINE, right=lambda a: expected in places(a))

    def _references(self, n: int) -> Sample:
        return self._lists(references(n), "refs", entry(n).name)

    def _definition(self, n: int) -> Sample:
        return self._lists({entry(n).place}, "def", f"{max(references(n))}:{entry(n).name}")

    def _find(self, n: int) -> Sample:
        return self._includes(entry(n).place, "find", entry(n).name)

    def _outline(self, n: int) -> Sample:
        return self._includes(entry(n).place, "outline", entry(n).path)

    def _large(self, command: str, target: str, _: int) -> Sample:
        return self._includes(Place(BIG, 1), command, target)

    def _check(self, n: int) -> Sample:
        path, text = entry(n).path, workspace.module(n)
        with self.asklsp.sandbox.edited(path, text + PYTHON.mistake):
            return self._lists({Place(path, text.count("\n") + 1)}, "check")

    def _switch(self, n: int) -> Sample:
        n -= n % EVERY  # Its user is one of the files that the branch changes.
        self._references(n)
        self.asklsp.sandbox.git("switch", "-q", "other")
        return self._lists(references(n, moved=True), "refs", entry(n).name)

    def _common(self, _: int) -> Sample:
        total = self.generated.common_references
        return self.asklsp.sample(
            "refs", COMMON, *DEADLINE, right=lambda a: len(places(a)) == total
        )
