"""The errors that `asklsp check` calls new, against those of the language's own checker."""

from collections.abc import Iterator
from itertools import islice

from bench.asklsp import Asklsp, places, verdict
from bench.corpora import CORPORA, chosen
from bench.errors import BenchError
from bench.options import Options
from bench.report import Report, Row, Sample
from bench.sandbox import Sandbox
from bench.suites.edits.breaking import KINDS
from bench.suites.edits.checkers import CHECKERS
from bench.symbols import Place, Symbols

SAMPLES = 20
SAME = Row("The same new errors as the checker", "right")
# A compiler stops at the first broken package or phase, where a server goes on.
COVERED = Row("All of the checker's new errors, perhaps with more", "right")
COMPLETE = Row("Answers marked `complete`", "right")
TIME = Row("`asklsp check`, whatever its answer")


def run(options: Options) -> None:
    default = [name for name, corpus in CORPORA.items() if corpus.language.id in CHECKERS]
    with Report("edits", f"Breaking edits, seed {options.seed}.", options) as report:
        for corpus, server in chosen(options, default):
            column = f"{corpus}, {server}"
            with report.cell(SAME, column):
                if corpus.language.id not in CHECKERS:
                    raise BenchError(f"no checker for {corpus.language.id}")
                with corpus.sandbox() as sandbox, Asklsp(sandbox, server) as asklsp:
                    edits = _broken(sandbox, Symbols(corpus, options.seed))
                    for what, expected in islice(edits, options.samples or SAMPLES):
                        _compare(report, column, asklsp, what, expected)


def _broken(sandbox: Sandbox, symbols: Symbols) -> Iterator[tuple[str, set[Place]]]:
    """Each breaking edit, with the checker's new errors. It is on disk until the next is taken."""
    language = symbols.corpus.language.id
    checker = CHECKERS[language]
    before = checker.errors(sandbox)
    made = 0
    for symbol in symbols.rare:
        kind = KINDS[made % len(KINDS)]
        lines = symbols.sources[symbol.path].split("\n")
        if edit := kind(symbol, lines, language):
            old = {(edit.moved(place), message) for place, message in before}
            sandbox.write({edit.path: edit.text})
            if new := {place for place, _ in checker.errors(sandbox) - old}:
                made += 1
                yield f"{kind.__name__} {symbol}", new
            sandbox.write({edit.path: "\n".join(lines)})


def _compare(report: Report, column: str, asklsp: Asklsp, what: str, expected: set[Place]) -> None:
    ms, answer = asklsp.timed("check")
    found = places(answer, severity="error")
    detail = {
        "edit": what,
        "expected": len(expected),
        "missing": sorted(map(str, expected - found)),
        "extra": sorted(map(str, found - expected)),
        "status": answer["status"],
        "notes": answer.get("notes"),
    }
    report.add(SAME, column, Sample(ms, "right" if found == expected else "wrong", detail))
    report.add(COVERED, column, Sample(ms, "right" if found >= expected else "wrong"))
    report.add(COMPLETE, column, Sample(ms, verdict(answer)))
    report.add(TIME, column, Sample(ms))
