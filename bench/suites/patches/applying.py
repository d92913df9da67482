"""Turns asklsp's answer, or a server's `WorkspaceEdit`, into changed files."""

import base64
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.errors import BenchError
from bench.rpc import Json
from bench.sandbox import Sandbox

# Changes the files of a sandbox, or raises `PatchError`.
Patch = Callable[[Sandbox], None]


class PatchError(BenchError):
    """The patch does not fit the files."""


def patch_of_answer(answer: Json) -> Patch | None:
    if "contentBase64" in answer:
        return partial(_git_apply, base64.b64decode(answer["contentBase64"]))
    if answer.get("content"):
        return partial(_git_apply, answer["content"].encode())
    return None


def patch_of_edit(edit: Json, origin: Sandbox) -> Patch:
    """`origin` is the copy that the server works in, which its URIs lead to."""
    return partial(_apply_steps, steps_of(edit), origin)


def steps_of(edit: Json) -> list[Json]:
    """The `documentChanges` of a `WorkspaceEdit` in either of its forms."""
    changes = edit.get("changes") or {}
    as_steps = [{"textDocument": {"uri": uri}, "edits": edits} for uri, edits in changes.items()]
    return edit.get("documentChanges") or as_steps


def _git_apply(diff: bytes, sandbox: Sandbox) -> None:
    file = sandbox.home / "answer.patch"
    file.write_bytes(diff)

    done = sandbox.run("git", "apply", file)
    if done.returncode:
        raise PatchError(done.stderr)


def _apply_steps(steps: list[Json], origin: Sandbox, sandbox: Sandbox) -> None:
    def file_of(uri: str) -> Path:
        path = Path(origin.relative(uri))
        if path.is_absolute() or sandbox.run("git", "check-ignore", path).returncode == 0:
            raise PatchError(f"it edits {path}, which is not the project's")
        return sandbox.root / path

    for step in steps:
        match step:
            case {"kind": "rename", "oldUri": old, "newUri": new}:
                file_of(new).parent.mkdir(parents=True, exist_ok=True)
                file_of(old).rename(file_of(new))
            case {"kind": "create", "uri": uri}:
                file_of(uri).parent.mkdir(parents=True, exist_ok=True)
                file_of(uri).touch()
            case {"kind": "delete", "uri": uri}:
                file_of(uri).unlink()
            case {"textDocument": {"uri": uri}, "edits": edits}:
                _edit_text(file_of(uri), edits)


def _edit_text(file: Path, edits: list[Json]) -> None:
    # LSP counts columns in UTF-16 units, so the text is edited in that encoding.
    text = file.read_bytes().decode(errors="surrogateescape")
    line_starts = [0]
    for line in re.split(r"(?<=\n)", text):
        line_starts.append(line_starts[-1] + len(_utf16(line)))

    def offset(position: Json) -> int:
        return int(line_starts[position["line"]] + 2 * position["character"])

    units = bytearray(_utf16(text))
    in_order = sorted(edits, key=lambda each: offset(each["range"]["start"]))

    # From the end, so that the offsets of the others stay right.
    for edit in reversed(in_order):
        start = offset(edit["range"]["start"])
        end = offset(edit["range"]["end"])
        units[start:end] = _utf16(edit["newText"])

    edited = units.decode("utf-16-le", errors="surrogatepass")
    file.write_bytes(edited.encode(errors="surrogateescape"))


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le", errors="surrogatepass")
