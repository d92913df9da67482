"""Small corpora, for the suites that open every file or start many servers."""

import json
import shutil
from pathlib import Path

from bench.corpora.compile_database import write_compile_database
from bench.corpora.corpus import Corpus
from bench.corpora.registries import vendor_crate
from bench.languages import GO, RUST, TYPESCRIPT, C
from bench.process import must


def _rxjs(folder: Path, version: str, root: Path) -> None:
    must("npm", "pack", f"rxjs@{version}", cwd=folder)
    must("tar", "xzf", f"rxjs-{version}.tgz", "--exclude=package/dist", cwd=folder)
    (folder / "package").rename(root)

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


def _regex_syntax(folder: Path, version: str, root: Path) -> None:
    vendor_crate(folder, "regex-syntax", version).rename(root)

    # Without its nightly-only benchmark and its one optional dependency it builds offline.
    shutil.rmtree(root / "benches")
    tables = (root / "Cargo.toml").read_text().split("\n\n")
    kept = [t for t in tables if not t.startswith(("[[bench]]", "[dependencies.arbitrary]"))]
    (root / "Cargo.toml").write_text("\n\n".join(kept).replace('["dep:arbitrary"]', "[]"))

    (root / ".gitignore").write_text("/target\n")
    must("cargo", "generate-lockfile", "--offline", cwd=root)


def _goldmark(folder: Path, version: str, root: Path) -> None:
    must("apt-get", "download", f"golang-github-yuin-goldmark-dev={version}", cwd=folder)
    must("dpkg-deb", "-x", next(folder.glob("*.deb")), "deb", cwd=folder)
    min(folder.glob("deb/**/go.mod"), key=lambda path: len(path.parts)).parent.rename(root)


def _lua(folder: Path, version: str, root: Path) -> None:
    crate = vendor_crate(folder, "lua-src", version.replace(".", "") + ".0.0")
    (crate / f"lua-{version}").rename(root)
    write_compile_database(root, {file: ["cc"] for file in root.glob("*.c")})


RXJS = Corpus("rxjs", "7.8.2", TYPESCRIPT, "src", _rxjs)
REGEX_SYNTAX = Corpus("regex-syntax", "0.8.5", RUST, "src", _regex_syntax)
GOLDMARK = Corpus("goldmark", "1.5.4-1", GO, "", _goldmark)
LUA = Corpus("lua", "5.4.7", C, "", _lua)
