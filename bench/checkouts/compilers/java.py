"""Java's compiler, through Maven where the project uses it."""

import shlex

from bench.checkouts.compilers.base import Change, Compiler, Problem

MAVEN_PROBLEM = r"^\[ERROR\] (.+?\.java):\[(\d+),\d+\] (.*)"
JAVAC_PROBLEM = r"^(.+?\.java):(\d+): error: (.*)"


class Javac(Compiler):
    def problems(self, change: Change) -> list[Problem]:
        if (self.sandbox.root / "pom.xml").exists():
            # The class of a file that has gone would stand in for it.
            for stale in list(self.sandbox.root.glob("**/target/*classes/**/*.class")):
                stale.unlink()
            return self.run("mvn --offline --batch-mode --quiet test-compile", MAVEN_PROBLEM)

        files = [path for path in self.sandbox.tracked() if path.endswith(".java")]
        listing = self.sandbox.configure("sources", "\n".join(f'"{path}"' for path in files))
        classes = self.sandbox.home / "classes"
        command = ["javac", "-Xmaxerrs", "100000", "-d", str(classes), f"@{listing}"]
        return self.run(shlex.join(command), JAVAC_PROBLEM)
