"""Counts the outcome of a draw, and prints those that need a look."""

import sys

from bench.report import Report, Row, Sample
from bench.rpc import Json

PLACES_SHOWN = 4
LONGEST_LINE = 700


def record(report: Report, row: Row, column: str, draw: object, reason: str = "") -> None:
    """An outcome with a reason is printed too, as one line."""
    report.add(row, column, Sample(1, detail={"draw": str(draw), "reason": reason}))
    if reason:
        line = " ".join(f"{column}: {draw}: {row.title}: {reason}".split())
        print(line[:LONGEST_LINE], file=sys.stderr, flush=True)


def why_not_complete(answer: Json) -> str:
    """The first gap or note, and the first places in doubt."""
    gaps = [f"[{gap['kind']}] {gap['message']}" for gap in answer.get("gaps", [])]
    reasons = gaps or answer.get("notes") or [answer["status"]]

    places = [f"{item['path']}:{item['line']}" for item in answer.get("unresolved", [])]
    return " ".join([reasons[0], *places[:PLACES_SHOWN]])
