"""One table of all the corpora: what each goal is about, as a ratio within a corpus's run."""

import statistics
from collections.abc import Callable
from functools import partial

from bench.report import Cell, Report, Row, markdown_table, quantity
from bench.suites.interfaces.bare_way import BareServer
from bench.suites.interfaces.operations import DEF, HOVER, MAP, REFS, SUBTYPES
from bench.suites.interfaces.ways import Cli, OverMcp
from bench.suites.large import rows
from bench.suites.large.rivals import CodeGraphMcp

CAPTION = (
    "The goals. A ratio is of medians, with the count of answers that were not complete and right. "
    "One that timed out would have been higher."
)
NOT_MEASURED = "-"


def table(reports: dict[str, Report]) -> str:
    lines = [["", "Goal", *reports]]
    for title, goal, figure in GOALS:
        lines.append([title, goal, *map(figure, reports.values())])
    return f"{CAPTION}\n\n{markdown_table(lines)}\n"


def _compared(ours: Cell, theirs: Cell, show: Callable[[float, float], str]) -> str:
    if not ours.samples or not theirs.answered:
        return NOT_MEASURED

    faults = f"({ours.faults} of {len(ours.samples)})" if ours.faults else ""
    if not ours.answered:
        return faults
    figure = show(statistics.median(ours.answered), statistics.median(theirs.answered))
    return f"{figure} {faults}".strip()


def _ratio(ours: float, theirs: float) -> str:
    return quantity(ours / theirs, "x")


def _excess(ours: float, theirs: float) -> str:
    return f"{'+' if ours >= theirs else '-'}{quantity(abs(ours - theirs), 'ms')}"


def _over_compiler(row: Row, report: Report) -> str:
    return _compared(report.at(row, Cli.column), report.at(rows.FULL_RUN, rows.COMPILER), _ratio)


def _worst_edit(report: Report) -> str:
    edits = Cell([each for row in rows.EDITS for each in report.at(row, Cli.column).samples])
    full_run = report.at(rows.FULL_RUN, rows.COMPILER)
    return _compared(edits, full_run, lambda _, theirs: _ratio(max(edits.answered), theirs))


def _new_daemon(bare_row: Row, report: Report) -> str:
    ours = report.at(rows.RESTARTED, Cli.column)
    return _compared(ours, report.at(bare_row, BareServer.column), _ratio)


def _over_bare(row: Row, report: Report) -> str:
    return _compared(
        report.at(row, OverMcp.column),
        report.at(row, BareServer.column),
        lambda ours, theirs: f"{_ratio(ours, theirs)}, {_excess(ours, theirs)}",
    )


def _second_client(report: Report) -> str:
    first_answer = report.at(rows.SECOND_CLIENT, OverMcp.column)
    return _compared(first_answer, report.at(DEF.row, OverMcp.column), _excess)


def _as_measured(row: Row, column: str, report: Report) -> str:
    return report.at(row, column).render(row, times_every_answer=True)


def _memory(column: str, report: Report) -> str:
    private, resident = rows.MEMORY.private, rows.MEMORY.resident
    if not report.at(private, column).samples:
        return NOT_MEASURED
    return f"{_as_measured(private, column, report)} ({_as_measured(resident, column, report)})"


NEAR_BARE = "1.25x or +0.5 ms"
GOALS: list[tuple[str, str, Callable[[Report], str]]] = [
    ("The compiler's full run", "", partial(_as_measured, rows.FULL_RUN, rows.COMPILER)),
    ("Cold `refs` of a common member / that", "1x", partial(_over_compiler, rows.COLD_REFS)),
    ("Cold `impact` of a change to it / that", "1x", partial(_over_compiler, rows.COLD_IMPACT)),
    ("`check`, an edit in a body / that", "0.1x", partial(_over_compiler, rows.BODY_EDIT)),
    ("`check`, the median edit / that", "0.5x", partial(_over_compiler, rows.ANY_EDIT)),
    ("`check`, the worst edit / that", "1.25x", _worst_edit),
    ("A new daemon / the bare server, cold", "1.25x", partial(_new_daemon, rows.COLD_RARE)),
    ("A new daemon / the bare server, with its caches", "", partial(_new_daemon, rows.RESTARTED)),
    ("`def` over MCP / the bare server", NEAR_BARE, partial(_over_bare, DEF.row)),
    ("A first `def` / the bare server", NEAR_BARE, partial(_over_bare, rows.FIRST_DEFINITION)),
    ("`refs` over MCP / the bare server", NEAR_BARE, partial(_over_bare, REFS.row)),
    ("`hover` over MCP / the bare server", NEAR_BARE, partial(_over_bare, HOVER.row)),
    ("A second client's first answer, beyond a warm one", "+5 ms", _second_client),
    ("`subtypes` over MCP", "", partial(_as_measured, SUBTYPES.row, OverMcp.column)),
    ("`find` with no name, over MCP", "", partial(_as_measured, MAP.row, OverMcp.column)),
    ("Own memory: private (resident)", "", partial(_memory, OverMcp.column)),
    ("CodeGraph's", "", partial(_memory, CodeGraphMcp.column)),
]
