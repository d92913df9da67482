"""A copy of a checkout in which its installed dependencies still work."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import CompletedProcess

from bench.sandbox import TIMEOUT_SECONDS, Sandbox

# These hold absolute paths, which must lead to the copy.
WITH_ABSOLUTE_PATHS = (
    "**/compile_commands.json",
    ".venv/bin/*",
    ".venv/lib/*/site-packages/*.pth",
    ".venv/lib/*/site-packages/__editable__*.py",
    ".venv/lib/*/site-packages/*.dist-info/direct_url.json",
)


@contextmanager
def copy_of(checkout: Path) -> Iterator[Sandbox]:
    with Sandbox(checkout) as sandbox:
        for pattern in WITH_ABSOLUTE_PATHS:
            for file in list(sandbox.root.glob(pattern)):
                _relocate(file, checkout, sandbox.root)

        # A compile database may be tracked, and restoring the tree must not undo this.
        sandbox.git("commit", "-q", "--all", "--amend", "--no-edit")
        yield sandbox


def shell(
    sandbox: Sandbox, command: str, seconds: float = TIMEOUT_SECONDS
) -> CompletedProcess[str]:
    """Runs a command with the project's own tools first on PATH, and stderr merged into stdout."""
    folders = [sandbox.root / ".venv/bin", sandbox.root / "node_modules/.bin", sandbox.env["PATH"]]
    settings = [
        f"PATH={os.pathsep.join(map(str, folders))}",
        # What is built stays out of the workspace.
        f"CARGO_TARGET_DIR={sandbox.home / 'target'}",
        f"PYTHONPYCACHEPREFIX={sandbox.home / 'pycache'}",
        "NO_COLOR=1",
    ]
    return sandbox.run("env", *settings, "sh", "-c", f"exec 2>&1; {command}", seconds=seconds)


def _relocate(file: Path, old_root: Path, new_root: Path) -> None:
    if file.is_symlink() or not file.is_file():
        return
    content = file.read_bytes()
    if b"\0" in content or bytes(old_root) not in content:
        return

    # It may be a hard link to the original, so it is replaced and not written through.
    mode = file.stat().st_mode
    file.unlink()
    file.write_bytes(content.replace(bytes(old_root), bytes(new_root)))
    file.chmod(mode)
