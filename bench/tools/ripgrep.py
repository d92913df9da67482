"""ripgrep, as an agent would use it: whole words in the language's files."""

import re

from bench.errors import BenchError
from bench.symbols import Place, Symbol
from bench.tools.base import Reply, Tool


class Ripgrep(Tool):
    def references(self, symbol: Symbol) -> Reply:
        return self.find(symbol.name)

    def find(self, name: str) -> Reply:
        globs = [f"--glob=*{suffix}" for suffix in self.language.extensions]
        done = self.sandbox.run("rg", "--no-config", "-nwF", *globs, name, ".")
        if done.returncode > 1:
            raise BenchError(done.stderr)
        matches = re.finditer(r"^\./(.+?):(\d+):", done.stdout, re.MULTILINE)
        return Reply(done.stdout, lambda: {Place(match[1], int(match[2])) for match in matches})
