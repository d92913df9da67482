"""Builds mcpls, whose releases ask for a newer Rust than asklsp does."""

from pathlib import Path

from bench.cache import cached
from bench.corpora.registries import vendor_crate
from bench.process import must

VERSION = "0.9.1"
NEEDS_RUST = (1, 99)
# What an older standard library has as unstable, and the two calls that it lacks.
FEATURES = "bool_to_result, path_is_empty, result_option_map_or_default, strip_circumfix"
EQUIVALENTS = {
    "src/runtime/untrusted.rs": (
        "executable\n        .into_string()",
        "executable.into_os_string().into_string().map_err(std::path::PathBuf::from)",
    ),
    "src/util.rs": ("c.is_control() ||", "matches!(c as u32, 0..=0x1f | 0x7f..=0x9f) ||"),
}


def installed() -> Path:
    return cached(f"peers/mcpls-{VERSION}", _build) / "bin" / "mcpls"


def _build(folder: Path) -> None:
    command = ["cargo", "install", f"mcpls@{VERSION}", "--locked", "--root", str(folder)]
    rust = must("rustc", "--version", cwd=folder).split()[1]
    if tuple(map(int, rust.split(".")[:2])) < NEEDS_RUST:
        patch = f'patch.crates-io.mcpls-core.path="{_backported_core(folder)}"'
        command = ["env", "RUSTC_BOOTSTRAP=mcpls_core", *command]
        command += ["--ignore-rust-version", "--config", patch]
    must(*command, cwd=folder)


def _backported_core(folder: Path) -> Path:
    core = vendor_crate(folder, "mcpls-core", VERSION)
    library = core / "src/lib.rs"
    library.write_text(f"#![feature({FEATURES})]\n{library.read_text()}")

    for path, (old, new) in EQUIVALENTS.items():
        (core / path).write_text((core / path).read_text().replace(old, new))
    return core
