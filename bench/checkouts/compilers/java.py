"""Java's compiler, on all modules at once, with the libraries that Maven names."""

import os
import re
import shlex
from functools import cached_property
from pathlib import Path

from bench.checkouts.compilers.base import Change, Compiler, Problem
from bench.checkouts.copies import shell
from bench.checkouts.eclipse import write_eclipse_project
from bench.errors import BenchError

PROBLEM = r"^(.+?\.java):(\d+): error: (.*)"
SYNTAX_ERROR = re.compile(r"expected|illegal start|reached end of file")
SOURCE = re.compile(r"(.*/)?src/(main|test)/java/.*(?<!module-info)\.java")
# conda's JDK ignores the system's certificates.
CERTIFICATES = Path("/etc/ssl/certs/java/cacerts")
TRUST_STORE = f"-Djavax.net.ssl.trustStore={CERTIFICATES}" if CERTIFICATES.exists() else ""
MAVEN = f"mvn --batch-mode --quiet {TRUST_STORE}"
LIST_LIBRARIES = (
    f"{MAVEN} -Denforcer.skip -Dmaven.main.skip test-compile "
    "-Dmaven.compiler.proc=only -Dmaven.compiler.failOnError=false "
    "dependency:build-classpath -Dmdep.outputFile=target/libraries"
)
# By default it stops after 100 errors, and after the first stage that has any.
GO_ON = ("-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW")


class Javac(Compiler):
    """Maven itself would stop at the first module that fails."""

    shares_lines_with_server = False
    _has_syntax_errors = False

    def problems(self, change: Change) -> list[Problem]:
        libraries, generated = self._from_maven
        files = [path for path in self.sandbox.tracked() if self.reads(path)]
        files = [path for path in files if (self.sandbox.root / path).exists()] + generated
        listing = self.sandbox.configure("sources", "\n".join(f'"{path}"' for path in files))

        options = ["-proc:none", "-cp", libraries, "-d", str(self.sandbox.home / "classes")]
        problems = self.run(shlex.join(["javac", *GO_ON, *options, f"@{listing}"]), PROBLEM)
        self._has_syntax_errors = any(SYNTAX_ERROR.search(each.message) for each in problems)
        return problems

    def prepare(self) -> None:
        libraries, _ = self._from_maven

        # The bare server needs them too.
        if not (self.sandbox.root / ".classpath").exists():
            jars = [jar for jar in libraries.split(os.pathsep) if jar]
            write_eclipse_project(self.sandbox.root, jars)
            self.sandbox.git("add", "--force", ".classpath", ".project")
            self.sandbox.commit()

    def has_judged(self, path: str) -> bool:
        return self.reads(path) and not self._has_syntax_errors

    def reads(self, path: str) -> bool:
        return bool(SOURCE.fullmatch(path))

    @cached_property
    def _from_maven(self) -> tuple[str, list[str]]:
        """The class path, and copies of the sources that the build generates."""
        done = shell(self.sandbox, LIST_LIBRARIES)
        if done.returncode:
            raise BenchError(f"Maven cannot list the libraries: {done.stdout[-300:]}")

        root = self.sandbox.root
        lists = [file.read_text().split(os.pathsep) for file in root.glob("**/target/libraries")]
        jars = sorted({jar for each in lists for jar in each if jar.endswith(".jar")})

        generated = []
        for file in root.glob("**/target/generated-*sources/**/*.java"):
            name = f"generated/{file.relative_to(root)}"
            generated.append(str(self.sandbox.configure(name, file.read_text())))
        self.sandbox.git("clean", "-fdxq")
        return os.pathsep.join(jars), generated
