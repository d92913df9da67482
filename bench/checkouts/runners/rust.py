"""`cargo test`."""

import re
from pathlib import Path

from bench.checkouts.runners.base import Runner, Test, Verdicts
from bench.errors import BenchError

TARGET = re.compile(r"\s*Running (?:unittests )?(\S+\.rs) \(")
VERDICT = re.compile(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED)")
DOC_TEST = re.compile(r"(\S+) - (.*\(line \d+\))")


class CargoTest(Runner):
    """For a single package: cargo prints a target's path from its package, not its workspace."""

    def run_all(self) -> Verdicts:
        return self.run("cargo test --no-fail-fast")

    def run(self, command: str) -> Verdicts:
        output = self.shell(f"export CARGO_NET_OFFLINE=true; {command}").stdout
        if "error: could not compile" in output:
            raise BenchError(f"the tests do not compile: {output[-300:]}")

        verdicts = Verdicts()
        target = ""
        for line in output.splitlines():
            if started := TARGET.match(line):
                target = started[1]
            elif verdict := VERDICT.match(line):
                verdicts.add(self._test(target, verdict[1]), verdict[2] == "ok")
        return verdicts

    def failing(self, expected: set[Test]) -> set[Test]:
        """A panic in a destructor aborts the process, which says nothing of the tests left."""
        return expected & self.run_all().failed

    def _test(self, target: str, full_name: str) -> Test:
        """Follows the modules of a name from the target's root, as far as they are files."""
        if doc_test := DOC_TEST.match(full_name):
            return Test(doc_test[1], doc_test[2], is_doc_test=True)

        names = full_name.split("::")
        for depth in range(len(names) - 1, 0, -1):
            module = Path(target).parent.joinpath(*names[:depth])
            for path in (f"{module}.rs", f"{module}/mod.rs"):
                if (self.sandbox.root / path).exists():
                    return Test(path, ".".join(names[depth:]), module=".".join(names[:depth]))
        return Test(target, ".".join(names))
