"""Draws edits of a checkout, and makes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice

from bench.checkouts.declarations import Declaration
from bench.checkouts.languages import Language
from bench.sandbox import Sandbox
from bench.suites.edits.comparing import Edit
from bench.suites.edits.kinds import Kind, Target

DECLARATIONS_FOR_A_KIND = 60
MANIFEST_EDITS = 3


def edits_of(
    drawn: Iterator[Declaration], sandbox: Sandbox, language: Language, kinds: list[Kind]
) -> Iterator[Edit]:
    """Each kind in turn, on the next declaration that it fits."""
    misfits = set()
    for kind in cycle(kinds):
        if kind in misfits:
            continue
        for declaration in islice(drawn, DECLARATIONS_FOR_A_KIND):
            path = declaration.symbol.path
            old_text = sandbox.read(path)
            text = kind(Target(declaration, old_text, language))
            if text not in (None, old_text):
                yield Edit(f"{kind.__name__} {declaration}", path, old_text, text or "")
                break
        else:
            misfits.add(kind)
            if len(misfits) == len(kinds):
                return


def manifest_edits(sandbox: Sandbox, language: Language) -> Iterator[Edit]:
    """A blank line in the file that says how all the code is compiled."""
    path = language.manifest
    if path in sandbox.tracked():
        text = sandbox.read(path)
        for count in range(1, MANIFEST_EDITS + 1):
            yield Edit(f"blank lines in {path}", path, text, text + "\n" * count)


@contextmanager
def applied(edit: Edit, sandbox: Sandbox) -> Iterator[None]:
    if edit.text:
        sandbox.write({edit.path: edit.text})
    else:
        (sandbox.root / edit.path).unlink()

    try:
        yield
    finally:
        sandbox.restore()
