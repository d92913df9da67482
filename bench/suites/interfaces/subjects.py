"""The rare functions and types that operations are asked about."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from bench.checkouts.languages import is_test
from bench.errors import BenchError
from bench.symbols import RARE_AT_MOST, Symbol, Symbols

TYPE_KEYWORD = re.compile(r"\b(class|interface|struct|enum|record|trait|type) ")
# Indented, as no prototype is, and neither a comment nor an import.
IN_A_BODY = re.compile(r"\s+(?![\s#*/]|from |import |use )")


@dataclass(frozen=True)
class Subject:
    symbol: Symbol
    # A use in another file, and the declaration that holds it.
    use: Symbol
    user: Symbol


@dataclass(frozen=True)
class Subjects:
    functions: list[Subject]
    types: list[Subject]


def draw_subjects(
    symbols: Symbols, count: int, seed: int, is_built: Callable[[str], bool] = bool
) -> Subjects:
    def is_type(symbol: Symbol) -> bool:
        return bool(TYPE_KEYWORD.search(symbols.line(symbol)[: symbol.column - 1]))

    def first_of(candidates: Iterator[Symbol], suffix: str) -> list[Subject]:
        fit = (each for each in candidates if is_built(each.path) and not is_test(each.path))
        subjects = (_subject(symbols, each, suffix, is_built) for each in fit)
        return list(islice(filter(None, subjects), count))

    types = first_of(filter(is_type, symbols.rare), "")
    # A call of a method with the same name would pass for a use.
    alone = (each for each in symbols.rare if each.name not in symbols.members_by_name)
    functions = first_of((each for each in alone if not is_type(each)), "(")
    if len(functions) < count:
        # As in Java, which has no functions at the top level.
        functions = first_of(_rare_members(symbols, seed), "(")

    if not functions:
        raise BenchError("no rare function is called from another file")
    return Subjects(functions, types)


def _rare_members(symbols: Symbols, seed: int) -> Iterator[Symbol]:
    members = [found[0] for found in symbols.members_by_name.values() if len(found) == 1]
    random.Random(seed).shuffle(members)
    return (each for each in members if 1 < symbols.counts[each.name] <= RARE_AT_MOST)


def _subject(
    symbols: Symbols, symbol: Symbol, suffix: str, is_built: Callable[[str], bool]
) -> Subject | None:
    """`suffix` is what has to follow the name where it is used."""
    for use in symbols.occurrences(symbol.name):
        line = symbols.line(use)
        is_in_code = IN_A_BODY.match(line) and line[use.column - 1 :].startswith(use.name + suffix)
        is_in_product = is_built(use.path) and not is_test(use.path) and not use.path.endswith(".h")
        if not is_in_code or not is_in_product or use.path == symbol.path:
            continue

        declared = [*symbols.declarations(use.path), *symbols.members(use.path)]
        above = [each for each in declared if each.line <= use.line]
        user = max(above, key=lambda each: each.line, default=None)
        if user and user.line < use.line:
            return Subject(symbol, use, user)
    return None
