"""Go's compiler and `go vet`."""

import re
import time
from functools import cached_property

from bench.checkouts.compilers.base import FULL_RUN_SECONDS, Change, Compiler, Problem
from bench.checkouts.copies import shell

# Compiles as `go build` does, and the tests too. `go vet` stops at a package's first error.
COMPILE = "go list -e -export -test -gcflags=-e -f '{{with .Error}}{{println .Err}}{{end}}' ./..."
COMPILED = (
    "go list -e -export -test -f '{{if or .Export .Error}}"
    "{{range .GoFiles}}{{$.Dir}}/{{println .}}{{end}}{{end}}' ./..."
)
COMPILE_DEPENDENCIES = (
    "go list -e -deps -test -f '{{if not (or .ForTest (and .Module .Module.Main))}}"
    "{{.ImportPath}}{{end}}' ./... | xargs go list -e -export"
)
PROBLEM = r"^(?:vet: )?(\S+\.go):(\d+):\d+: (.*)"
FOR_WINDOWS = re.compile(r"^//go:build .*\bwindows\b", re.MULTILINE)


class GoCompiler(Compiler):
    shares_lines_with_server = False

    def problems(self, change: Change) -> list[Problem]:
        return self.build_problems(change) + self.run("go vet ./...", PROBLEM)

    def build_problems(self, change: Change) -> list[Problem]:
        problems = self.run(COMPILE, PROBLEM)
        if self._has_windows_files:
            problems += self.run(f"GOOS=windows {COMPILE}", PROBLEM)
        return problems

    def prepare(self) -> None:
        shell(self.sandbox, COMPILE_DEPENDENCIES, seconds=FULL_RUN_SECONDS)

    def full_run(self) -> list[Problem]:
        # A flag that has no effect, but is new to the cache. It is not given to dependencies.
        flags = f"-gcflags='-e -D /{time.time_ns()}'"
        return self.run(COMPILE.replace("-gcflags=-e", flags), PROBLEM)

    def has_judged(self, path: str) -> bool:
        """A package that imports a broken one is not compiled."""
        return str(self.sandbox.root / path) in shell(self.sandbox, COMPILED).stdout.splitlines()

    def reads(self, path: str) -> bool:
        """`./...` leaves out some folders by their names, and other modules."""
        if re.search(r"(^|/)([_.]|testdata/|vendor/)", path):
            return False
        return not path.startswith(self._other_modules)

    @cached_property
    def _other_modules(self) -> tuple[str, ...]:
        manifests = [path for path in self.sandbox.tracked() if path.endswith("/go.mod")]
        return tuple(path.removesuffix("go.mod") for path in manifests)

    @cached_property
    def _has_windows_files(self) -> bool:
        return any(
            path.endswith("_windows.go") or FOR_WINDOWS.search(self.sandbox.read(path))
            for path in self.sandbox.tracked()
            if path.endswith(".go")
        )
