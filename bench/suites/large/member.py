"""The common member: a much used method, whose name is not its alone."""

import re
from collections import Counter
from collections.abc import Callable

from bench.checkouts.languages import is_test
from bench.errors import BenchError
from bench.symbols import Symbol, Symbols

CALL = re.compile(r"(?:\.|->)(\w+)\(")
# Calls of a name with one declaration or very many are mostly of a library's method or an override.
NAMESAKES = range(2, 11)


def common_member(symbols: Symbols, is_built: Callable[[str], bool]) -> Symbol:
    if pinned := symbols.corpus.common_member:
        path, _, name = pinned.rpartition(":")
        return next(each for each in symbols.members(path) if each.name == name)

    calls = Counter(name for text in symbols.sources.values() for name in CALL.findall(text))
    for name, _ in calls.most_common():
        declared = symbols.members_by_name.get(name, [])
        declared = [each for each in declared if is_built(each.path) and not is_test(each.path)]
        if len(declared) in NAMESAKES:
            return max(declared, key=lambda each: len(symbols.sources[each.path]))

    # C has no members.
    for function in symbols.common:
        return function
    raise BenchError("no common member")
