"""A plain archive: the binary, its manual and its completions."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from packages.platforms import PLATFORMS
from packages.project import LICENSE_FILES, ROOT, VERSION, copy_files, copy_program, output_of

COMPLETIONS = {
    "bash": "asklsp.bash",
    "fish": "asklsp.fish",
    "powershell": "_asklsp.ps1",
    "zsh": "_asklsp",
}


def pack_archive(binary: Path, target: str, destination: Path) -> None:
    platform = PLATFORMS[target]
    name = f"asklsp-v{VERSION}-{target}"

    with TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        copy_files((*LICENSE_FILES, "README.md", "CHANGELOG.md"), folder)
        copy_program(binary, folder / platform.program)
        shutil.copytree(ROOT / "docs", folder / "docs")

        (folder / "asklsp.1").write_bytes(output_of(binary, "man"))
        (folder / "completions").mkdir()
        for shell, file in COMPLETIONS.items():
            (folder / "completions" / file).write_bytes(output_of(binary, "completions", shell))

        kind = "zip" if platform.os == "win32" else "gztar"
        shutil.make_archive(str(destination / name), kind, scratch, name)
