"""pytest."""

import re

from bench.checkouts.runners.base import Runner, Test, Verdicts

FLAGS = "-rpfE --tb=no --continue-on-collection-errors -p no:cacheprovider"
VERDICT = re.compile(r"^(PASSED|FAILED|ERROR) (\S+?)::([\w:]+)", re.MULTILINE)


class Pytest(Runner):
    def run_all(self) -> Verdicts:
        return self.run("pytest")

    def run(self, command: str) -> Verdicts:
        output = self.shell(f"export PYTEST_ADDOPTS='{FLAGS}'; {command}").stdout

        verdicts = Verdicts()
        for verdict, path, name in VERDICT.findall(output):
            verdicts.add(Test(path, name.replace("::", ".")), verdict == "PASSED")
        return verdicts
