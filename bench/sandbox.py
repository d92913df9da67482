"""A scratch home and a committed workspace, so that no tool sees another's state."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Self
from urllib.parse import unquote

from bench.options import CACHE
from bench.process import end, must

Files = Mapping[str, str]
TIMEOUT_SECONDS = 300
# Installed packages: many files, which are never edited or committed.
DEPENDENCY_FOLDERS = ("node_modules", ".venv")


class _Process(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """With a timeout, Python polls with sleeps, which would add a millisecond to a timing."""
        return super().wait()


class Sandbox:
    """Owns a folder and the processes started in it; both end with the `with` block."""

    def __init__(self, content: Path | Files) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="ab-")).resolve()
        self.root = self.folder / "repo"
        self.home = self.folder / "home"
        self.home.mkdir()
        self.env = _environment(self.home)
        self._content = content
        self._ignored: list[str] = []
        self._started: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        if isinstance(self._content, Path):
            without_git = shutil.ignore_patterns(".git")
            shutil.copytree(
                self._content, self.root, symlinks=True, ignore=without_git, copy_function=_copy
            )
        else:
            self.write(self._content)
        self.git("init", "-q", "-b", "main")
        self.write({".git/info/exclude": "\n".join(DEPENDENCY_FOLDERS)})
        self.commit()

        # Such as installed packages and a configured build, which a reset must leave.
        ignored = self.git("ls-files", "-z", "-oi", "--directory", "--exclude-standard")
        self._ignored = ignored.split("\0")[:-1]
        return self

    def __exit__(self, *_: object) -> None:
        self.end_processes()
        shutil.rmtree(self.folder, ignore_errors=True)

    def read(self, path: str) -> str:
        return (self.root / path).read_text("utf-8-sig", errors="replace")

    def write(self, files: Files) -> None:
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text)

    def configure(self, path: str, text: str) -> Path:
        """Writes a file under the scratch home."""
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def relative(self, location: str) -> str:
        """A path or file URI as asklsp would print it."""
        if location.startswith("file://"):
            location = unquote(location.removeprefix("file://"))
        return location.removeprefix(f"{self.root}/")

    @contextmanager
    def edited(self, path: str, text: str) -> Iterator[None]:
        original = self.read(path)
        self.write({path: text})
        try:
            yield
        finally:
            self.write({path: original})

    def git(self, *args: str) -> str:
        # Automatic maintenance would pack a large commit in the background, during the timings.
        settings = ["user.name=bench", "user.email=bench@example.com", "maintenance.auto=false"]
        flags = [word for setting in [*settings, "core.compression=0"] for word in ("-c", setting)]
        return must("git", *flags, *args, cwd=self.root, env=self.env)

    def commit(self) -> None:
        self.git("add", "-A")
        self.git("commit", "-q", "-m", "state")

    def tracked(self) -> list[str]:
        return self.git("ls-files", "-z").split("\0")[:-1]

    def restore(self) -> None:
        """Back to the last commit. What is ignored stays."""
        self.git("reset", "-q", "--hard")
        self.git("clean", "-fdq")

    def run(
        self, *command: str | Path, stdin: str = "", seconds: float = TIMEOUT_SECONDS
    ) -> subprocess.CompletedProcess[str]:
        process = _Process(
            command, cwd=self.root, env=self.env, stdin=PIPE, stdout=PIPE, stderr=PIPE
        )
        with process:
            try:
                streams = process.communicate(stdin.encode(), seconds)
            finally:
                end(process)
        out, err = (stream.decode(errors="replace") for stream in streams)
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def start(self, *command: str | Path) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            command, cwd=self.root, env=self.env, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        self._started.append(process)
        return process

    def reset(self) -> None:
        """Leaves nothing that a tool could start from warm."""
        self.end_processes()
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir(exist_ok=True)
        self.git("clean", "-fdxq", *(f"--exclude=/{path}" for path in self._ignored))

    def end_processes(self) -> None:
        while self._started:
            end(self._started.pop())


def _copy(source: str, destination: str) -> None:
    """Links an installed package's file where it can, which is far quicker."""
    if any(folder in Path(destination).parts for folder in DEPENDENCY_FOLDERS):
        with suppress(OSError):
            os.link(source, destination)
            return
    shutil.copy2(source, destination)


def _environment(home: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    return {
        # Toolchains stay where they are, though HOME moves.
        "RUSTUP_HOME": str(Path.home() / ".rustup"),
        "CARGO_HOME": str(Path.home() / ".cargo"),
        "GOPATH": str(Path.home() / "go"),
        "MAVEN_OPTS": f"-Dmaven.repo.local={Path.home() / '.m2/repository'}",
        **inherited,
        "HOME": str(home),
        "ASKLSP_HOME": str(home / "asklsp"),
        # Shared, or each sandbox would compile Go's standard library again.
        "GOCACHE": str(CACHE / "go-build"),
        "GOTOOLCHAIN": "local",
        "GOPROXY": "off",
        "DO_NOT_TRACK": "1",
    }
