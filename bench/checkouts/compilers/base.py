"""What every compiler can be asked."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from bench.checkouts.copies import shell
from bench.sandbox import Sandbox

FULL_RUN_SECONDS = 1200


@dataclass(frozen=True)
class Problem:
    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"

    @property
    def is_error(self) -> bool:
        return not self.message.startswith("warning")


@dataclass(frozen=True)
class Change:
    """How the tree differs from its commit."""

    paths: frozenset[str] = frozenset()
    # From each old path to the new one.
    moved: dict[str, str] = field(default_factory=dict)
    # The name that was changed, of a symbol or of a module.
    old_name: str | None = None


class Compiler(ABC):
    # False if the server is built on another compiler, which blames other lines of a file.
    shares_lines_with_server = True

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.last_output = ""

    @abstractmethod
    def problems(self, change: Change) -> list[Problem]:
        """Those of the whole project. The first call is for the unchanged tree."""

    def build_problems(self, change: Change) -> list[Problem]:
        """Those of the build itself, in each of its configurations."""
        return self.problems(change)

    def prepare(self) -> None:
        """Does what `full_run` needs and is not to be timed with, such as building dependencies."""
        return

    def full_run(self) -> list[Problem]:
        """Checks all of the project's own code on every core, with nothing kept from before."""
        return self.build_problems(Change())

    def has_judged(self, path: str) -> bool:
        """Whether the build reaches the file in the present tree."""
        return self.reads(path)

    def reads(self, path: str) -> bool:
        """Whether the file is part of the build, as the first call of `problems` found it."""
        return True

    def run(self, command: str, pattern: str) -> list[Problem]:
        """The groups of `pattern` are a problem's path, line and message."""
        done = shell(self.sandbox, command, FULL_RUN_SECONDS)
        self.last_output = done.stdout
        problems = [
            Problem(self.sandbox.relative(path).removeprefix("./"), int(line), message)
            for path, line, message in re.findall(pattern, done.stdout, re.MULTILINE)
        ]

        # A failure that names no line, such as a broken manifest, must not pass for success.
        if done.returncode and not problems:
            return [Problem("", 0, " ".join(done.stdout.split())[:300])]
        return problems
