"""A generated Python workspace, whose answers are known by construction."""

from dataclasses import dataclass

from bench.symbols import Place, Symbol

FILES, BIG_FILE_BYTES = 10_000, 900_000
FILES_IN_PACKAGE, LINES_IN_FILE = 100, 50
# One file in twenty calls the common symbol ten times; another is touched by the branch.
EVERY, CALLS = 20, 10
COMMON, BIG = "core.py:common_helper", "big.py"


@dataclass(frozen=True)
class Workspace:
    """At scale 10: 100,000 files, 5 million lines, 50,000 uses, 9 MB, 5,000 files switched."""

    scale: float

    @property
    def count(self) -> int:
        return max(int(FILES * self.scale), FILES_IN_PACKAGE)

    @property
    def common_references(self) -> int:
        """The calls, an import in each calling file, and the declaration."""
        return len(range(0, self.count, EVERY)) * (CALLS + 1) + 1

    def files(self) -> dict[str, str]:
        files = {path(n): module(n) for n in range(self.count)}
        packages = {name.partition("/")[0] for name in files}
        size = len(_big_function(0))
        return {
            **files,
            **{f"{package}/__init__.py": "" for package in packages},
            "core.py": "def common_helper(value: int) -> int:\n    return value\n",
            BIG: "".join(map(_big_function, range(int(BIG_FILE_BYTES * self.scale) // size))),
            "pyproject.toml": '[project]\nname = "generated"\nversion = "0"\n',
        }

    def branch(self) -> dict[str, str]:
        """What the other branch changes: in these files, every line moves down by one."""
        return {path(n): "# moved\n" + module(n) for n in range(1, self.count, EVERY)}


def path(n: int) -> str:
    return f"pkg_{n // FILES_IN_PACKAGE:04}/mod_{n:06}.py"


def entry(n: int) -> Symbol:
    """The function that module n declares, and only module n + 1 uses."""
    return Symbol(f"entry_{n:06}", path(n), 4, 5)


def references(n: int, moved: bool = False) -> set[Place]:
    return {entry(n).place, Place(path(n + 1), 1 + moved), Place(path(n + 1), 5 + moved)}


def module(n: int) -> str:
    previous, calls_common = max(n - 1, 0), n % EVERY == 0
    source = path(previous).removesuffix(".py").replace("/", ".")
    lines = [
        f"from {source} import {entry(previous).name}" if n else "",
        "from core import common_helper" if calls_common else "",
        "",
        f"def {entry(n).name}(value: int) -> int:",
        f"    value = {entry(previous).name}(value)" if n else "    value += 1",
        *[f"    value = {'common_helper' if calls_common else 'abs'}(value)"] * CALLS,
        "    return value",
        "",
        f"class Record{n:06}:",
    ]
    while len(lines) < LINES_IN_FILE:
        step = len(lines)
        lines += [f"    def step_{step}(self, value: int) -> int:", f"        value += {step}"]
        lines += ["        return value", ""]
    return "\n".join(lines) + "\n"


def big_function(n: int) -> str:
    return f"big_{n:07}"


def _big_function(n: int) -> str:
    body = "    value = value * 31 + 7\n" * 8
    return f"def {big_function(n)}(value: int) -> int:\n{body}    return value\n\n"
