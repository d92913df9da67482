"""Which language a checkout is written in, and what judges code in it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bench.checkouts.compilers.base import Compiler
from bench.checkouts.compilers.c_family import CompileDatabase
from bench.checkouts.compilers.components import SvelteCheck, VueTsc
from bench.checkouts.compilers.go import GoCompiler
from bench.checkouts.compilers.java import Javac
from bench.checkouts.compilers.python import Ty
from bench.checkouts.compilers.rust import CargoCheck
from bench.checkouts.compilers.typescript import Tsc
from bench.checkouts.runners.base import Runner
from bench.checkouts.runners.go import GoTest
from bench.checkouts.runners.javascript import VitestOrJest
from bench.checkouts.runners.python import Pytest
from bench.checkouts.runners.rust import CargoTest
from bench.errors import BenchError
from bench.sandbox import Sandbox

TEST_PATH = re.compile(r"(^|[/_.-])(tests?|spec|testutil|conftest|benches)[/_.-]")


@dataclass(frozen=True)
class Language:
    id: str
    extensions: tuple[str, ...]
    server: str
    compiler: Callable[[Sandbox], Compiler]
    # Top-level code that uses a name which does not exist.
    mistake: str
    # The file at the top that says how all the code is compiled.
    manifest: str = ""
    runner: Callable[[Sandbox], Runner] | None = None
    # A statement that fails, and leaves the code after it fit to compile.
    failure: str = ""
    # True if much code can be wrong with no word from the compiler.
    is_dynamic: bool = False
    prefers_snake_case: bool = False
    # What `asklsp install` is to fetch. asklsp then picks the servers, and `server` only outlines.
    framework: str = ""


TYPESCRIPT = Language(
    id="typescript",
    extensions=(".ts", ".tsx"),
    server="typescript-native",
    compiler=Tsc,
    mistake="benchUndeclared();",
    manifest="tsconfig.json",
    runner=VitestOrJest,
    failure='if (Date.now()) throw new Error("broken");',
    is_dynamic=True,
)
LANGUAGES = (
    Language(
        id="python",
        extensions=(".py",),
        server="ty",
        compiler=Ty,
        mistake="bench_mistake = bench_undeclared",
        manifest="pyproject.toml",
        runner=Pytest,
        failure='raise RuntimeError("broken")',
        is_dynamic=True,
        prefers_snake_case=True,
    ),
    TYPESCRIPT,
    replace(TYPESCRIPT, extensions=(".ts", ".vue"), compiler=VueTsc, runner=None, framework="vue"),
    replace(
        TYPESCRIPT,
        extensions=(".ts", ".svelte"),
        compiler=SvelteCheck,
        runner=None,
        framework="svelte",
    ),
    Language(
        id="go",
        extensions=(".go",),
        server="gopls",
        compiler=GoCompiler,
        mistake="var _ = benchUndeclared",
        manifest="go.mod",
        runner=GoTest,
        failure='if true { panic("broken") }',
    ),
    Language(
        id="rust",
        extensions=(".rs",),
        server="rust-analyzer",
        compiler=CargoCheck,
        mistake="const _: u8 = BENCH_UNDECLARED;",
        manifest="Cargo.toml",
        runner=CargoTest,
        failure='if true { panic!("broken"); }',
        prefers_snake_case=True,
    ),
    Language(
        id="c",
        extensions=(".c", ".h", ".cc", ".cpp", ".hpp"),
        server="clangd",
        compiler=CompileDatabase,
        mistake="int bench_mistake = bench_undeclared;",
        prefers_snake_case=True,
    ),
    Language(
        id="java",
        extensions=(".java",),
        server="jdtls",
        compiler=Javac,
        mistake="class BenchMistake extends BenchUndeclared {}",
    ),
)


def language_of(sandbox: Sandbox) -> Language:
    """The language with the most files."""
    language = max(LANGUAGES, key=lambda each: len(sources(sandbox, each)))
    if not sources(sandbox, language):
        raise BenchError("no source files in a known language")
    return language


def sources(sandbox: Sandbox, language: Language) -> list[str]:
    paths = [path for path in sandbox.tracked() if Path(path).suffix in language.extensions]
    return [path for path in paths if not (sandbox.root / path).is_symlink()]


def is_test(path: str) -> bool:
    return bool(TEST_PATH.search(path))
