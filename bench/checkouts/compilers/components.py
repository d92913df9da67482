"""The checkers of Vue and Svelte, as the project has installed them."""

from pathlib import Path

from bench.checkouts.compilers.base import Change, Compiler, Problem
from bench.checkouts.compilers.typescript import Tsc

SVELTE_PROBLEM = r'^\d+ ERROR "(.+?)" (\d+):\d+ "(.*)"'


class VueTsc(Tsc):
    program = "vue-tsc"


class SvelteCheck(Compiler):
    def problems(self, change: Change) -> list[Problem]:
        return self.run("svelte-check --output machine --threshold error", SVELTE_PROBLEM)

    def reads(self, path: str) -> bool:
        return Path(path).parts[0] == "src"
