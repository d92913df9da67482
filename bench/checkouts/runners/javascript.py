"""vitest and jest, which write the same report."""

import json
import shlex

from bench.checkouts.runners.base import Runner, Test, Verdicts

VITEST_FLAGS = "--reporter=json --includeTaskLocation --coverage.enabled=false"
JEST_FLAGS = "--json --testLocationInResults --coverage=false"


class VitestOrJest(Runner):
    def run_all(self) -> Verdicts:
        return self.run("vitest run" if self._has_vitest() else "jest")

    def run(self, command: str) -> Verdicts:
        report = self.sandbox.configure("tests.json", '{"testResults": []}')
        flags = VITEST_FLAGS if self._has_vitest() else JEST_FLAGS
        # In CI neither writes new snapshots.
        self.shell(f"export CI=true; {command} {flags} --outputFile={shlex.quote(str(report))}")

        verdicts = Verdicts()
        for file in json.loads(report.read_text())["testResults"]:
            path = self.sandbox.relative(file["name"])
            for result in file["assertionResults"]:
                if result["status"] in ("passed", "failed"):
                    name = ".".join([*result["ancestorTitles"], result["title"]])
                    line = (result.get("location") or {}).get("line")
                    verdicts.add(Test(path, name, line), result["status"] == "passed")
        return verdicts

    def _has_vitest(self) -> bool:
        return (self.sandbox.root / "node_modules/.bin/vitest").exists()
