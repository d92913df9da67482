"""Moves random files, with asklsp and with the bare server's `willRenameFiles`."""

import random
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.checkouts.compilers.base import Change
from bench.checkouts.declarations import TEST_WEIGHT
from bench.checkouts.languages import is_test
from bench.lsp import Lsp
from bench.options import Options
from bench.report import Report
from bench.rpc import Json
from bench.sandbox import Sandbox
from bench.suites.patches.applying import steps_of
from bench.suites.patches.trial import Trial, for_each_checkout

SAMPLES = 20
NEW_FOLDER = "relocated"
# The language or a tool finds these by their names.
FIXED_NAMES = {
    *("__init__.py", "__main__.py", "conftest.py", "setup.py", "conf.py", "noxfile.py"),
    *("lib.rs", "main.rs", "mod.rs", "build.rs"),
    *("package-info.java", "module-info.java"),
}


@dataclass(frozen=True)
class Move:
    source: Path
    destination: Path

    def __str__(self) -> str:
        return f"{self.source} -> {self.destination}"

    @property
    def old_name(self) -> str:
        return _stem(self.source)

    @property
    def new_name(self) -> str:
        return _stem(self.destination)

    @property
    def moved(self) -> dict[str, str]:
        return {str(self.source): str(self.destination)}

    def is_done(self, sandbox: Sandbox, change: Change) -> bool:
        has_left = not (sandbox.root / self.source).exists()
        return has_left and (sandbox.root / self.destination).exists()


def run(options: Options) -> None:
    caption = f"Moves drawn with seed {options.seed}, judged by the project's compiler."
    with Report("moves", caption, options) as report:
        for_each_checkout(report, options, _measure)


def _measure(trial: Trial, options: Options) -> None:
    chance = random.Random(options.seed)
    files = [Path(path) for path in trial.judge.sources]
    movable = [
        file for file in files if file.name not in FIXED_NAMES and ".config." not in file.name
    ]
    movable.sort(key=lambda file: chance.expovariate(_weight(file)))

    for source in movable[: options.samples or SAMPLES]:
        move = Move(source, _destination(source, files, chance))
        trial.try_asklsp(move, "move", str(move.source), str(move.destination))
        if options.with_bare:
            trial.try_server(move, partial(_servers_edit, trial.lsp, move))


def _weight(file: Path) -> float:
    """Little imports a test, so moving one proves little."""
    return TEST_WEIGHT if is_test(str(file)) else 1


def _destination(source: Path, files: list[Path], chance: random.Random) -> Path:
    """A new name, a new folder, or another folder of the same part of the project."""
    choices = [source.with_name(_new_file_name(source))]

    # Where a test lies decides its fixtures and whether it is run, which no patch can mend.
    if is_test(str(source)):
        return choices[0]
    choices.append(source.parent / NEW_FOLDER / source.name)

    neighbours = [file for file in files if file.parts[0] == source.parts[0]]
    folders = sorted({file.parent for file in neighbours if not is_test(str(file))})
    free = [folder / source.name for folder in folders if folder / source.name not in files]
    if free:
        choices.append(chance.choice(free))
    return chance.choice(choices)


def _new_file_name(file: Path) -> str:
    """Keeps what tools read in a name: `test_` before it, and `_test` or `_windows` after."""
    stem = _stem(file)
    if file.suffix == ".go" or stem.endswith("_test"):
        return f"moved_{file.name}"
    suffix = "Moved" if stem[0].isupper() else "_moved"
    return file.name.replace(stem, stem + suffix, 1)


def _stem(file: Path) -> str:
    return file.name.lstrip(".").partition(".")[0]


def _servers_edit(lsp: Lsp, move: Move) -> Json:
    """What an editor does: the server's edits, and then the move."""
    uris = {
        "oldUri": (lsp.sandbox.root / move.source).as_uri(),
        "newUri": (lsp.sandbox.root / move.destination).as_uri(),
    }
    lsp.document(str(move.source))
    lsp.wait_ready()

    steps = steps_of(lsp.ask("workspace/willRenameFiles", files=[uris]) or {})
    is_moved = any(step.get("oldUri") == uris["oldUri"] for step in steps)
    return {"documentChanges": steps if is_moved else [*steps, {"kind": "rename", **uris}]}
