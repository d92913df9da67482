"""TypeScript's compiler, on each project of a checkout."""

import os
import re
import shlex
from functools import cached_property
from pathlib import Path

from bench.checkouts.compilers.base import Change, Compiler, Problem
from bench.checkouts.copies import shell

PROBLEM = r"^(.+?)\((\d+),\d+\): error (.*)"
SYNTAX_ERROR = re.compile(r"TS(1005|1109|1128)\b")
REFERENCE = re.compile(r'"path":\s*"([^"]+\.json)"')


class Tsc(Compiler):
    program = "tsc"
    _has_syntax_errors = False

    def problems(self, change: Change) -> list[Problem]:
        problems = [each for command in self._commands for each in self.run(command, PROBLEM)]
        self._has_syntax_errors = any(SYNTAX_ERROR.match(each.message) for each in problems)
        return problems

    def has_judged(self, path: str) -> bool:
        """After a syntax error, it checks no types."""
        return self.reads(path) and not self._has_syntax_errors

    def reads(self, path: str) -> bool:
        return path in self._files

    @cached_property
    def _commands(self) -> list[str]:
        """One for each `tsconfig.json`, and for each project that those refer to."""
        configs = {path for path in self.sandbox.tracked() if Path(path).name == "tsconfig.json"}
        for config in list(configs):
            for reference in REFERENCE.findall(self.sandbox.read(config)):
                configs.add(os.path.normpath(Path(config).parent / reference))

        flags = "--noEmit --pretty false --composite false --incremental false"
        return [f"{self.program} {flags} -p {shlex.quote(config)}" for config in sorted(configs)]

    @cached_property
    def _files(self) -> set[str]:
        lists = [shell(self.sandbox, f"{command} --listFilesOnly") for command in self._commands]
        return {self.sandbox.relative(line) for done in lists for line in done.stdout.splitlines()}
