"""What the harness knows about each language."""

import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from bench.sandbox import DEPENDENCY_FOLDERS


@dataclass(frozen=True)
class Language:
    id: str
    extensions: tuple[str, ...]
    # Matches the first line of a top-level declaration, up to the end of its `name` group.
    declaration: re.Pattern[str]
    # The same for a method.
    member: re.Pattern[str]
    # The server that the peers use, and the one that asklsp picks when both are installed.
    peer_server: str
    default_server: str
    # One line of top-level code with an error.
    mistake: str

    @property
    def servers(self) -> list[str]:
        return list(dict.fromkeys([self.peer_server, self.default_server]))

    def paths(self, root: Path) -> list[str]:
        """The source files in order, without those that are ignored or installed."""
        command = ["rg", "--no-config", "--files", "--no-require-git", "--no-ignore-parent"]
        command += [f"--glob=!{folder}" for folder in DEPENDENCY_FOLDERS]
        listing = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
        paths = [path for path in listing.splitlines() if path.endswith(self.extensions)]
        return sorted(paths, key=Path)

    def sources(self, root: Path) -> dict[str, str]:
        """The text of each source file by relative path, in order."""
        return {path: (root / path).read_text(errors="replace") for path in self.paths(root)}


PYTHON = Language(
    id="python",
    extensions=(".py",),
    declaration=re.compile(r"(?:async def|def|class) (?P<name>\w+)"),
    member=re.compile(r"    (?:async )?def (?P<name>\w+)"),
    peer_server="pyright",
    default_server="ty",
    mistake='bench_mistake: int = "text"\n',
)
TYPESCRIPT = Language(
    id="typescript",
    extensions=(".ts", ".tsx"),
    declaration=re.compile(r"export (?:abstract )?(?:function|class|interface) (?P<name>\w+)"),
    member=re.compile(r"(?:\t|  |    )(?:[a-z]+ )*(?P<name>\w+)(?:<.*>)?\((?:.*\{)?$"),
    peer_server="typescript-language-server",
    default_server="typescript-native",
    mistake='export const benchMistake: number = "text";\n',
)
RUST = Language(
    id="rust",
    extensions=(".rs",),
    declaration=re.compile(r"(?:pub(?:\(\w+\))? )?(?:fn|struct|enum|trait) (?P<name>\w+)"),
    member=re.compile(r"    (?:pub(?:\(\w+\))? )?fn (?P<name>\w+)"),
    peer_server="rust-analyzer",
    default_server="rust-analyzer",
    mistake='pub fn bench_mistake() -> u32 { "text" }\n',
)
GO = Language(
    id="go",
    extensions=(".go",),
    declaration=re.compile(r"(?:func|type) (?P<name>\w+)"),
    member=re.compile(r"func \(.+?\) (?P<name>\w+)\("),
    peer_server="gopls",
    default_server="gopls",
    mistake='var BenchMistake int = "text"\n',
)
C = Language(
    id="c",
    extensions=(".c", ".h"),
    declaration=re.compile(r"(?!typedef)\w[\w *]*[ *](?P<name>\w+)(?= ?\([^;]*\{$)"),
    member=re.compile(r"(?:\w[\w *&<>:]*[ *&])?\w+::(?P<name>\w+)\([^;]*$"),
    peer_server="clangd",
    default_server="clangd",
    mistake="int bench_mistake = bench_undeclared;\n",
)
CPP = replace(
    C,
    id="cpp",
    extensions=(".cpp", ".cc", ".h", ".hpp"),
    # A class, which may have a macro that exports it, or a function.
    declaration=re.compile(
        r"(?:class (?:[A-Z\d_]+ )?(?=\w+ *[:{])|(?=[^:;]*\([^;]*\{$)(?:\w[\w *]*[ *])?)"
        r"(?P<name>\w+)(?= *[:{(])"
    ),
)
JAVA = Language(
    id="java",
    extensions=(".java",),
    declaration=re.compile(r"public (?:\w+ )*(?:class|interface|enum|record) (?P<name>\w+)"),
    member=re.compile(r"(?:\t|  |    )public [^=(]+ (?P<name>\w+)\(.*\{$"),
    peer_server="jdtls",
    default_server="jdtls",
    mistake='class BenchMistake { int number = "text"; }\n',
)
LANGUAGES = (PYTHON, TYPESCRIPT, RUST, GO, C, CPP, JAVA)
