"""npm's packages: a launcher, and one with the binary for each platform. None runs a script."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from packages.platforms import PLATFORMS, Platform
from packages.project import (
    DESCRIPTION,
    LICENSE,
    LICENSE_FILES,
    VERSION,
    copy_files,
    copy_program,
)

LAUNCHER = Path(__file__).with_name("launcher.cjs")


def pack_launcher(destination: Path) -> None:
    fields: dict[str, object] = {
        "bin": {"asklsp": LAUNCHER.name},
        "optionalDependencies": {platform.npm_name: VERSION for platform in PLATFORMS.values()},
    }
    _pack("asklsp", fields, LAUNCHER, LAUNCHER.name, destination)


def pack_binary(binary: Path, platform: Platform, destination: Path) -> None:
    # Yarn would otherwise leave the binary in a zip file.
    fields: dict[str, object] = {
        "os": [platform.os],
        "cpu": [platform.cpu],
        "preferUnplugged": True,
    }
    if platform.os == "linux":
        fields["libc"] = ["glibc"]
    _pack(platform.npm_name, fields, binary, platform.program, destination)


def _pack(
    name: str, fields: dict[str, object], program: Path, program_name: str, destination: Path
) -> None:
    manifest = {"name": name, "version": VERSION, "description": DESCRIPTION, "license": LICENSE}

    with TemporaryDirectory() as scratch:
        package = Path(scratch, "package")
        copy_files((*LICENSE_FILES, "README.md"), package)
        copy_program(program, package / program_name)
        (package / "package.json").write_text(json.dumps(manifest | fields, indent=2) + "\n")

        archive = shutil.make_archive(f"{scratch}/archive", "gztar", scratch, package.name)
        shutil.move(archive, destination / f"{name}-{VERSION}.tgz")
