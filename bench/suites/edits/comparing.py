"""Sets the errors that asklsp calls new against those that the compiler does."""

import difflib
from dataclasses import dataclass

from bench.checkouts.compilers.base import Change, Compiler, Problem
from bench.process import timed
from bench.rpc import Json
from bench.symbols import Place

CONFIRMATIONS = 2


@dataclass(frozen=True)
class Edit:
    description: str
    path: str
    old_text: str
    # Empty if the file is deleted.
    text: str

    def __str__(self) -> str:
        return self.description

    def moved(self, problems: list[Problem]) -> set[Problem]:
        """The old problems, on the lines where they are now."""
        matcher = difflib.SequenceMatcher(None, self.old_text.split("\n"), self.text.split("\n"))
        new_lines: dict[int, int] = {}
        for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            if tag in ("equal", "replace"):
                old_lines = range(old_start + 1, old_end + 1)
                new_lines |= dict(zip(old_lines, range(new_start + 1, new_end + 1), strict=False))

        return {
            Problem(each.path, new_lines.get(each.line, 0), each.message)
            if each.path == self.path
            else each
            for each in problems
        }


@dataclass(frozen=True)
class Comparison:
    breaks_the_build: bool
    missed: list[Place]
    false: list[Place]


def judged(
    answer: Json, edit: Edit, compiler: Compiler, old_problems: list[Problem]
) -> tuple[float, Comparison]:
    """The compiler's time on the edited tree, and how the answer differs from its own."""
    change = Change(frozenset([edit.path]))
    compiler_ms, now = timed(lambda: compiler.build_problems(change))
    old = edit.moved(old_problems)
    comparison = _compare(answer, old, now, compiler)

    # ty has errors that come and go with the order of its threads.
    for _ in range(CONFIRMATIONS):
        if comparison.missed:
            again = set(compiler.build_problems(change))
            now = [problem for problem in now if problem in again]
            comparison = _compare(answer, old, now, compiler)
    return compiler_ms, comparison


def _compare(answer: Json, old: set[Problem], now: list[Problem], compiler: Compiler) -> Comparison:
    def place(path: str, line: int) -> Place:
        return Place(path, line if compiler.shares_lines_with_server else 0)

    # An old error whose words have changed may be told again, but need not be.
    old_errors = {(each.path, each.line) for each in old if each.is_error}
    new_errors = [
        each for each in now if each.is_error and (each.path, each.line) not in old_errors
    ]
    required = {place(each.path, each.line) for each in new_errors}
    allowed = {place(each.path, each.line) for each in set(now) - old}

    # Each error is at its own place or, if that is an include, at one that it points to.
    errors = [item for item in answer.get("results", []) if item["severity"] == "error"]
    told = [
        [place(each["path"], each["line"]) for each in [error, *error.get("related", [])]]
        for error in errors
    ]
    unfounded = {places[0] for places in told if allowed.isdisjoint(places)}

    return Comparison(
        breaks_the_build=bool(required),
        missed=sorted(required.difference(*told)),
        false=sorted(each for each in unfounded if compiler.has_judged(each.path)),
    )
