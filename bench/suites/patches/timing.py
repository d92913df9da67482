"""What the proof of a rename costs: its time against the work that it cannot do without."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from bench.lsp import Lsp
from bench.process import timed, wait_until_idle
from bench.report import Row, Sample
from bench.sandbox import Files
from bench.suites.patches.applying import patch_of_answer
from bench.suites.patches.names import Rename
from bench.suites.patches.trial import Trial

USES = Row("Uses of those timed", "")
RENAME = Row("`rename`")
REFS = Row("`refs`")
CHECK = Row("The server's check")
RATIO = Row("`rename` / (`refs` + check)", "")

ABOUT_FIFTY = range(30, 81)
SYMBOLS = 3
REPEATS = 3
MOST_CANDIDATES = 1000


def time_renames(trial: Trial, candidates: Iterator[Rename]) -> None:
    chosen = list(islice(_with_about_fifty_uses(trial, candidates), SYMBOLS))
    wait_until_idle()

    for rename, uses in chosen:
        with trial.report.guard(RATIO, trial.our_column):
            _time(trial, rename, uses)


def _with_about_fifty_uses(
    trial: Trial, candidates: Iterator[Rename]
) -> Iterator[tuple[Rename, int]]:
    # Counting words first spares the server most of the questions.
    texts = map(trial.lsp.sandbox.read, trial.judge.sources)
    words = Counter(word for text in texts for word in re.findall(r"\w+", text))

    for rename in islice(candidates, MOST_CANDIDATES):
        if words[rename.old_name] >= ABOUT_FIFTY.start and rename.declaration.kind != "local":
            uses = len(trial.lsp.references(rename.declaration.symbol) or [])
            if uses in ABOUT_FIFTY:
                yield rename, uses


def _time(trial: Trial, rename: Rename, uses: int) -> None:
    answer = trial.asklsp.ask(*rename.arguments)
    patch = patch_of_answer(answer)
    if not patch:
        return
    with trial.judge.patched(patch):
        texts = _edited_texts(trial, rename)

    rename_ms = _warm_ms(trial, *rename.arguments)
    refs_ms = _warm_ms(trial, "refs", rename.declaration.target)
    check_ms = statistics.median(_check_ms(trial.lsp, texts) for _ in range(REPEATS))

    figures = {
        USES: uses,
        RENAME: rename_ms,
        REFS: refs_ms,
        CHECK: check_ms,
        RATIO: rename_ms / (refs_ms + check_ms),
    }
    detail = {"draw": str(rename), "status": answer["status"], "files": len(texts)}
    for row, value in figures.items():
        trial.report.add(row, trial.our_column, Sample(value, detail=detail))


def _edited_texts(trial: Trial, rename: Rename) -> Files:
    """The patched text of each file that the server reads, under its old path."""
    change = trial.judge.change(rename)
    old_paths = change.paths - set(change.moved.values())
    return {
        path: trial.judge.sandbox.read(change.moved.get(path, path))
        for path in sorted(old_paths)
        if Path(path).suffix in trial.lsp.server.languages
    }


def _warm_ms(trial: Trial, *args: str) -> float:
    trial.asklsp.ask(*args)
    return statistics.median(trial.asklsp.timed(*args)[0] for _ in range(REPEATS))


def _check_ms(lsp: Lsp, texts: Files) -> float:
    """From files that the server has checked to its verdict on their new text."""
    originals = {path: lsp.sandbox.read(path) for path in texts}
    for path in texts:
        lsp.diagnostics(path)

    try:
        return timed(partial(_check, lsp, texts))[0]
    finally:
        _check(lsp, originals)


def _check(lsp: Lsp, texts: Files) -> None:
    lsp.sandbox.write(texts)
    for path in texts:
        lsp.send_text(path)
    for path in texts:
        lsp.diagnostics(path)
