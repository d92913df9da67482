"""Proves that a compiler can fail. One that stops at a bad setting would pass any change."""

from collections.abc import Callable

from bench.checkouts.compilers.base import Change, Problem
from bench.checkouts.languages import Language, is_test
from bench.components import is_component
from bench.errors import BenchError
from bench.sandbox import Sandbox


def prove_it_can_fail(
    problems_after: Callable[[Change], list[Problem]],
    sandbox: Sandbox,
    language: Language,
    paths: list[str],
    old_problems: list[Problem],
) -> None:
    """Plants a mistake in the largest file that is no test, and then restores the tree."""
    library = [path for path in paths if not is_test(path) and not is_component(path)]
    if not library:
        raise BenchError(f"the compiler reads no source: {old_problems[:1]}")

    path = max(library, key=lambda each: len(sandbox.read(each)))
    sandbox.write({path: f"{sandbox.read(path)}\n{language.mistake}\n"})
    problems = problems_after(Change(frozenset([path])))
    sandbox.restore()

    if set(problems) <= set(old_problems):
        raise BenchError(f"the compiler misses a mistake in {path}: {old_problems[:1]}")
