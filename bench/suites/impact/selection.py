"""Which of a suite's tests the `tests` of an `impact` answer stand for."""

from bench.checkouts.runners.base import Test
from bench.rpc import Json


def selected(tests: Json, suite: set[Test]) -> set[Test]:
    entries = tests.get("selected", [])
    named = {test for test in suite if any(_covers(entry, test) for entry in entries)}

    # A doc test has no name in the source, so a command may be all that stands for it.
    if any("--doc" in command for command in tests.get("commands", [])):
        named |= {test for test in suite if test.is_doc_test}
    return named


def _covers(entry: Json, test: Test) -> bool:
    """An entry is a whole file, a class or block, or one test."""
    if entry["path"] != test.path:
        return False
    if not entry.get("name"):
        return True

    # A title that is computed, as by `it.each`, differs from its source.
    if test.line and entry.get("line") == test.line:
        return True
    names = (f"{test.name}.", f"{test.module}.{test.name}.")
    return any(name.startswith(f"{entry['name']}.") for name in names)
