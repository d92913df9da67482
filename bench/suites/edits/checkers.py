"""Each language's own command-line checker."""

import re
import shlex
from dataclasses import dataclass

from bench.errors import BenchError
from bench.sandbox import Sandbox
from bench.symbols import Place

Error = tuple[Place, str]


@dataclass(frozen=True)
class Checker:
    command: str
    # Matches one error; its groups are the path, the line and the message.
    pattern: str

    def errors(self, sandbox: Sandbox) -> set[Error]:
        build = f"CARGO_TARGET_DIR={sandbox.home / 'target'}"
        done = sandbox.run("env", build, *shlex.split(self.command))
        output = f"{done.stdout}\n{done.stderr}"
        errors = {
            (Place(sandbox.relative(path).removeprefix("./"), int(line)), message)
            for path, line, message in re.findall(self.pattern, output, re.MULTILINE)
        }
        if done.returncode and not errors:
            raise BenchError(f"{self.command} failed and named no line: {output[-300:]}")
        return errors


CHECKERS = {
    "python": Checker("ty check --output-format concise", r"^(.+?):(\d+):\d+: error(.*)"),
    "typescript": Checker("tsc --noEmit --pretty false", r"^(.+?)\((\d+),\d+\): error(.*)"),
    "rust": Checker(
        "cargo check --offline --all-targets --keep-going --message-format short",
        r"^(.+?):(\d+):\d+: error(.*)",
    ),
    # Compiles as `go build` does, and the tests too. `go vet` stops at a package's first error.
    "go": Checker(
        "go list -e -export -test -gcflags=-e -f '{{with .Error}}{{println .Err}}{{end}}' ./...",
        r"^(\S+\.go):(\d+):\d+: (.*)",
    ),
}
