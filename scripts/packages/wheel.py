"""A wheel whose only file is the binary, which an installer puts in the environment's `bin`."""

import base64
import hashlib
import zipfile
from pathlib import Path

from packages.build import glibc_needed_by
from packages.platforms import Platform
from packages.project import DESCRIPTION, LICENSE, LICENSE_FILES, ROOT, VERSION

NAME = f"asklsp-{VERSION}"
UNIX = 3
EXECUTABLE_FILE = 0o100755
PLAIN_FILE = 0o100644


def pack_wheel(binary: Path, platform: Platform, destination: Path) -> None:
    glibc = "{}_{}".format(*glibc_needed_by(binary))
    tag = f"py3-none-{platform.wheel_tag.format(glibc=glibc)}"
    program = f"{NAME}.data/scripts/{platform.program}"
    about = f"{NAME}.dist-info"

    files = {
        program: binary.read_bytes(),
        **{f"{about}/licenses/{name}": (ROOT / name).read_bytes() for name in LICENSE_FILES},
        f"{about}/METADATA": _metadata().encode(),
        f"{about}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
    }
    rows = [_record_row(path, content) for path, content in files.items()]
    files[f"{about}/RECORD"] = "".join([*rows, f"{about}/RECORD,,\n"]).encode()

    with zipfile.ZipFile(destination / f"{NAME}-{tag}.whl", "w") as wheel:
        for path, content in files.items():
            member = zipfile.ZipInfo(path)
            member.create_system = UNIX
            member.external_attr = (EXECUTABLE_FILE if path == program else PLAIN_FILE) << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)


def _metadata() -> str:
    headers = [
        "Metadata-Version: 2.4",
        "Name: asklsp",
        f"Version: {VERSION}",
        f"Summary: {DESCRIPTION}",
        f"License-Expression: {LICENSE}",
        *(f"License-File: {name}" for name in LICENSE_FILES),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*headers, "", (ROOT / "README.md").read_text("utf-8")])


def _record_row(path: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{path},sha256={digest.decode()},{len(content)}\n"
