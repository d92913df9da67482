"""asklsp's symbols against the server's own, and whether each name leads back to its symbol."""

import random
from dataclasses import replace
from pathlib import Path

from bench.asklsp import Asklsp, places
from bench.checkouts.copies import copy_of
from bench.corpora import QUICK, chosen
from bench.errors import BenchError
from bench.lsp import Lsp
from bench.options import Options
from bench.report import Report, Row, Sample, Verdict
from bench.rpc import Json
from bench.sandbox import Sandbox
from bench.servers import SERVERS, Server
from bench.suites.declarations.outlines import Declaration, counterpart, flatten, listed_by
from bench.symbols import Place

SAMPLES = 100
FILES = Row("Files", "")
NAMED = Row("The server's", "")
LEFT_OUT = Row("Left out", "")
KNOWN = Row("Known", "%")
ASKED = Row("Files that needed the server", "")
OUR_NAME = Row("`def` by our name", "right")
THEIR_NAME = Row("`def` by the server's", "right")


def run(options: Options) -> None:
    caption = f"Functions, methods and types; names drawn with seed {options.seed}."
    with Report("declarations", caption, options) as report:
        rows = (FILES, NAMED, LEFT_OUT, KNOWN, ASKED, OUR_NAME, THEIR_NAME)
        report.rows = {row: {} for row in rows}
        report.is_transposed = True

        if options.checkouts:
            if not options.server:
                raise BenchError("--checkout needs --server")
            for path in options.checkouts:
                column = f"{path.name}, {options.server}"
                with report.cell(KNOWN, column), copy_of(path) as sandbox:
                    _measure(report, column, sandbox, options.server, options)
            return

        for corpus, server in chosen(options, QUICK):
            column = f"{corpus}, {server}"
            with report.cell(KNOWN, column), corpus.sandbox() as sandbox:
                _measure(report, column, sandbox, server, options)


def _measure(report: Report, column: str, sandbox: Sandbox, server: str, options: Options) -> None:
    tracked = sandbox.tracked()
    sources = [path for path in tracked if Path(path).suffix in SERVERS[server].languages]
    sources = [path for path in sources if not (sandbox.root / path).is_symlink()]
    report.add(FILES, column, Sample(len(sources)))

    lsp = Lsp(sandbox, _without_index(SERVERS[server]))
    theirs = {path: listed_by(lsp, path) for path in sources}
    left_out = [each for listed in theirs.values() for each in listed if not each.counts]
    named = {path: [each for each in listed if each.counts] for path, listed in theirs.items()}
    total = sum(map(len, named.values()))
    if not total:
        raise BenchError(f"{server} lists no symbols")
    report.add(NAMED, column, Sample(total))
    report.add(LEFT_OUT, column, Sample(len(left_out), detail=list(map(str, left_out))))

    with Asklsp(sandbox, server) as asklsp:
        known = _compare_outlines(report, column, asklsp, named)

        count = min(options.samples or SAMPLES, len(known))
        for declaration, item in random.Random(options.seed).sample(known, count):
            own_places = _places_of(lsp, declaration, named[declaration.path])
            our_name = ".".join(filter(None, [item.get("container"), item["name"]]))
            report.add(OUR_NAME, column, _resolve(asklsp, our_name, own_places))
            report.add(THEIR_NAME, column, _resolve(asklsp, declaration.name, own_places))


def _without_index(server: Server) -> Server:
    """Every file is opened, so clangd need not build an index, nor have a database to do it."""
    if server.ready != "progress":
        return server
    return replace(server, args=(*server.args, "--background-index=false"), ready="blocks")


def _compare_outlines(
    report: Report, column: str, asklsp: Asklsp, theirs: dict[str, list[Declaration]]
) -> list[tuple[Declaration, Json]]:
    """The server's declarations that asklsp lists too, each with asklsp's item."""
    known = []
    missed = []
    asked = []
    for path, declarations in theirs.items():
        answer = asklsp.ask("outline", f"./{path}")
        if answer["source"] != "syntax":
            asked.append(path)

        items = list(flatten(answer["results"]))
        for declaration in declarations:
            if item := counterpart(declaration, items):
                known.append((declaration, item))
            else:
                missed.append(str(declaration))

    share = 100 * len(known) / (len(known) + len(missed))
    report.add(KNOWN, column, Sample(share, detail=missed))
    report.add(ASKED, column, Sample(len(asked), detail=asked))
    return known


def _places_of(lsp: Lsp, declaration: Declaration, in_file: list[Declaration]) -> set[Place]:
    """A prototype or an overload is one with its definition, and a typedef with its struct."""
    found = lsp.places(lsp.at("definition", declaration.symbol))
    if declaration.is_type and lsp.server.program == "clangd":
        found |= lsp.places(lsp.at("typeDefinition", declaration.symbol))
    lsp.close(declaration.path)

    if declaration.path.endswith(".py") and _is_overload(lsp.sandbox, declaration):
        namesakes = [other for other in in_file if other.name == declaration.name]
        found |= {other.symbol.place for other in namesakes}
    return found | {declaration.symbol.place}


def _is_overload(sandbox: Sandbox, declaration: Declaration) -> bool:
    lines = sandbox.read(declaration.path).split("\n")
    return lines[declaration.symbol.line - 2].endswith("overload")


def _resolve(asklsp: Asklsp, name: str, own_places: set[Place]) -> Sample:
    """An ambiguous answer is right if its list holds the symbol."""
    ms, answer = asklsp.timed("def", name)
    found = places(answer)

    verdict: Verdict = "right"
    if not found & own_places:
        verdict = "wrong" if found else "failed"

    detail = {
        "name": name,
        "status": answer["status"],
        "wanted": sorted(map(str, own_places)),
        "found": sorted(map(str, found))[:10],
        "notes": answer["notes"],
    }
    return Sample(ms, verdict, detail)
