"""rust-analyzer, whose published crates are put together as one workspace again."""

import re
import shutil
from pathlib import Path

from bench.corpora.corpus import Corpus
from bench.corpora.registries import vendor_crate
from bench.languages import RUST
from bench.process import must

PREFIX = "ra_ap_"
# Publishing drops the dependencies of tests. They are the workspace's own crates, and these.
TEST_LIBRARIES = {
    "arbitrary": '{ version = "1.4.1", features = ["derive"] }',
    "derive_arbitrary": '"1.4.1"',
    "expect-test": '"1.5.1"',
    "itertools": '"0.14.0"',
    "oorandom": '"11.1.5"',
    "rayon": '"1.10.0"',
    "rustc_apfloat": '"0.2.3"',
    "tracing": '"0.1.41"',
    "tracing-subscriber": '{ version = "0.3.20", default-features = false, features = ["fmt"] }',
    "tracing-tree": '"0.4.0"',
    "xshell": '"0.2.7"',
}


def _fetch(folder: Path, version: str, root: Path) -> None:
    program = vendor_crate(folder, f"{PREFIX}rust-analyzer", version)
    (root / "crates").mkdir(parents=True)
    # With the published lock file, the dependencies are pinned too.
    shutil.copy(program / "Cargo.lock", root)

    # From the name by which the code knows a crate to that of its package.
    packages = {
        crate.name.removeprefix(PREFIX).replace("_", "-"): crate.name
        for crate in sorted(program.parent.glob(f"{PREFIX}*"))
    }
    for name, package in packages.items():
        crate = (program.parent / package).rename(root / "crates" / name)
        (crate / "Cargo.lock").unlink(missing_ok=True)
        _restore_manifest(crate, packages)

    _mend_renamed(root)
    (root / "Cargo.toml").write_text('[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n')
    (root / ".gitignore").write_text("/target\n")
    must("cargo", "fetch", cwd=root)


def _restore_manifest(crate: Path, packages: dict[str, str]) -> None:
    """Leads to the other crates by path, and adds the libraries that only the tests use."""
    manifest = crate / "Cargo.toml"
    text = manifest.read_text()
    libraries = dict(TEST_LIBRARIES)
    for name, package in packages.items():
        text = text.replace(f'package = "{package}"', f'package = "{package}"\npath = "../{name}"')
        libraries[name] = f'{{ package = "{package}", path = "../{name}" }}'

    # Elsewhere, `rust_analyzer::` starts the name of an attribute.
    del libraries["rust-analyzer"]

    declared = {crate.name, *re.findall(r"dependencies\.([\w-]+)\]", text)}
    code = "".join(file.read_text() for file in crate.glob("*/**/*.rs"))
    text += "\n[dev-dependencies]\n"
    for name, requirement in libraries.items():
        if name not in declared and re.search(rf"(?<![\w:]){name.replace('-', '_')}::", code):
            text += f"{name} = {requirement}\n"
    manifest.write_text(text)


def _mend_renamed(root: Path) -> None:
    # Publishing renames the program's library, and by mistake that attribute too.
    for file in root.glob("crates/rust-analyzer/**/*.rs"):
        file.write_text(file.read_text().replace(f"#[{PREFIX}rust_analyzer::", "#[rust_analyzer::"))

    # These tests know their crate by its old name.
    shutil.rmtree(root / "crates/query-group-macro/tests")
    macros = root / "crates/query-group-macro/Cargo.toml"
    macros.write_text(re.sub(r"\[\[test\]\]\n(.+\n)+", "", macros.read_text()))


RUST_ANALYZER = Corpus(
    "rust-analyzer", "0.0.330", RUST, "crates", _fetch, "crates/hir/src/lib.rs:name"
)
