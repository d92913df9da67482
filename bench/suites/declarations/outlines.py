"""Reads a server's outline of a file, and finds its entries in asklsp's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bench.lsp import Lsp
from bench.rpc import Json
from bench.symbols import Symbol

# LSP's numbers: class, enum, interface, struct, and type parameter, which some use for an alias.
TYPES = {5, 10, 11, 23, 26}
# Method, constructor, function and operator.
CALLABLES = {6, 9, 12, 25}

# What servers call a function or a type that has no name, such as `map() callback`.
MADE_UP = re.compile(
    r"^$|^<\w+>$|^\((anonymous|unnamed)|\) callback$|^new .*\{\.\.\.\}$|^\[\d|^\[\.\.\."
)


@dataclass(frozen=True)
class Declaration:
    # As the server prints it, after the name of the type that it is listed in.
    name: str
    # The last word of that, and where it stands.
    symbol: Symbol
    # False if the source lacks that word, since the server or a macro made it up, and in a file
    # that the server cannot compile.
    counts: bool
    is_type: bool

    @property
    def path(self) -> str:
        return self.symbol.path

    def __str__(self) -> str:
        return f"{self.symbol.place} {self.name}"


def listed_by(lsp: Lsp, path: str) -> list[Declaration]:
    """The functions, methods and types of a file, at any depth."""
    document = lsp.document(path)
    lsp.wait_ready()
    reply = lsp.ask("textDocument/documentSymbol", textDocument=document)
    is_reliable = not lsp.lacks_header(path)
    lsp.close(path)

    lines = lsp.sandbox.read(path).split("\n")
    listed = _declarations(reply or [], path, lines, owner=None)
    return [each if is_reliable else replace(each, counts=False) for each in listed]


def _declarations(
    symbols: list[Json], path: str, lines: list[str], owner: str | None
) -> Iterator[Declaration]:
    for symbol in symbols:
        if symbol["kind"] in TYPES | CALLABLES:
            yield _declaration(symbol, path, lines, owner)

        is_named_type = symbol["kind"] in TYPES and not MADE_UP.search(symbol["name"])
        inner_owner = symbol["name"] if is_named_type else None
        yield from _declarations(symbol.get("children") or [], path, lines, inner_owner)


def _declaration(symbol: Json, path: str, lines: list[str], owner: str | None) -> Declaration:
    has_namespace = "\\" in symbol["name"]
    name = f"{owner}.{symbol['name']}" if owner and not has_namespace else symbol["name"]
    word = _last_word(symbol["name"])
    selection = symbol.get("selectionRange") or symbol["location"]["range"]
    start = selection["start"]

    # Lua's server calls a function with no name after the call or the statement that it is in.
    selected = lines[start["line"]][start["character"] :]
    is_anonymous = MADE_UP.search(symbol["name"]) or re.match(r"function\s*\(", selected)

    # clangd lists the first `struct node *next` as a declaration of `node`.
    is_type = symbol["kind"] in TYPES
    only_uses = is_type and re.match(rf"{re.escape(word)}( *\*| +\w+;)", selected)

    spelling = re.compile(rf"(?<![\w$]){re.escape(word)}(?![\w$])")
    if word and not is_anonymous and not only_uses:
        column = start["character"]
        for line in range(start["line"], min(selection["end"]["line"] + 1, len(lines))):
            if found := spelling.search(lines[line], column):
                return Declaration(
                    name, Symbol(word, path, line + 1, found.start() + 1), True, is_type
                )
            column = 0
    return Declaration(
        name, Symbol(word, path, start["line"] + 1, start["character"] + 1), False, is_type
    )


def _last_word(name: str) -> str:
    """`put` for `Pen<T>::put(int)` and `(*Pen).put`; `operator` for `Pen::operator<<`."""
    if re.search(r"\boperator\b", name):
        return "operator"
    without_arguments = re.sub(r"(?<=\w)(<.*>|\(.*\).*)", "", name)
    words = re.findall(r"[\w$]+", without_arguments)
    return words[-1] if words else ""


def flatten(items: list[Json]) -> Iterator[Json]:
    for item in items:
        yield item
        yield from flatten(item.get("children", []))


def counterpart(declaration: Declaration, items: list[Json]) -> Json | None:
    """The item that is on the same line, and has the same word in its name."""
    symbol = declaration.symbol
    for item in items:
        if item["line"] == symbol.line and symbol.name in re.findall(r"[\w$]+", item["name"]):
            return item
    return None
