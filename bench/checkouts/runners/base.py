"""What every test runner can be asked."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from subprocess import CompletedProcess

from bench.checkouts.copies import shell
from bench.sandbox import TIMEOUT_SECONDS, Sandbox


@dataclass(frozen=True, order=True)
class Test:
    path: str
    # After the classes, `describe` titles or modules around it in its file, joined by dots.
    name: str
    # Where the runner tells it.
    line: int | None = field(default=None, compare=False)
    # Rust's: the modules that lead to the file, and whether it is an example in a comment.
    module: str = field(default="", compare=False)
    is_doc_test: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return f"{self.path}::{self.name}"


class Verdicts:
    """A test that is run many times, with parameters, passes if it always does."""

    def __init__(self) -> None:
        self.ran: set[Test] = set()
        self.failed: set[Test] = set()

    def add(self, test: Test, has_passed: bool) -> None:
        self.ran.add(test)
        if not has_passed:
            self.failed.add(test)

    @property
    def passed(self) -> set[Test]:
        return self.ran - self.failed


class Runner(ABC):
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        # How long a command may take. Broken code can make a test wait for ever.
        self.seconds: float = TIMEOUT_SECONDS

    @abstractmethod
    def run_all(self) -> Verdicts:
        """Runs the whole suite."""

    @abstractmethod
    def run(self, command: str) -> Verdicts:
        """Runs a shell command that calls this runner."""

    def failing(self, expected: set[Test]) -> set[Test]:
        """Which of these do not pass now, as when their file cannot even be loaded."""
        return expected - self.run_all().passed

    def shell(self, command: str) -> CompletedProcess[str]:
        return shell(self.sandbox, command, self.seconds)
