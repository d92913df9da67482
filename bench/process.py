"""Running, timing and ending processes. Reads /proc, so Linux only."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from bench.errors import BenchError

T = TypeVar("T")


def timed(action: Callable[[], T]) -> tuple[float, T]:
    """The milliseconds that `action` takes, and its result."""
    start = time.perf_counter()
    result = action()
    return (time.perf_counter() - start) * 1000, result


def wait_until_idle(seconds: float = 15) -> None:
    """Lets indexing in the background finish, whoever does it."""

    def ticks() -> tuple[int, int]:
        fields = [int(field) for field in Path("/proc/stat").read_text().split()[1:9]]
        return fields[3] + fields[4], sum(fields)

    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        idle, total = ticks()
        time.sleep(0.5)
        idle_now, total_now = ticks()
        if idle_now - idle > 0.85 * (total_now - total):
            return


def must(*command: str | Path, cwd: Path, env: Mapping[str, str] | None = None) -> str:
    """The output of a command that has to succeed."""
    done = subprocess.run(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        reason = (done.stderr.strip() or done.stdout)[-400:]
        raise BenchError(f"{command[0]} exited with {done.returncode}: {reason}")
    return done.stdout


def children(pid: int) -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(stat.parent.name))
    return found


def family(pid: int) -> list[int]:
    """A process and all its descendants."""
    return [pid, *(member for child in children(pid) for member in family(child))]


def same_program(pid: int) -> list[int]:
    """A process and the descendants that run its executable: a client and its daemon."""
    program = Path(f"/proc/{pid}/exe").resolve()
    found = []
    for member in family(pid):
        with suppress(OSError):
            if Path(f"/proc/{member}/exe").resolve() == program:
                found.append(member)
    return found


def wait_until_quiet(pid: int, seconds: float) -> None:
    """Lets one process and its descendants finish their work, whatever else the machine does."""

    def ticks() -> int:
        total = 0
        for member in family(pid):
            with suppress(OSError):
                fields = Path(f"/proc/{member}/stat").read_text().rpartition(")")[2].split()
                # Its own time and that of the children that have ended, as user and in the kernel.
                total += sum(map(int, fields[11:15]))
        return total

    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        before = ticks()
        time.sleep(0.5)
        if abs(ticks() - before) < 0.03 * os.sysconf("SC_CLK_TCK"):
            return


def end(process: subprocess.Popen[bytes]) -> None:
    """Kills a child with its descendants, which may have left its process group."""
    if process.poll() is None:
        for pid in family(process.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    process.wait()


def for_at_most(seconds: float, items: Iterable[T]) -> Iterator[T]:
    """The first item, and more until the time is up, so that slow work has few samples."""
    deadline = time.monotonic() + seconds
    for item in items:
        yield item
        if time.monotonic() > deadline:
            return
