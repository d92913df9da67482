"""Puts a statement at the start of a function's body."""

import ast
import re

from bench.checkouts.declarations import CALLABLES, Declaration
from bench.checkouts.languages import Language

RUST_TESTS = re.compile(r"#\[cfg\(.*\btest\b.*\)\]\s*mod \w+ \{|#\[test\]")


def with_first_statement(
    text: str, function: Declaration, language: Language, statement: str
) -> str | None:
    """The file's new text; None if the function has no such place."""
    if language.id == "python":
        return _in_indented(text, function, statement)
    return _in_braced(text, function, statement)


def _in_indented(text: str, function: Declaration, statement: str) -> str | None:
    for node in ast.walk(ast.parse(text)):
        if (
            isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            and node.lineno == function.symbol.line
        ):
            statements = node.body[1:] if ast.get_docstring(node) else node.body
            break
    else:
        return None

    # An overload or a protocol's method is never run.
    if not statements or ast.unparse(statements[0]) == "...":
        return None

    first = statements[0]
    lines = text.split("\n")
    indentation = lines[first.lineno - 1][: first.col_offset]
    if indentation.strip():
        return None

    decorators = getattr(first, "decorator_list", [])
    first_line = min(each.lineno for each in [first, *decorators])
    lines.insert(first_line - 1, indentation + statement)
    return "\n".join(lines)


def _in_braced(text: str, function: Declaration, statement: str) -> str | None:
    lines = text.splitlines(keepends=True)
    before = "".join(lines[: function.symbol.line - 1])
    source = "".join(lines[function.symbol.line - 1 : function.last_line])

    opening = _last_block(source)
    if opening is None or not source.startswith("{\n", opening):
        return None
    header = source[:opening]

    is_function = function.kind in CALLABLES or header.rstrip().endswith("=>")
    is_body = "(" in header and header.count("(") == header.count(")")
    # Rust's compiler runs a `const fn` itself, and its tests share a file with the code.
    if not is_function or not is_body or "const fn" in header or RUST_TESTS.search(before):
        return None

    # On the same line, since a doc test is named by its line.
    body = len(before) + opening + 1
    return f"{text[:body]} {statement}{text[body:]}"


def _last_block(source: str) -> int | None:
    """Where the brace is that the last one closes."""
    depth = 0
    for index in range(source.rfind("}"), -1, -1):
        if source[index] == "}":
            depth += 1
        elif source[index] == "{":
            depth -= 1
            if depth == 0:
                return index
    return None
