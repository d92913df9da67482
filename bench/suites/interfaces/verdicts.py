"""From a write to the verdict, through `asklsp check` and the hook."""

from bench.asklsp import Asklsp, places
from bench.languages import GO, PYTHON, RUST, TYPESCRIPT, C, Language
from bench.report import Report, Row, Sample
from bench.symbols import Place

# The first file of each is the one that gets broken.
SMALL_PROJECTS = {
    PYTHON: {
        "shop.py": "def total(n: int) -> int:\n    return n\n",
        "cart.py": "from shop import total\n\ntotal(2)\n",
        "pyproject.toml": '[project]\nname = "shop"\nversion = "0"\n',
    },
    TYPESCRIPT: {
        "shop.ts": "export function total(n: number): number {\n  return n;\n}\n",
        "cart.ts": 'import { total } from "./shop";\n\ntotal(2);\n',
        "tsconfig.json": '{"compilerOptions": {"strict": true, "noEmit": true}}\n',
    },
    RUST: {
        "src/shop.rs": "pub fn total(n: u32) -> u32 {\n    n\n}\n",
        "src/lib.rs": "pub mod shop;\n\npub fn cart() -> u32 {\n    shop::total(2)\n}\n",
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "Cargo.lock": 'version = 3\n\n[[package]]\nname = "shop"\nversion = "0.1.0"\n',
    },
    GO: {
        "shop.go": "package shop\n\nfunc Total(n int) int { return n }\n",
        "cart.go": "package shop\n\nfunc Cart() int { return Total(2) }\n",
        "go.mod": "module shop\n\ngo 1.21\n",
    },
    C: {
        "shop.c": '#include "shop.h"\n\nint total(int n) { return n; }\n',
        "shop.h": "int total(int n);\n",
    },
}

BROKEN = Row("Write an error, then `check`")
MENDED = Row("Mend it, then `check`")
ONE_FILE = Row("Write an error, then `check PATH`")
HOOK_EDIT = Row("Write an error, then the hook")
HOOK_IDLE = Row("The hook, nothing changed")
ROWS = [BROKEN, MENDED, ONE_FILE, HOOK_EDIT, HOOK_IDLE]


def measure(
    report: Report, column: str, asklsp: Asklsp, language: Language, paths: list[str]
) -> None:
    """One round for each path, after one that starts the server."""
    _round(asklsp, language, paths[0])
    for path in paths:
        for row, sample in _round(asklsp, language, path).items():
            report.add(row, column, sample)


def _round(asklsp: Asklsp, language: Language, path: str) -> dict[Row, Sample]:
    sandbox = asklsp.sandbox
    # Mended text differs from HEAD's, or there would be nothing to check.
    mended = sandbox.read(path) + "\n"
    broken, mistake = mended + language.mistake, Place(path, mended.count("\n") + 1)

    def check(*paths: str) -> Sample:
        return asklsp.sample("check", *paths, right=lambda a: mistake in places(a, "error"))

    samples = {}
    with sandbox.edited(path, broken):
        samples[BROKEN] = check()
        sandbox.write({path: mended})
        samples[MENDED] = asklsp.sample("check", right=lambda a: not places(a, "error"))
        sandbox.write({path: broken})
        samples[ONE_FILE] = check(path)
        sandbox.write({path: mended})
        asklsp.hook()
        sandbox.write({path: broken})
        samples[HOOK_EDIT] = asklsp.hook(broken=path)
    asklsp.hook()
    samples[HOOK_IDLE] = asklsp.hook()
    return samples
