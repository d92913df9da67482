"""Which declarations may be renamed, and to what."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bench.checkouts.compilers.base import Change
from bench.checkouts.declarations import CALLABLES, Declaration, Declarations
from bench.checkouts.languages import Language
from bench.sandbox import Sandbox

# The language or a test runner gives these their meaning.
FIXED_NAME = re.compile(
    r"__\w+__|_+|main|init|operator|constructor|default|self|cls|this|Self|fn|if|pytestmark"
    r"|(test_|pytest_|Test|Benchmark|Example|Fuzz)\w*"
)
# An outline may list an imported name, which is declared elsewhere.
IMPORT = re.compile(r"\s*(import|from|use|using) |\s*export (type )?\{|\s*(type )?\w+,$")
# So many of the functions drawn give way to one of their parameters or locals.
SHARE_OF_LOCALS = 0.3


@dataclass(frozen=True)
class Rename:
    declaration: Declaration
    new_name: str
    moved: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.declaration} -> {self.new_name}"

    @property
    def old_name(self) -> str:
        return self.declaration.symbol.name

    @property
    def arguments(self) -> tuple[str, ...]:
        return "rename", self.declaration.target, self.new_name

    def is_done(self, sandbox: Sandbox, change: Change) -> bool:
        path = self.declaration.symbol.path
        return self.new_name in sandbox.read(change.moved.get(path, path))


def renames(
    declarations: Declarations, sandbox: Sandbox, language: Language, seed: int
) -> Iterator[Rename]:
    chance = random.Random(seed)
    for declaration in declarations.shuffled(chance):
        if declaration.kind in CALLABLES and chance.random() < SHARE_OF_LOCALS:
            declaration = declarations.local_of(declaration, chance) or declaration
        if _may_be_renamed(declaration, sandbox):
            yield Rename(declaration, _new_name(declaration, language))


def _may_be_renamed(declaration: Declaration, sandbox: Sandbox) -> bool:
    symbol = declaration.symbol
    if declaration.kind == "constructor" or FIXED_NAME.fullmatch(symbol.name):
        return False

    lines = sandbox.read(symbol.path).split("\n")
    if declaration.kind == "variable" and IMPORT.match(lines[symbol.line - 1]):
        return False
    return lines[symbol.line - 2].strip() != "#[test]"


def _new_name(declaration: Declaration, language: Language) -> str:
    """A suffix in the name's own style, which also keeps what Go exports and Python hides."""
    name = declaration.symbol.name
    stem = name.rstrip("_")
    trailing_underscores = name[len(stem) :]

    if stem.isupper() and len(stem) > 1 and declaration.kind not in ("type", "variant"):
        suffix = "_RENAMED"
    elif stem.islower() and (language.prefers_snake_case or "_" in stem.lstrip("_")):
        suffix = "_renamed"
    else:
        suffix = "Renamed"
    return stem + suffix + trailing_underscores
