"""What processes hold in memory, measured alike for every tool."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bench.report import Report, Row, Sample

# So that what a tool gives back when idle is not counted.
REST_SECONDS = 2.5


@dataclass(frozen=True)
class Memory:
    """In megabytes."""

    # Heaps and stacks. The rest is mapped files, which the kernel shares and can drop.
    private: float
    resident: float


def memory_of(pids: Iterable[int]) -> Memory:
    time.sleep(REST_SECONDS)
    statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in set(pids))

    def total(field: str) -> float:
        kibibytes = re.findall(rf"^{field}:\s*(\d+) kB", statuses, re.MULTILINE)
        return sum(map(int, kibibytes)) * 1024 / 1e6

    return Memory(private=total("RssAnon"), resident=total("VmRSS"))


class MemoryRows:
    def __init__(self, title: str) -> None:
        self.private = Row(f"{title}, private", "MB")
        self.resident = Row(f"{title}, resident", "MB")

    def add(self, report: Report, column: str, memory: Memory) -> None:
        report.add(self.private, column, Sample(memory.private))
        report.add(self.resident, column, Sample(memory.resident))
