"""The plain rival: BM25 over chunks of the product's source files."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

CHUNK_LINES = 40
SATURATION = 1.2
LENGTH_EFFECT = 0.75
PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def _terms(text: str) -> Counter[str]:
    return Counter(part.lower() for part in PART.findall(text))


@lru_cache(maxsize=10_000)
def _chunks(path: str, text: str) -> list[tuple[str, Counter[str]]]:
    lines = text.split("\n")
    starts = range(0, len(lines), CHUNK_LINES)
    chunks = ["\n".join([f"{path}:{at + 1}", *lines[at : at + CHUNK_LINES], ""]) for at in starts]
    return [(chunk, _terms(chunk)) for chunk in chunks]


def answer(question: str, files: Iterable[tuple[str, str]]) -> str:
    """Every chunk of these paths and texts, the best first."""
    chunks = [chunk for path, text in files for chunk in _chunks(path, text)]
    mean_length = sum(terms.total() for _, terms in chunks) / len(chunks)

    weights = {}
    for term in _terms(question):
        having = sum(term in terms for _, terms in chunks)
        weights[term] = math.log(1 + (len(chunks) - having + 0.5) / (having + 0.5))

    def score(chunk: tuple[str, Counter[str]]) -> float:
        terms = chunk[1]
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * terms.total() / mean_length)
        return sum(
            weight * terms[term] / (terms[term] + damping) for term, weight in weights.items()
        )

    return "".join(text for text, _ in sorted(chunks, key=score, reverse=True))
