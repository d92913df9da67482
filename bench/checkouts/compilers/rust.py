"""`cargo check`, and the doc tests that it does not compile."""

import hashlib
import re
import shlex
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from bench.cache import cached
from bench.checkouts.compilers.base import Change, Compiler, Problem
from bench.checkouts.copies import shell

CHECK = "cargo check --offline --workspace --all-targets --keep-going --message-format short"
# Warnings count: a constant that is left behind in a pattern becomes an unused binding.
PROBLEM = r"^(.+?):(\d+):\d+: ((?:error|warning).*)"
DOC_TEST_ERROR = re.compile(r"^(error.*)\n *--> (.+?):(\d+):\d+", re.MULTILINE)
FAILED_LIBRARY = re.compile(r"could not compile `(.+?)` \(lib\)")
FENCE = re.compile(r"\s*//[/!]\s*```")
MOST_DOC_TESTS = 20


class CargoCheck(Compiler):
    def problems(self, change: Change) -> list[Problem]:
        # Cargo shows a problem once for the library and its tests, or twice, as timing has it.
        problems = list(dict.fromkeys(self.run(f"{CHECK} {self._features}", PROBLEM)))
        has_errors = any(problem.message.startswith("error") for problem in problems)
        if change.old_name and not has_errors:
            problems += self._doc_test_problems(change.old_name)
        return problems

    def build_problems(self, change: Change) -> list[Problem]:
        commands = dict.fromkeys([CHECK, f"{CHECK} {self._features}".strip()])
        return [problem for command in commands for problem in self.run(command, PROBLEM)]

    def prepare(self) -> None:
        """Dependencies are built once for each lock file, and kept for later runs."""
        target = self.sandbox.home / "target"

        def build(folder: Path) -> None:
            target.symlink_to(folder)
            self.full_run()
            target.unlink()

        shell(self.sandbox, "test -f Cargo.lock || cargo generate-lockfile --offline")
        digest = hashlib.sha256(self.sandbox.read("Cargo.lock").encode()).hexdigest()
        target.symlink_to(cached(f"cargo-targets/{digest[:16]}", build))

    def full_run(self) -> list[Problem]:
        for path in self.sandbox.tracked():
            if path.endswith(".rs"):
                (self.sandbox.root / path).touch()
        return self.run(f"CARGO_INCREMENTAL=0 {CHECK}", PROBLEM)

    def has_judged(self, path: str) -> bool:
        """Cargo does not reach what rests on a library that fails."""
        failed = FAILED_LIBRARY.findall(self.last_output)
        if not failed:
            return self.reads(path)
        return any(path in self._files_of(name.replace("-", "_")) for name in failed)

    def reads(self, path: str) -> bool:
        return path in self._files

    @cached_property
    def _features(self) -> str:
        """All of them, unless one needs another toolchain."""
        fails = shell(self.sandbox, "cargo check --offline --workspace --all-features").returncode
        return "" if fails else "--all-features"

    @cached_property
    def _files(self) -> set[str]:
        return self._files_of("*")

    def _files_of(self, crate: str) -> set[str]:
        dependency_lists = (self.sandbox.home / "target/debug/deps").glob(f"{crate}-*.d")
        return {word for file in dependency_lists for word in file.read_text().split()}

    def _doc_test_problems(self, old_name: str) -> list[Problem]:
        """Each doc test is a program to link, so only those that still have the name are built."""
        lines = list(self._doc_tests_with(old_name))[:MOST_DOC_TESTS]
        if not lines:
            return []

        # A doc test's name ends in `(line 12)`, and rustdoc splits a filter at its spaces.
        filters = shlex.join(f"{line})" for line in lines)
        command = f"cargo test --offline --workspace {self._features} --doc -- {filters}"
        output = shell(self.sandbox, command).stdout
        return [
            Problem(path, int(line), f"doc test: {message}")
            for message, path, line in DOC_TEST_ERROR.findall(output)
            if old_name in message
        ]

    def _doc_tests_with(self, name: str) -> Iterator[int]:
        """The first line of each."""
        word = re.compile(rf"\b{re.escape(name)}\b")
        for path in self.sandbox.tracked():
            if not path.endswith(".rs"):
                continue
            lines = self.sandbox.read(path).split("\n")
            fences = [index for index, line in enumerate(lines) if FENCE.match(line)]
            for start, end in zip(fences[::2], fences[1::2], strict=False):
                if word.search("\n".join(lines[start:end])):
                    yield start + 1
