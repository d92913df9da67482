"""Folders that are fetched or built once."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from bench.options import CACHE


def cached(name: str, build: Callable[[Path], object]) -> Path:
    """The folder `name` of the cache, which `build` fills unless it has done so to the end."""
    folder = CACHE / name
    # Built in place, with a stamp, because a virtual environment cannot be moved.
    stamp = folder / ".complete"
    if not stamp.exists():
        print(f"preparing {name}", file=sys.stderr, flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        build(folder)
        stamp.touch()
    return folder
