"""`go test`."""

import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from bench.checkouts.runners.base import Runner, Test, Verdicts
from bench.errors import BenchError

TEST_FUNCTION = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\(", re.MULTILINE)
# More than there are cores, since the slow tests are mostly those that sleep.
AT_ONCE = 8


class GoTest(Runner):
    # Those that failed in the first run, which is of the sound code.
    _always_failing: set[Test] | None = None

    def run_all(self) -> Verdicts:
        """Each test gets its own process, since a panic ends every test in one."""
        verdicts = Verdicts()
        binary = self.sandbox.home / "package.test"

        for package, tests in self._tests.items():
            built = self.shell(
                shlex.join(["go", "test", "-c", "-vet=off", "-o", str(binary), package])
            )
            if built.returncode:
                raise BenchError(f"{package} does not compile: {built.stdout[:300]}")

            with ThreadPoolExecutor(AT_ONCE) as pool:
                runs = {test: pool.submit(self._run_alone, binary, test) for test in tests.values()}
            for test, run in runs.items():
                has_passed = run.result()
                if has_passed is not None:
                    verdicts.add(test, has_passed)

        if self._always_failing is None:
            self._always_failing = verdicts.failed
        return verdicts

    def run(self, command: str) -> Verdicts:
        # One of those may panic, and so hide the tests after it.
        skipped = "|".join(test.name for test in self._always_failing or [])
        flags = shlex.quote(f"-json -vet=off -skip=^({skipped})$")
        output = self.shell(f'export GOFLAGS="$GOFLAGS "{flags}; {command}').stdout
        events = [json.loads(line) for line in output.splitlines() if line.startswith("{")]

        verdicts = Verdicts()
        for event in events:
            test = self._tests.get(event.get("Package"), {}).get(event.get("Test"))
            if test and event["Action"] in ("pass", "fail"):
                verdicts.add(test, event["Action"] == "pass")
        return verdicts

    def _run_alone(self, binary: Path, test: Test) -> bool | None:
        """None if it did not run, as with one that skips itself, or an example with no output."""
        folder = shlex.quote(str(Path(test.path).parent))
        timeout = f"-test.timeout={self.seconds / 2:.0f}s"
        command = shlex.join([str(binary), "-test.v", timeout, f"-test.run=^{test.name}$"])
        done = self.shell(f"cd {folder} && {command}")

        if done.returncode:
            return False
        return True if f"--- PASS: {test.name} " in done.stdout else None

    @cached_property
    def _tests(self) -> dict[str, dict[str, Test]]:
        """By package and by name."""
        fields = "ImportPath,Dir,TestGoFiles,XTestGoFiles"
        stream = self.sandbox.run("go", "list", f"-json={fields}", "./...").stdout
        packages = json.loads("[" + stream.replace("}\n{", "},{") + "]")

        tests: dict[str, dict[str, Test]] = {}
        for package in packages:
            for file in package.get("TestGoFiles", []) + package.get("XTestGoFiles", []):
                path = self.sandbox.relative(f"{package['Dir']}/{file}")
                for name in TEST_FUNCTION.findall(self.sandbox.read(path)):
                    tests.setdefault(package["ImportPath"], {})[name] = Test(path, name)
        return tests
