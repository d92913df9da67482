"""asklsp, the bare servers, ripgrep and the peers, on the same questions."""

from bench.chart import ratio_chart
from bench.corpora import DJANGO, Corpus, chosen
from bench.options import Options
from bench.report import Report
from bench.suites.peers import rows
from bench.suites.peers.trial import Trial
from bench.suites.peers.work import draw
from bench.symbols import Symbols
from bench.tools import agent_lsp, mcpls, mcpls_build, serena
from bench.tools.asklsp_mcp import AsklspMcp
from bench.tools.bare import Bare
from bench.tools.base import Tool
from bench.tools.ripgrep import Ripgrep

SAMPLES = 7
TOOLS: dict[str, type[Tool]] = {
    "asklsp": AsklspMcp,
    "bare": Bare,
    "ripgrep": Ripgrep,
    "serena": serena.Serena,
    "mcpls": mcpls.Mcpls,
    "agent-lsp": agent_lsp.AgentLsp,
}
PEERS = {
    "serena": f"Serena {serena.VERSION}",
    "mcpls": f"mcpls {mcpls_build.VERSION}",
    "agent-lsp": f"agent-lsp {agent_lsp.VERSION}",
}


def run(options: Options) -> None:
    for corpus, server in chosen(options, [DJANGO]):
        _compare(corpus, server, options)


def _compare(corpus: Corpus, server: str, options: Options) -> None:
    servers = [server] if options.server else corpus.language.servers
    columns = {
        f"{tool}, {server}" if tool in ("asklsp", "bare") else PEERS.get(tool, tool): (tool, server)
        for tool in options.tools or TOOLS
        for server in (servers if tool in ("asklsp", "bare") else servers[:1])
    }
    work = draw(Symbols(corpus, options.seed), servers, options.samples or SAMPLES)
    caption = (
        f"{corpus}, seed {options.seed}; the peers use {servers[0]}. "
        "Medians of the right answers; the others are counted."
    )
    with Report(f"peers-{corpus.name}", caption, options) as report:
        report.rows = {row: {} for row in rows.ALL}
        for column, (tool, server) in columns.items():
            with report.guard(rows.COLD, column), corpus.sandbox() as sandbox:
                Trial(report, column, work, sandbox).run(TOOLS[tool], server)
    if options.chart:
        ours = [column for column, (tool, _) in columns.items() if tool == "asklsp"]
        title = f"{corpus}: the best peer's figure divided by asklsp's. Above 1x, asklsp leads."
        options.chart.parent.mkdir(parents=True, exist_ok=True)
        options.chart.write_text(ratio_chart(title, ours, _ratios(report, ours)))


def _ratios(report: Report, ours: list[str]) -> dict[str, dict[str, float]]:
    """Only cells whose answers were mostly right take part, on either side."""
    ratios = {}
    for row, cells in report.rows.items():
        medians = {column: cell.median for column, cell in cells.items() if cell.mostly_right}
        peers = [medians[column] for column in PEERS.values() if column in medians]
        if peers and row.unit in ("ms", "bytes", "MB"):
            label = row.title.replace("`", "")
            ratios[label] = {c: min(peers) / medians[c] for c in ours if medians.get(c)}
    return ratios
