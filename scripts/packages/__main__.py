"""The command line."""

import argparse
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packages.archive import pack_archive
from packages.build import build, own_target
from packages.npm import pack_binary, pack_launcher
from packages.platforms import PLATFORMS
from packages.wheel import pack_wheel


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/package",
        description="Builds asklsp for this machine's platform, and packs it as a wheel, "
        "npm tarballs and an archive.",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="where the packages go")
    parser.add_argument("--binary", type=Path, metavar="FILE", help="pack this, and build nothing")
    args = parser.parse_args()

    target = own_target()
    if target not in PLATFORMS:
        parser.error(f"there are no packages for {target}")
    folder = args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    binary = args.binary.resolve() if args.binary else build(target)

    with ThreadPoolExecutor() as pool:
        jobs = [
            pool.submit(pack_wheel, binary, PLATFORMS[target], folder),
            pool.submit(pack_binary, binary, PLATFORMS[target], folder),
            pool.submit(pack_launcher, folder),
            pool.submit(pack_archive, binary, target, folder),
        ]
    for job in jobs:
        job.result()
    print(*sorted(folder.glob("asklsp-*")), sep="\n")


try:
    main()
except (OSError, subprocess.CalledProcessError) as error:
    raise SystemExit(f"scripts/package: {error}") from error
