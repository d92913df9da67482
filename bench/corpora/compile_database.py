"""A `compile_commands.json` for a project whose build writes none."""

import json
from pathlib import Path


def write_compile_database(root: Path, commands: dict[Path, list[str]]) -> None:
    """`commands` has the compiler and its flags for each file."""
    entries = []
    for file, command in sorted(commands.items()):
        path = str(file.relative_to(root))
        entries.append({"directory": str(root), "file": path, "arguments": [*command, "-c", path]})
    (root / "compile_commands.json").write_text(json.dumps(entries, indent=1))
