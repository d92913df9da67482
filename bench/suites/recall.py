"""asklsp's references from cold, against the same server once settled."""

from bench.asklsp import Asklsp, places, verdict
from bench.corpora import QUICK, Corpus, chosen
from bench.options import Options
from bench.reference import reference
from bench.report import Report, Row, Sample
from bench.symbols import Symbols

SAMPLES = 50
EXPECTED = Row("References that the settled server finds", "")
RECALL = Row("Recall", "%")
WHOLE = Row("Symbols with nothing missed", "right")
COMPLETE = Row("Answers marked `complete`", "right")


def run(options: Options) -> None:
    start = "a cold start for each symbol" if options.restart else "one cold start"
    with Report("recall", f"Random top-level names, seed {options.seed}, {start}.", options) as out:
        out.rows = {row: {} for row in (EXPECTED, RECALL, WHOLE, COMPLETE)}
        for corpus, server in chosen(options, QUICK):
            column = f"{corpus}, {server}"
            with out.cell(RECALL, column):
                _measure(out, column, corpus, server, options)


def _measure(report: Report, column: str, corpus: Corpus, server: str, options: Options) -> None:
    symbols = Symbols(corpus, options.seed)
    with corpus.sandbox() as sandbox, Asklsp(sandbox, server) as asklsp:
        expected = {}
        with reference(symbols, server) as settled:
            for symbol in symbols.all:
                # None at all: the server sees no symbol there, as in inactive code.
                if references := settled.references(symbol):
                    expected[symbol] = references
                if len(expected) == (options.samples or SAMPLES):
                    break
        missed = 0
        for symbol, references in expected.items():
            if options.restart:
                asklsp.stop()
            ms, answer = asklsp.timed("refs", str(symbol))
            missing = sorted(map(str, references - places(answer)))
            missed += len(missing)
            about = {"symbol": str(symbol), "status": answer["status"]}
            whole = Sample(ms, "wrong" if missing else "right", about | {"missing": missing})
            report.add(WHOLE, column, whole)
            notes = about | {"notes": answer.get("notes")}
            report.add(COMPLETE, column, Sample(ms, verdict(answer), notes))
    total = sum(map(len, expected.values()))
    report.add(EXPECTED, column, Sample(total))
    report.add(RECALL, column, Sample(100 * (total - missed) / max(total, 1)))
