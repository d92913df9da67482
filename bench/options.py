"""What a run is told: the command line and the environment."""

import os
from dataclasses import dataclass
from pathlib import Path

RELEASE = Path(__file__).resolve().parent.parent / "target" / "release"
BINARY = Path(os.environ.get("ASKLSP_BIN", RELEASE / "asklsp")).absolute()
CACHE = Path(os.environ.get("ASKLSP_BENCH_DIR", "~/.cache/asklsp-bench")).expanduser().absolute()


@dataclass(frozen=True)
class Options:
    """A field that is None takes the suite's own default."""

    corpora: list[str]
    server: str | None
    seed: int
    samples: int | None
    tools: list[str] | None
    chart: Path | None
    restart: bool
    scales: list[float]
    checkouts: list[Path]
    patience: int | None
    with_bare: bool
    with_peer: bool
