"""Commits as questions: the subject is asked, and the lines that it changed are the answer."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.process import must

RECENT_COMMITS = 2000
MIN_WORDS = 5
MAX_FILES = 4
MIN_LINE_CHARS = 20

CODE = re.compile(r"\.(py|tsx?|jsx?|mjs|rs|go|java|c|cc|cpp|h|hpp|php|rb|cs|kt|lua)$")
NO_PRODUCT = re.compile(
    r"(^|/)(tests?|__tests?\w*__|testing|testdata|examples?|docs?|bench\w*|playground|vendor)/"
    r"|(^|/)test_|[._](test|spec)\.|Tests?\.java$"
)
CHORE = re.compile(
    r"^(chore|docs?|tests?|ci|style|build|deps|release|revert|bump|merge)\b"
    r"|\b(typos?|lint\w*|clippy|rustfmt|gofmt|changelog|copyright|javadoc|spelling)\b",
    re.IGNORECASE,
)
IMPORT_OR_COMMENT = re.compile(r"(import|from|use|pub use|package|using) |#|//|/\*|\*|\"\"\"")
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? ", re.MULTILINE)


@dataclass(frozen=True)
class Line:
    path: str
    number: int
    text: str


@dataclass(frozen=True)
class Commit:
    parent: str
    subject: str
    lines: list[Line]

    def share_shown_by(self, answer: str) -> float:
        return sum(line.text in answer for line in self.lines) / len(self.lines)


def is_product(path: str) -> bool:
    return bool(CODE.search(path)) and not NO_PRODUCT.search(path)


def draw(clone: Path, count: int, seed: int) -> list[Commit]:
    """Up to `count` of the recent commits, the oldest first."""
    log = must("git", "log", "--no-merges", f"-{RECENT_COMMITS}", "--format=%H %P %s", cwd=clone)
    entries = list(enumerate(reversed(log.split("\n")[:-1])))
    random.Random(seed).shuffle(entries)

    drawn: list[tuple[int, Commit]] = []
    for age, entry in entries:
        commit, parent, subject = entry.split(" ", 2)
        if not parent or len(subject.split()) < MIN_WORDS or CHORE.search(subject):
            continue
        if lines := _changed_lines(clone, parent, commit):
            drawn.append((age, Commit(parent, subject, lines)))
        if len(drawn) == count:
            break
    return [commit for _, commit in sorted(drawn, key=lambda pair: pair[0])]


def _changed_lines(clone: Path, parent: str, commit: str) -> list[Line]:
    listing = must("git", "diff", "--name-only", "-z", "--diff-filter=M", parent, commit, cwd=clone)
    paths = [path for path in listing.split("\0") if is_product(path)]
    if len(paths) > MAX_FILES:
        return []

    lines = []
    for path in paths:
        try:
            old = must("git", "show", f"{parent}:{path}", cwd=clone).split("\n")
            diff = must("git", "diff", "-U0", parent, commit, "--", path, cwd=clone)
        except UnicodeDecodeError:
            return []
        numbers = sorted({number for number in _old_numbers(diff) if 1 <= number <= len(old)})
        lines += [Line(path, number, old[number - 1].strip()) for number in numbers]
    return [
        line
        for line in lines
        if len(line.text) >= MIN_LINE_CHARS and not IMPORT_OR_COMMENT.match(line.text)
    ]


def _old_numbers(diff: str) -> Iterator[int]:
    """The lines that are replaced or removed, and for an insertion the two beside it."""
    for start, length in HUNK.findall(diff):
        yield from range(int(start), int(start) + (int(length or 1) or 2))
