"""C and C++, by the commands of `compile_commands.json`."""

import json
import os
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from bench.checkouts.compilers.base import Change, Compiler, Problem
from bench.errors import BenchError
from bench.rpc import Json
from bench.sandbox import Sandbox

# Nothing is linked, so warnings count: they tell of a definition that has lost its prototype,
# and of a call that has.
FLAGS = ("-fsyntax-only", "-Wmissing-declarations", "-fdiagnostics-color=never")
# Else gcc blames the macro, and not the file that uses it.
GCC_FLAGS = ("-ftrack-macro-expansion=0",)
PROBLEM = r"^(.+?):(\d+):\d+: ((?:fatal error|error|warning): .*)"
CMAKE_PROBLEM = r"^CMake Error at (.+?):(\d+) .*\n((?:.*\n){1,3})"
CMAKE_OPTION = re.compile(r"^\w+:BOOL=.*", re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    """An entry of the database, and what compiling it gave in the unchanged tree."""

    entry: Json
    files: frozenset[str]
    problems: list[Problem]


class CompileDatabase(Compiler):
    shares_lines_with_server = False

    def __init__(self, sandbox: Sandbox) -> None:
        super().__init__(sandbox)
        databases = sorted(sandbox.root.rglob("compile_commands.json"))
        if not databases:
            raise BenchError("no compile_commands.json")

        self._was_cut_short = False
        self._build = databases[0].parent
        self._entries: list[Json] = json.loads(databases[0].read_text())
        self._compiled: list[Unit] = []

    def full_run(self) -> list[Problem]:
        with ThreadPoolExecutor(os.cpu_count()) as cores:
            self._compiled = list(cores.map(self._unit, self._entries, count()))
        return [problem for unit in self._compiled for problem in unit.problems]

    def problems(self, change: Change) -> list[Problem]:
        problems = []
        for unit in self._units:
            is_affected = not unit.files.isdisjoint(change.paths)
            problems += self._compile(unit.entry, change) if is_affected else unit.problems

        if change.moved:
            problems += self._cmake_problems()
        self._was_cut_short = any(each.message.startswith("fatal") for each in problems)
        return problems

    def has_judged(self, path: str) -> bool:
        """After a missing header, the others of that file are not read."""
        return self.reads(path) and not (self._was_cut_short and ".h" in Path(path).suffix)

    def reads(self, path: str) -> bool:
        return any(path in unit.files for unit in self._units)

    @property
    def _units(self) -> list[Unit]:
        if not self._compiled:
            self.full_run()
        return self._compiled

    def _unit(self, entry: Json, number: int) -> Unit:
        rule = self.sandbox.configure(f"units/{number}.d", "")
        problems = self._compile(entry, Change(), "-MMD", "-MF", str(rule))

        files = frozenset(self._relative(entry, word) for word in rule.read_text().split())
        return Unit(entry, files, problems)

    def _compile(self, entry: Json, change: Change, *flags: str) -> list[Problem]:
        source = self._relative(entry, entry["file"])
        present_source = self.sandbox.root / change.moved.get(source, source)
        if not change.moved and not present_source.exists():
            return []

        words = entry.get("arguments") or shlex.split(entry["command"])
        others = [word for word in words if self._relative(entry, word) != source]
        others += GCC_FLAGS if "clang" not in words[0] else ()
        command = shlex.join([*others, *FLAGS, *flags, str(present_source)])
        return self.run(f"cd {shlex.quote(entry['directory'])} && {command}", PROBLEM)

    def _relative(self, entry: Json, path: str) -> str:
        return self.sandbox.relative(os.path.normpath(Path(entry["directory"]) / path))

    def _cmake_problems(self) -> list[Problem]:
        """Whether the build, with the same options, still finds every file that it lists."""
        cache = self._build / "CMakeCache.txt"
        if not cache.exists():
            return []

        options = [f"-D{option}" for option in CMAKE_OPTION.findall(cache.read_text())]
        command = ["cmake", "-S", ".", "-B", str(self.sandbox.home / "cmake"), *options]
        return self.run(shlex.join(command), CMAKE_PROBLEM)
