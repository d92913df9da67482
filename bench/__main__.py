"""The command line."""

import argparse
import signal
import sys
from pathlib import Path

from bench.corpora import CORPORA
from bench.errors import BenchError
from bench.options import Options
from bench.servers import SERVERS
from bench.suites import (
    declarations,
    edits,
    explore,
    impact,
    interfaces,
    large,
    peers,
    recall,
    scale,
)
from bench.suites.explore import speed
from bench.suites.patches import moves, renames

SUITES = {
    "peers": peers.run,
    "interfaces": interfaces.run,
    "large": large.run,
    "scale": scale.run,
    "recall": recall.run,
    "edits": edits.run,
    "declarations": declarations.run,
    "renames": renames.run,
    "moves": moves.run,
    "impact": impact.run,
    "explore": explore.run,
    "explore-speed": speed.run,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench",
        description="Benchmarks of asklsp. Tables go to stdout, progress to stderr.",
        epilog="ASKLSP_BIN is the binary (target/release/asklsp). ASKLSP_BENCH_DIR holds corpora, "
        "peers and results (~/.cache/asklsp-bench). Language servers are looked for on PATH.",
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; by default, peers")
    add("--corpus", action="append", choices=CORPORA, help="may be repeated")
    add("--server", choices=SERVERS)
    add("--seed", type=int, default=1, metavar="N")
    add("--samples", type=positive, metavar="N", help="for each cell")
    add("--tool", action="append", choices=peers.TOOLS, help="peers: only this; may be repeated")
    add("--chart", type=Path, metavar="SVG", help="peers: where to write the chart")
    add("--restart", action="store_true", help="recall: start from cold for every symbol")
    add("--scale", action="append", type=float, metavar="X", help="scale: sizes; by default 1, 10")
    add(
        "--checkout",
        action="append",
        type=Path,
        metavar="DIR",
        help="a project of your own, with its dependencies installed; may be repeated",
    )
    add("--patience", type=positive, metavar="SECONDS", help="large: the deadline of slow rows")
    add("--no-bare", action="store_true", help="renames, moves: no bare server's patch, no timing")
    add("--no-peer", action="store_true", help="large, explore, explore-speed: leave out CodeGraph")
    args = parser.parse_intermixed_args()
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    options = Options(
        corpora=args.corpus or [],
        server=args.server,
        seed=args.seed,
        samples=args.samples,
        tools=args.tool,
        chart=args.chart,
        restart=args.restart,
        scales=args.scale or [1, 10],
        checkouts=[path.resolve() for path in args.checkout or []],
        patience=args.patience,
        with_bare=not args.no_bare,
        with_peer=not args.no_peer,
    )
    # As with Ctrl-C: unwind, so that what was started is stopped and the table is printed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = 0
    for suite in args.suites or ["peers"]:
        try:
            SUITES[suite](options)
        except (BenchError, OSError) as error:
            print(f"{suite}: {error}", file=sys.stderr)
            status = 1
        except KeyboardInterrupt:
            return 130
    return status


if __name__ == "__main__":
    sys.exit(main())
