"""What the harness knows about each language."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Language:
    id: str
    extensions: tuple[str, ...]
    # Matches the first line of a top-level declaration, up to the end of its `name` group.
    declaration: re.Pattern[str]
    # The server that the peers use, and the one that asklsp picks when both are installed.
    peer_server: str
    default_server: str
    # One line of top-level code with an error.
    mistake: str

    @property
    def servers(self) -> list[str]:
        return list(dict.fromkeys([self.peer_server, self.default_server]))

    def sources(self, root: Path) -> dict[str, str]:
        """The text of each source file by relative path, in order."""
        files = (file for suffix in self.extensions for file in root.rglob(f"*{suffix}"))
        return {
            str(file.relative_to(root)): file.read_text(errors="replace")
            for file in sorted(files)
            if file.is_file()
        }


PYTHON = Language(
    id="python",
    extensions=(".py",),
    declaration=re.compile(r"(?:async def|def|class) (?P<name>\w+)"),
    peer_server="pyright",
    default_server="ty",
    mistake='bench_mistake: int = "text"\n',
)
TYPESCRIPT = Language(
    id="typescript",
    extensions=(".ts",),
    declaration=re.compile(r"export (?:abstract )?(?:function|class|interface) (?P<name>\w+)"),
    peer_server="typescript-language-server",
    default_server="typescript-native",
    mistake='export const benchMistake: number = "text";\n',
)
RUST = Language(
    id="rust",
    extensions=(".rs",),
    declaration=re.compile(r"(?:pub(?:\(\w+\))? )?(?:fn|struct|enum|trait) (?P<name>\w+)"),
    peer_server="rust-analyzer",
    default_server="rust-analyzer",
    mistake='pub fn bench_mistake() -> u32 { "text" }\n',
)
GO = Language(
    id="go",
    extensions=(".go",),
    declaration=re.compile(r"(?:func|type) (?P<name>\w+)"),
    peer_server="gopls",
    default_server="gopls",
    mistake='var BenchMistake int = "text"\n',
)
C = Language(
    id="c",
    extensions=(".c", ".h"),
    declaration=re.compile(r"(?!typedef)\w[\w *]*[ *](?P<name>\w+)(?= ?\([^;]*\{$)"),
    peer_server="clangd",
    default_server="clangd",
    mistake="int bench_mistake = bench_undeclared;\n",
)
