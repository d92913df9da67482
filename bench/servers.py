"""How each language server is started, and how it says that it is ready."""

import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from os import get_exec_path
from typing import Literal

from bench.errors import BenchError
from bench.rpc import Json


@dataclass(frozen=True)
class Server:
    program: str
    # LSP's name for the language of each extension.
    languages: Mapping[str, str]
    args: tuple[str, ...] = ()
    options: Json = field(default_factory=dict)
    # "blocks": its answers wait until they are right, so there is nothing to wait for.
    ready: Literal["blocks", "log", "status", "progress"] = "blocks"
    diagnostics: Literal["pull", "push", "tsserver"] = "pull"

    @property
    def command(self) -> list[str]:
        return [executable(self.program), *self.args]


PYTHON = {".py": "python", ".pyi": "python"}
TYPESCRIPT = {
    ".ts": "typescript",
    ".tsx": "typescriptreact",
    ".js": "javascript",
    ".cjs": "javascript",
    ".mjs": "javascript",
    ".jsx": "javascriptreact",
}
C_FAMILY = {".c": "c", ".h": "c", ".cc": "cpp", ".cpp": "cpp", ".hpp": "cpp"}
NO_BUILD_IMPORT = {"gradle": {"enabled": False}, "maven": {"enabled": False}}
# As asklsp starts it, for a quick first answer. Else the floor would be too high.
JVM_FLAGS = ("--jvm-arg=-XX:+UseSerialGC", "--jvm-arg=-XX:TieredStopAtLevel=1")

SERVERS = {
    "pyright": Server("pyright-langserver", PYTHON, ("--stdio",), ready="log"),
    "ty": Server("ty", PYTHON, ("server",)),
    "typescript-language-server": Server(
        "typescript-language-server",
        TYPESCRIPT,
        ("--stdio",),
        {"tsserver": {"useSyntaxServer": "never"}, "disableAutomaticTypingAcquisition": True},
        diagnostics="tsserver",
    ),
    "typescript-native": Server("tsc", TYPESCRIPT, ("--lsp", "--stdio")),
    "rust-analyzer": Server(
        "rust-analyzer", {".rs": "rust"}, options={"checkOnSave": False}, ready="status"
    ),
    "gopls": Server("gopls", {".go": "go"}, options={"pullDiagnostics": True}),
    "clangd": Server(
        "clangd",
        C_FAMILY,
        ("--limit-references=0", "--limit-results=0"),
        ready="progress",
        diagnostics="push",
    ),
    "jdtls": Server(
        "jdtls",
        {".java": "java"},
        JVM_FLAGS,
        {"settings": {"java": {"import": NO_BUILD_IMPORT, "autobuild": {"enabled": False}}}},
        ready="status",
    ),
    "intelephense": Server("intelephense", {".php": "php"}, ("--stdio",), ready="log"),
    "lua-language-server": Server("lua-language-server", {".lua": "lua"}),
    "bash-language-server": Server(
        "bash-language-server", {".sh": "shellscript", ".bash": "shellscript"}, ("start",)
    ),
}


@cache
def executable(program: str) -> str:
    """The first working `program` on PATH."""
    for folder in get_exec_path():
        path = shutil.which(program, path=folder)
        # rustup installs a rust-analyzer proxy even where it lacks the component.
        if path and (program != "rust-analyzer" or _runs(path)):
            return path
    raise BenchError(f"{program} is not on PATH")


def _runs(path: str) -> bool:
    return subprocess.run([path, "--version"], capture_output=True).returncode == 0
