"""How much of what a commit changed is shown, when its subject is asked of the commit before."""

import statistics
from collections import defaultdict
from pathlib import Path

from bench.errors import BenchError
from bench.options import BINARY, Options
from bench.report import Report, Row, Sample
from bench.sandbox import Sandbox
from bench.suites.explore import bm25
from bench.suites.explore.commits import Commit, draw, is_product
from bench.tools import codegraph

SAMPLES = 20
BUDGETS = (8000, 24000)
COMMITS = Row("Commits", "count")

# By tool and budget.
Shares = dict[tuple[str, int], list[float]]


def run(options: Options) -> None:
    if not options.checkouts:
        raise BenchError("give a git clone with --checkout")

    caption = f"The mean share of changed lines that is shown, seed {options.seed}."
    of_all: Shares = defaultdict(list)
    with Report("explore", caption, options) as report:
        report.is_transposed = True
        for clone in options.checkouts:
            with report.cell(COMMITS, clone.name):
                shares = _measure(clone, options)
                _add_means(report, clone.name, shares)
                for key, values in shares.items():
                    of_all[key] += values
        _add_means(report, "All", of_all)


def _add_means(report: Report, column: str, shares: Shares) -> None:
    for share in next(iter(shares.values()), []):
        report.add(COMMITS, column, Sample(share))
    for (tool, budget), values in sorted(shares.items(), key=lambda entry: entry[0][1]):
        mean = Sample(round(statistics.mean(values), 2), detail=values)
        report.add(Row(f"{tool}, {budget:,}", ""), column, mean)


def _measure(clone: Path, options: Options) -> Shares:
    shares: Shares = defaultdict(list)
    with Sandbox({"empty": ""}) as sandbox:
        # The commits are borrowed, so the clone itself is never checked out.
        objects = clone / ".git" / "objects"
        sandbox.write({".git/objects/info/alternates": str(objects)})
        sandbox.write({".git/info/exclude": ".codegraph"})
        try:
            for commit in draw(clone, options.samples or SAMPLES, options.seed):
                sandbox.git("checkout", "-q", "--force", commit.parent)
                for (tool, budget), answer in _answers(sandbox, commit, options).items():
                    shares[tool, budget].append(commit.share_shown_by(answer[:budget]))
        finally:
            sandbox.run(BINARY, "stop", "--all")
    return shares


def _answers(sandbox: Sandbox, commit: Commit, options: Options) -> dict[tuple[str, int], str]:
    answers = {}
    for budget in BUDGETS:
        asked = sandbox.run(BINARY, "explore", f"--max-chars={budget}", "--", commit.subject)
        answers["asklsp", budget] = asked.stdout

    paths = [path for path in sandbox.tracked() if is_product(path)]
    files = [(path, sandbox.read(path)) for path in paths if (sandbox.root / path).is_file()]
    of_rivals = {"BM25": bm25.answer(commit.subject, files)}
    if options.with_peer:
        peer = codegraph.CodeGraph(sandbox)
        peer.index()
        of_rivals[codegraph.NAME] = peer.explore(commit.subject)

    return answers | {(tool, size): text for tool, text in of_rivals.items() for size in BUDGETS}
