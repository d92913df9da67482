"""Fills rows with the times of questions that have each been asked before."""

from bench.errors import FAILURES, UnsupportedError, describe
from bench.process import for_at_most
from bench.report import Report, Sample
from bench.sandbox import Sandbox
from bench.suites.interfaces.operations import Operation
from bench.suites.interfaces.subjects import Subject, Subjects
from bench.suites.interfaces.ways import OverMcp, Way
from bench.symbols import Symbol

CELL_SECONDS = 1.5
REPEATS = 5
REPEAT_SECONDS = 0.1
# What is slower is asked once, and over MCP only: an interface adds but milliseconds.
SLOW_MS = 4000


def time_warm(
    report: Report, ways: list[Way], operations: list[Operation], subjects: Subjects
) -> None:
    for operation in operations:
        for way in ways:
            over_mcp = report.at(operation.row, OverMcp.column).answered
            if way.is_asklsp and over_mcp and min(over_mcp) > SLOW_MS:
                continue

            with report.cell(operation.row, way.column):
                for subject in for_at_most(CELL_SECONDS, operation.subjects(subjects)):
                    report.add(operation.row, way.column, _asked_again(way, operation, subject))


def touch(sandbox: Sandbox, function: Symbol) -> None:
    """A harmless change, so that `check` and `impact` have a diff to work on."""
    lines = sandbox.read(function.path).split("\n")
    lines[function.line - 1] = lines[function.line - 1].replace("(", "( ", 1)
    sandbox.write({function.path: "\n".join(lines)})


def _asked_again(way: Way, operation: Operation, subject: Subject) -> Sample:
    """The median of a few calls after the first."""
    try:
        first = way.ask(operation, subject)
        if first.value > SLOW_MS:
            return first
        again = [way.ask(operation, subject) for _ in for_at_most(REPEAT_SECONDS, range(REPEATS))]
    except UnsupportedError:
        raise
    except FAILURES as error:
        return Sample(0, "failed", f"{subject.symbol}: {describe(error)}")
    return sorted(again, key=lambda sample: sample.value)[len(again) // 2]
