"""Compiles the binary. For Linux, Zig links it against an old glibc."""

import json
import os
import re
import subprocess
import venv
from pathlib import Path

from packages.platforms import OLDEST_GLIBC, PLATFORMS
from packages.project import ROOT, output_of

ZIG_PACKAGES = ("cargo-zigbuild==0.24.1", "ziglang==0.17.1")


def own_target() -> str:
    return output_of("rustc", "--print", "host-tuple").decode().strip()


def build(target: str) -> Path:
    metadata = json.loads(output_of("cargo", "metadata", "--no-deps", "--format-version=1"))
    target_folder = Path(metadata["target_directory"])
    binary = target_folder / target / "release" / PLATFORMS[target].program
    options = ["--locked", "--release", "--package", "asklsp", "--target"]

    if PLATFORMS[target].os != "linux":
        # Otherwise the binary needs a C runtime that Windows does not come with.
        static_runtime = 'target."cfg(windows)".rustflags = ["-Ctarget-feature=+crt-static"]'
        command = ["cargo", "build", "--config", static_runtime, *options, target]
        subprocess.run(command, check=True, cwd=ROOT)
        return binary

    tools = _install_zig(target_folder / "zig")
    env = {**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    old_target = "{}.{}.{}".format(target, *OLDEST_GLIBC)
    subprocess.run(["cargo", "zigbuild", *options, old_target], check=True, cwd=ROOT, env=env)

    if glibc_needed_by(binary) > OLDEST_GLIBC:
        raise SystemExit(f"{binary} needs glibc {glibc_needed_by(binary)}")
    return binary


def glibc_needed_by(binary: Path) -> tuple[int, int]:
    """The newest version that its symbols name, and at least the oldest that we support."""
    versions = re.findall(rb"\0GLIBC_(\d+)\.(\d+)", binary.read_bytes())
    return max([OLDEST_GLIBC, *((int(major), int(minor)) for major, minor in versions)])


def _install_zig(folder: Path) -> Path:
    venv.create(folder, with_pip=True)
    pip = [folder / "bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*map(str, pip), *ZIG_PACKAGES], check=True)
    return folder / "bin"
