"""How soon `explore` answers, beside CodeGraph and one run of ripgrep."""

import random
from functools import partial

from bench.asklsp import Asklsp
from bench.corpora import DJANGO, chosen
from bench.memory import MemoryRows, memory_of
from bench.options import BINARY, Options
from bench.process import timed, wait_until_idle
from bench.report import Report, Row, Sample
from bench.sandbox import Sandbox
from bench.suites.explore.bm25 import PART
from bench.suites.explore.commits import is_product
from bench.tools import codegraph

SAMPLES = 15
WORDS = 5
FIRST = Row("The first answer, with any indexing")
WARM = Row("A later answer")
OVER_MCP = Row("A later answer, over MCP")
MEMORY = MemoryRows("Memory of the daemon")


def run(options: Options) -> None:
    corpus, _ = chosen(options, [DJANGO])[0]
    with Report("explore-speed", f"{corpus}.", options) as report, corpus.sandbox() as sandbox:
        questions = _questions(sandbox, options)
        with report.cell(WARM, "asklsp"):
            _of_asklsp(report, sandbox, questions)

        for question in questions:
            pattern = "|".join(question.split())
            ms, _ = timed(partial(sandbox.run, "rg", "-il", pattern, "."))
            report.add(WARM, "ripgrep", Sample(ms))

        if options.with_peer:
            with report.cell(WARM, codegraph.NAME):
                _of_codegraph(report, sandbox, questions)


def _questions(sandbox: Sandbox, options: Options) -> list[str]:
    """Each is a few words of one source file."""
    rng = random.Random(options.seed)
    paths = [path for path in sandbox.tracked() if is_product(path)]
    questions: list[str] = []
    while len(questions) < (options.samples or SAMPLES):
        parts = PART.findall(sandbox.read(rng.choice(paths)))
        words = sorted({part.lower() for part in parts if len(part) > 3})
        if len(words) >= WORDS:
            questions.append(" ".join(rng.sample(words, WORDS)))
    return questions


def _of_asklsp(report: Report, sandbox: Sandbox, questions: list[str]) -> None:
    def ask(question: str) -> Sample:
        ms, done = timed(lambda: sandbox.run(BINARY, "explore", question))
        return Sample(ms, "failed" if done.returncode else "right")

    with Asklsp(sandbox, "ty") as asklsp:
        for question in questions[:3]:
            asklsp.stop()
            report.add(FIRST, "asklsp", ask(question))

        wait_until_idle()
        for question in questions[3:]:
            report.add(WARM, "asklsp", ask(question))
        MEMORY.add(report, "asklsp", memory_of([asklsp.daemon_pid()]))

        mcp = asklsp.mcp()
        wait_until_idle()
        for question in questions[3:]:
            ms, _ = timed(partial(mcp.call, "lsp", operation="explore", query=question))
            report.add(OVER_MCP, "asklsp", Sample(ms))


def _of_codegraph(report: Report, sandbox: Sandbox, questions: list[str]) -> None:
    peer = codegraph.CodeGraph(sandbox)
    indexing, _ = timed(peer.index)
    first, *later = (timed(partial(peer.explore, question))[0] for question in questions[:6])

    report.add(FIRST, codegraph.NAME, Sample(indexing + first))
    for ms in later:
        report.add(WARM, codegraph.NAME, Sample(ms))
