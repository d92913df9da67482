"""The questions that every tool gets, with their right answers for each server."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import cycle

from bench.reference import Reference, Truth, reference
from bench.symbols import Place, Symbol, Symbols

# Starts from cold and very common names take seconds each.
FEW = 3


@dataclass(frozen=True)
class Question:
    symbol: Symbol
    # A reference in another file.
    use: Symbol
    # Both by server.
    truth: dict[str, Truth]
    definition: dict[str, set[Place]]


@dataclass(frozen=True)
class Work:
    symbols: Symbols
    # By kind. No symbol is in two of them, so no cache of answers gets timed.
    questions: dict[str, list[Question]]


def draw(symbols: Symbols, servers: list[str], samples: int) -> Work:
    few = min(samples, FEW)
    wanted = {"settle": 1, "cold": few, "second": 1, "find": few + 1}
    wanted |= dict.fromkeys(["rare", "definition", "hover", "outline", "edit"], samples)
    questions: dict[str, list[Question]] = {kind: [] for kind in wanted}
    with ExitStack() as stack:
        references = {name: stack.enter_context(reference(symbols, name)) for name in servers}
        rare = _questions(symbols, symbols.rare, references)
        # Dealt in turn, so that a corpus with few names still has some of each kind.
        for kind in cycle(wanted):
            if len(questions[kind]) < wanted[kind]:
                if (question := next(rare, None)) is None:
                    break
                questions[kind].append(question)
            elif sum(map(len, questions.values())) == sum(wanted.values()):
                break
        common = _questions(symbols, symbols.common, references)
        questions["common"] = [question for _, question in zip(range(few), common, strict=False)]
    return Work(symbols, questions)


def _questions(
    symbols: Symbols, candidates: list[Symbol], references: dict[str, Reference]
) -> Iterator[Question]:
    """Those of the candidates that every server finds a use of in another file."""
    for symbol in candidates:
        elsewhere = [m for m in symbols.occurrences(symbol.name) if m.path != symbol.path]
        if not elsewhere:
            continue
        truth = {name: server.truth(symbol) for name, server in references.items()}
        # Servers differ on such things as `__all__`; what one counts, no tool is wrong to list.
        counted = {place for each in truth.values() for place in each.uses}
        lenient = {name: Truth(each.uses, each.optional | counted) for name, each in truth.items()}
        # The last match is the least likely to be an import.
        for use in reversed(elsewhere):
            if all(use.place in each.uses for each in truth.values()):
                definition = {name: server.definition(use) for name, server in references.items()}
                if all(found & truth[name].optional for name, found in definition.items()):
                    yield Question(symbol, use, lenient, definition)
                    break
