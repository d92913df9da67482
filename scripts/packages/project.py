"""What every package says of asklsp, read from the repository."""

import shutil
import subprocess
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

_WORKSPACE = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]
_CRATE = tomllib.loads((ROOT / "crates/asklsp/Cargo.toml").read_text("utf-8"))["package"]
VERSION: str = _WORKSPACE["version"]
LICENSE: str = _WORKSPACE["license"]
DESCRIPTION: str = _CRATE["description"]
LICENSE_FILES = ("LICENSE-APACHE", "LICENSE-MIT")


def copy_files(names: tuple[str, ...], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        shutil.copy(ROOT / name, folder)


def copy_program(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)
    destination.chmod(0o755)


def output_of(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=ROOT).stdout
