"""Edits to a declaration: some are likely to break its users, and some are harmless."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bench.checkouts.bodies import with_first_statement
from bench.checkouts.declarations import CALLABLES, Declaration
from bench.checkouts.languages import Language

# Each table is by language, and a language that is left out has no such edit.
PARAMETER = {
    "python": "bench_extra: bytes",
    "typescript": "benchExtra: symbol",
    "rust": "_bench_extra: ()",
    "go": "benchExtra chan int",
    "c": "double *bench_extra",
    "java": "Void benchExtra",
}
# The group is the present type.
RETURN_TYPE = {
    "python": (r"\) -> (.+):$", "memoryview"),
    "typescript": (r"\): ([^=]+) \{$", "symbol"),
    "rust": (r"\) -> (.+) \{$", "(u8, u8, u8)"),
    "go": (r"\) ([\w.*\[\]]+) \{$", "chan int"),
    "c": (r"^\s*(?:static |inline |virtual )*(int|bool|size_t|double) ", "void"),
    "java": (r"^\s*(?:(?:public|protected|private|static|final) )*([\w.<>\[\]]+) \w+\(", "Void"),
}
EXPORT = {"typescript": r"^export (?!default)", "rust": r"\bpub(\(\w+\))? ", "java": r"\bpublic "}
# The first pattern that the header has gives the member.
REQUIRED_MEMBER = {
    "python": [(r"^class .*:$", "    bench_extra: bytes")],
    "typescript": [(r"\b(interface|type) .*\{$", "benchExtra: symbol;")],
    "rust": [
        (r"\btrait .*\{$", "fn bench_extra(&self);"),
        (r"\b(struct|enum) .*\{$", "Bench: (),"),
    ],
    "go": [(r"\binterface \{$", "BenchExtra()"), (r"\bstruct \{$", "BenchExtra chan int")],
    "c": [(r"\bclass .*\{$", "virtual void bench_extra() = 0;")],
    "java": [(r"\b(interface|abstract class) .*\{$", "abstract void benchExtra();")],
}
EARLY_RETURN = {
    "python": "if id(0): return memoryview(b'')",
    "typescript": "if (Date.now()) return Symbol();",
}
HARMLESS_STATEMENT = {
    "python": "id(0)",
    "typescript": "Date.now();",
    "rust": "let _ = 0;",
    "go": "_ = 0;",
    "c": "(void)0;",
    "java": "System.nanoTime();",
}

RECEIVER = r"(\s*(&('\w+ )?)?(mut )?(self|cls)\b[^,)]*)?"
# A line that belongs to the declaration below it.
PRELUDE = re.compile(r"\s*(@|#\[|///|template\b)")


@dataclass(frozen=True)
class Target:
    declaration: Declaration
    # Of its whole file.
    text: str
    language: Language

    @property
    def line(self) -> str:
        return self.text.split("\n")[self.declaration.symbol.line - 1]

    def with_line(self, line: str) -> str:
        lines = self.text.split("\n")
        lines[self.declaration.symbol.line - 1] = line
        return "\n".join(lines)

    def with_statement(self, statement: str | None) -> str | None:
        if not statement:
            return None
        return with_first_statement(self.text, self.declaration, self.language, statement)


def rename(target: Target) -> str | None:
    symbol = target.declaration.symbol
    end = symbol.column - 1 + len(symbol.name)
    return target.with_line(f"{target.line[:end]}Renamed{target.line[end:]}")


def add_parameter(target: Target) -> str | None:
    name = re.escape(target.declaration.symbol.name)
    head = re.search(rf"\b{name} ?(<[^(]*>|\[[^(]*\])?\({RECEIVER}", target.line)
    parameter = PARAMETER.get(target.language.id)
    if not head or not parameter or target.declaration.kind not in CALLABLES:
        return None

    before = target.line[: head.end()]
    after = re.sub(r"^void\)", ")", target.line[head.end() :])
    if not before.endswith("("):
        return target.with_line(f"{before}, {parameter}{after}")
    separator = "" if after.startswith(")") else ", "
    return target.with_line(f"{before}{parameter}{separator}{after}")


def change_return_type(target: Target) -> str | None:
    if target.declaration.kind not in CALLABLES or target.language.id not in RETURN_TYPE:
        return None
    pattern, new_type = RETURN_TYPE[target.language.id]
    old = re.search(pattern, target.line)
    return old and target.with_line(
        target.line[: old.start(1)] + new_type + old.string[old.end(1) :]
    )


def return_another_type(target: Target) -> str | None:
    """Where the type is inferred, a change to the body is one to the signature."""
    return target.with_statement(EARLY_RETURN.get(target.language.id))


def delete(target: Target) -> str | None:
    lines = target.text.split("\n")
    start = target.declaration.symbol.line - 1
    while start and PRELUDE.match(lines[start - 1]):
        start -= 1
    return "\n".join(lines[:start] + lines[target.declaration.last_line :])


def stop_exporting(target: Target) -> str | None:
    pattern = EXPORT.get(target.language.id)
    if not pattern or not re.search(pattern, target.line):
        return None
    return target.with_line(re.sub(pattern, "", target.line, count=1))


def add_required_member(target: Target) -> str | None:
    if target.declaration.kind != "type":
        return None
    for pattern, member in REQUIRED_MEMBER.get(target.language.id, []):
        if re.search(pattern, target.line):
            # An enum's member is a variant.
            member = "Bench," if "enum " in target.line else member
            return target.with_line(f"{target.line}\n{member}")
    return None


def delete_file(target: Target) -> str | None:
    return ""


def add_statement(target: Target) -> str | None:
    return target.with_statement(HARMLESS_STATEMENT.get(target.language.id))


def add_blank_lines(target: Target) -> str | None:
    return target.text.replace("\n\n", "\n\n\n\n", 1)


# Gives the file's new text, which is empty to delete it, or None if the edit does not fit.
Kind = Callable[[Target], str | None]
KINDS: list[Kind] = [
    add_statement,
    rename,
    add_parameter,
    change_return_type,
    delete,
    add_required_member,
    return_another_type,
    stop_exporting,
    delete_file,
    add_blank_lines,
]
