"""The peers' pinned releases, installed into the cache."""

import sys
from pathlib import Path

from bench.cache import cached
from bench.process import must


def from_pypi(package: str, version: str) -> Path:
    def build(folder: Path) -> None:
        must(sys.executable, "-m", "venv", folder, cwd=folder)
        must(folder / "bin" / "pip", "install", f"{package}=={version}", cwd=folder)

    return cached(f"peers/{package}-{version}", build)


def from_npm(package: str, version: str) -> Path:
    def build(folder: Path) -> None:
        must("npm", "install", "--no-audit", "--prefix", folder, f"{package}@{version}", cwd=folder)

    return cached(f"peers/{package.rpartition('/')[2]}-{version}", build)
