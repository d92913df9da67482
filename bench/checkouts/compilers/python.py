"""Python's type checker."""

from bench.checkouts.compilers.base import Change, Compiler, Problem

PROBLEM = r"^(.+?):(\d+):\d+: ((?:error|warning).*)"


class Ty(Compiler):
    def problems(self, change: Change) -> list[Problem]:
        return self.run("ty check --output-format concise .", PROBLEM)
