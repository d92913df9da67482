"""What may go wrong in a measurement without ending the run."""

import subprocess


class BenchError(Exception):
    """A program is missing, refused a request, or did not answer."""


class UnsupportedError(BenchError):
    """The tool has no such operation."""


# Lookup, type and value errors are how an answer of an unexpected shape shows.
FAILURES = (BenchError, OSError, subprocess.SubprocessError, LookupError, TypeError, ValueError)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:500]
