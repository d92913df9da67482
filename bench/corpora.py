"""Pinned code bases, each fetched by its registry's own client."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.cache import cached
from bench.errors import BenchError
from bench.languages import GO, PYTHON, RUST, TYPESCRIPT, C, Language
from bench.options import Options
from bench.process import must
from bench.sandbox import Sandbox


@dataclass(frozen=True)
class Corpus:
    name: str
    version: str
    language: Language
    # Symbols are drawn from the files under here, and their uses looked for everywhere.
    library: str
    # Downloads a version into a folder, and returns the project's root.
    fetch: Callable[[Path, str], Path]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    def path(self) -> Path:
        def build(folder: Path) -> None:
            self.fetch(folder, self.version).rename(folder / "root")

        return cached(f"corpora/{self.name}-{self.version}", build) / "root"

    @contextmanager
    def sandbox(self) -> Iterator[Sandbox]:
        with Sandbox(self.path()) as sandbox:
            if self.language is C:
                _add_compile_database(sandbox)
            yield sandbox


def _add_compile_database(sandbox: Sandbox) -> None:
    """It holds absolute paths, so each copy needs its own."""
    entries = [
        {"directory": str(sandbox.root), "file": file.name, "arguments": ["cc", "-c", file.name]}
        for file in sorted(sandbox.root.glob("*.c"))
    ]
    sandbox.write({"compile_commands.json": json.dumps(entries)})
    sandbox.commit()


def _django(folder: Path, version: str) -> Path:
    download = ["download", "--no-deps", "--no-binary", "django", f"django=={version}"]
    must(sys.executable, "-m", "pip", *download, cwd=folder)
    must("tar", "xzf", next(folder.glob("*.tar.gz")), cwd=folder)
    return next(folder.glob("*/pyproject.toml")).parent


def _rxjs(folder: Path, version: str) -> Path:
    must("npm", "pack", f"rxjs@{version}", cwd=folder)
    must("tar", "xzf", f"rxjs-{version}.tgz", "--exclude=package/dist", cwd=folder)
    root = folder / "package"
    # The shipped configurations use options that TypeScript 7 has removed.
    for config in root.rglob("tsconfig*.json"):
        config.unlink()
    options = {
        "strict": True,
        "noEmit": True,
        "target": "esnext",
        "module": "esnext",
        "moduleResolution": "bundler",
        "types": [],
    }
    (root / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}, indent=2))
    return root


def _crate(folder: Path, name: str, version: str) -> Path:
    (folder / "Cargo.toml").write_text(
        '[package]\nname = "fetch"\nedition = "2021"\n[lib]\npath = "lib.rs"\n[workspace]\n'
        f'[dependencies]\n{name} = "={version}"\n'
    )
    must("cargo", "vendor", "vendor", cwd=folder)
    (folder / "Cargo.toml").unlink()
    return folder / "vendor" / name


def _regex_syntax(folder: Path, version: str) -> Path:
    root = _crate(folder, "regex-syntax", version)
    # Without its nightly-only benchmark and its one optional dependency it builds offline.
    shutil.rmtree(root / "benches")
    tables = (root / "Cargo.toml").read_text().split("\n\n")
    kept = [t for t in tables if not t.startswith(("[[bench]]", "[dependencies.arbitrary]"))]
    (root / "Cargo.toml").write_text("\n\n".join(kept).replace('["dep:arbitrary"]', "[]"))
    (root / ".gitignore").write_text("/target\n")
    must("cargo", "generate-lockfile", "--offline", cwd=root)
    return root


def _goldmark(folder: Path, version: str) -> Path:
    must("apt-get", "download", f"golang-github-yuin-goldmark-dev={version}", cwd=folder)
    must("dpkg-deb", "-x", next(folder.glob("*.deb")), "deb", cwd=folder)
    return min(folder.glob("deb/**/go.mod"), key=lambda path: len(path.parts)).parent


def _lua(folder: Path, version: str) -> Path:
    return _crate(folder, "lua-src", version.replace(".", "") + ".0.0") / f"lua-{version}"


CORPORA = {
    corpus.name: corpus
    for corpus in (
        Corpus("django", "5.2", PYTHON, "django", _django),
        Corpus("rxjs", "7.8.2", TYPESCRIPT, "src", _rxjs),
        Corpus("regex-syntax", "0.8.5", RUST, "src", _regex_syntax),
        Corpus("goldmark", "1.5.4-1", GO, "", _goldmark),
        Corpus("lua", "5.4.7", C, "", _lua),
    )
}


def chosen(options: Options, default: list[str]) -> list[tuple[Corpus, str]]:
    """The corpora of a run, each with its server. `--server` alone selects those it serves."""
    corpora = [CORPORA[name] for name in ([options.corpus] if options.corpus else default)]
    if options.server:
        candidates = corpora if options.corpus else list(CORPORA.values())
        corpora = [c for c in candidates if options.server in c.language.servers]
        if not corpora:
            raise BenchError(f"{options.server} does not serve {options.corpus}")
    return [(corpus, options.server or corpus.language.default_server) for corpus in corpora]
