"""Applies a patch to a copy of the checkout, and says what it broke."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from bench.checkouts.compilers.base import Change, Problem
from bench.checkouts.languages import Language, sources
from bench.checkouts.mistakes import prove_it_can_fail
from bench.checkouts.runners.base import Runner, Test
from bench.process import timed
from bench.sandbox import Sandbox
from bench.suites.patches.applying import Patch, PatchError

# A suite that takes longer is too slow to run for every patch.
QUICK_SUITE_SECONDS = 25
# Folders and modules before a name. A move changes them, and ty prints them only for namesakes.
QUALIFIER = re.compile(r"[\w.@/-]*[./](?=\w)|(\w+::)+")


class Request(Protocol):
    """A rename or a move."""

    @property
    def old_name(self) -> str: ...

    @property
    def new_name(self) -> str: ...

    @property
    def moved(self) -> dict[str, str]: ...

    def is_done(self, sandbox: Sandbox, change: Change) -> bool:
        """Whether the patch did what was asked at all: an empty one compiles too."""


@dataclass(frozen=True)
class Damage:
    description: str
    # True if it compiles, and only a test tells.
    is_in_tests: bool = False


class Judge:
    def __init__(self, sandbox: Sandbox, language: Language) -> None:
        self.sandbox = sandbox
        self._compiler = language.compiler(sandbox)
        self._old_problems = self._compiler.problems(Change())
        self._verdicts: dict[str, Damage | None] = {}

        # Only these are drawn from, since any patch to another file would pass.
        self.sources = list(filter(self._compiler.reads, sources(sandbox, language)))
        prove_it_can_fail(
            self._compiler.problems, self.sandbox, language, self.sources, self._old_problems
        )

        self._runner: Runner | None = None
        self._passing: set[Test] = set()
        if language.runner and language.is_dynamic:
            self._adopt_if_quick(language.runner(sandbox))
        sandbox.restore()

    def __str__(self) -> str:
        problems = f"{len(self._old_problems)} problems before"
        return f"{len(self.sources)} files, {problems}, {len(self._passing)} tests that judge"

    @contextmanager
    def patched(self, patch: Patch) -> Iterator[None]:
        try:
            patch(self.sandbox)
            self.sandbox.git("add", "-A")
            yield
        finally:
            self.sandbox.restore()

    def damage(self, request: Request, patch: Patch) -> Damage | None:
        """The first thing that the patch breaks. Two patches with one result are judged once."""
        try:
            with self.patched(patch):
                key = f"{request} {self.sandbox.git('write-tree')}"
                if key not in self._verdicts:
                    self._verdicts[key] = self._inspect(request)
                return self._verdicts[key]
        except PatchError as error:
            return Damage(f"the patch does not apply: {error}")

    def change(self, request: Request) -> Change:
        """What the applied patch did."""
        paths = self.sandbox.git("diff", "--cached", "--name-only", "--no-renames", "-z")
        renames = self.sandbox.git("diff", "--cached", "--name-status", "--diff-filter=R", "-z")

        # Each is three fields: a status and two paths.
        fields = renames.split("\0")
        moved = dict(zip(fields[1::3], fields[2::3], strict=True))
        return Change(frozenset(paths.split("\0")[:-1]), moved | request.moved, request.old_name)

    def _inspect(self, request: Request) -> Damage | None:
        change = self.change(request)
        if not request.is_done(self.sandbox, change):
            return Damage("the patch leaves the target as it was")
        if problem := self._new_problem(request, change):
            return Damage(str(problem))
        if failure := self._new_failure(request):
            return Damage(failure, is_in_tests=True)
        return None

    def _new_problem(self, request: Request, change: Change) -> Problem | None:
        old = Counter(_essence(each.path, each.message, request) for each in self._old_problems)
        for problem in self._compiler.problems(change):
            essence = _essence(problem.path, problem.message, request)
            if not old[essence]:
                return problem
            old[essence] -= 1
        return None

    def _new_failure(self, request: Request) -> str | None:
        if not self._runner:
            return None
        try:
            # A test has to fail twice, since some fail by chance.
            lost = self._lost_tests(self._runner, request)
            if lost:
                lost &= self._lost_tests(self._runner, request)
        except subprocess.TimeoutExpired:
            return "the tests do not end"
        return f"{len(lost)} tests no longer pass, such as {min(lost)}" if lost else None

    def _lost_tests(self, runner: Runner, request: Request) -> set[Test]:
        passing = {_essence(test.path, test.name, request) for test in runner.run_all().passed}
        return {
            test for test in self._passing if _essence(test.path, test.name, request) not in passing
        }

    def _adopt_if_quick(self, runner: Runner) -> None:
        runner.seconds = QUICK_SUITE_SECONDS
        try:
            ms, verdicts = timed(runner.run_all)
        except subprocess.TimeoutExpired:
            print("the tests are too slow to judge patches", file=sys.stderr)
            return

        if verdicts.passed:
            runner.seconds = QUICK_SUITE_SECONDS + 5 * ms / 1000
            self._runner = runner
            self._passing = verdicts.passed


def _essence(path: str, text: str, request: Request) -> tuple[str, str]:
    """What stays the same of a problem or a test when a name changes or a file moves."""
    file = Path(path).name.replace(request.new_name, request.old_name)
    text = text.replace(request.new_name, request.old_name)
    text = QUALIFIER.sub("", text)

    # A long type is cut short at a place that depends on the lengths of its names.
    if "..." in text:
        text = text.partition("'")[0]
    return file, text
