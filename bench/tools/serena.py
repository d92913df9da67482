"""Serena, with its tools interface. Its lines start at 0."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.cache import cached
from bench.checkouts.compilers.java import MAVEN
from bench.errors import BenchError, UnsupportedError
from bench.languages import Language
from bench.mcp import Mcp
from bench.process import must
from bench.sandbox import Sandbox
from bench.servers import SERVERS
from bench.symbols import Place, Symbol
from bench.tools.base import Reply, Tool
from bench.tools.install import from_pypi

VERSION = "2.1.0"
# By default it withholds a long answer.
NO_LIMIT = 10**9
LOMBOK = "org.projectlombok:lombok:1.18.42"


class Serena(Tool):
    def __init__(self, sandbox: Sandbox, language: Language, server: str) -> None:
        super().__init__(sandbox, language, server)
        if server != language.peer_server:
            raise UnsupportedError
        self.program = from_pypi("serena-agent", VERSION) / "bin" / "serena"
        key = "cpp" if language.id == "c" else language.id
        config = {
            "agent_interface": "tools",
            "projects": [],
            "web_dashboard": False,
            "trusted_project_path_patterns": [str(sandbox.root)],
            "ls_specific_settings": {key: _installed_server(server)},
        }
        # JSON is YAML.
        sandbox.configure(".serena/serena_config.yml", json.dumps(config))
        project = {"project_name": "bench", "language_servers": [key]}
        sandbox.write({".serena/project.yml": json.dumps(project)})
        sandbox.env["SERENA_USAGE_REPORTING"] = "false"

    def connect(self) -> None:
        flags = ["--project", str(self.sandbox.root), "--context", "claude-code"]
        self._mcp = Mcp(self.sandbox, self.program, "start-mcp-server", *flags)

    def references(self, symbol: Symbol) -> Reply:
        def ask(name_path: str) -> str:
            tool = "find_referencing_symbols"
            return self._call(tool, name_path=name_path, relative_path=symbol.path)

        try:
            text = ask(f"/{symbol.name}")
        except BenchError as error:
            if f"{symbol.name}[0]" in str(error):
                text = ask(f"/{symbol.name}[0]")  # It wants one of the overloads named.
            elif generic := self._with_type_parameters(symbol):
                text = ask(f"/{generic}")
            else:
                raise
        return Reply(
            text,
            lambda: {
                Place(path, int(line) + 1)
                for path, found in json.loads(text).items()
                for snippet in _values(found, "content_around_reference")
                for line in re.findall(r"^ +> *(\d+):", snippet, re.MULTILINE)
            },
        )

    def definition(self, use: Symbol) -> Reply:
        return self._declaration(use, include_info=False)

    def hover(self, use: Symbol) -> Reply:
        return self._declaration(use, include_info=True)

    def outline(self, path: str) -> Reply:
        return Reply(self._call("get_symbols_overview", relative_path=path))

    def find(self, name: str) -> Reply:
        text = self._call("find_symbol", name_path_pattern=name)
        return Reply(text, lambda: _bodies(json.loads(text)))

    def diagnostics(self, path: str) -> Reply:
        text = self._call("get_diagnostics_for_file", relative_path=path)
        return Reply(
            text, lambda: {Place(path, at["line"] + 1) for at in _values(json.loads(text), "start")}
        )

    def _with_type_parameters(self, symbol: Symbol) -> str | None:
        """In Java they are part of a type's name, as an agent would see in the file's outline."""
        generic = re.search(rf'"({symbol.name}<[^"]*>)"', self.outline(symbol.path).text)
        return generic[1] if generic else None

    def _declaration(self, use: Symbol, *, include_info: bool) -> Reply:
        # It takes a pattern, not a position.
        regex = rf"\A(?:[^\n]*\n){{{use.line - 1}}}.{{{use.column - 1}}}({use.name})"
        text = self.mcp.call(
            "find_declaration", relative_path=use.path, regex=regex, include_info=include_info
        )
        return Reply(text, lambda: _bodies([json.loads(text)]))

    def _call(self, tool: str, **arguments: str) -> str:
        return self.mcp.call(tool, max_answer_chars=NO_LIMIT, **arguments)


def _installed_server(server: str) -> dict[str, str]:
    """The settings that keep it from downloading a server of its own."""
    program = SERVERS[server].command[0]
    if server != "jdtls":
        return {"ls_path": program}

    # It starts jdtls by itself, and always with Lombok.
    def download(folder: Path) -> None:
        copy = f"{MAVEN} dependency:copy -Dartifact={LOMBOK} -DoutputDirectory=."
        must("sh", "-c", copy, cwd=folder)

    lombok = next(cached("peers/lombok", download).glob("*.jar"))
    return {"jdtls_path": str(Path(program).resolve().parent.parent), "lombok_path": str(lombok)}


def _bodies(symbols: list[Any]) -> set[Place]:
    """It gives a symbol's extent, not the line of its name."""
    return {
        Place(symbol["relative_path"], line + 1)
        for symbol in symbols
        for body in _values(symbol, "body_location")
        for line in range(body["start_line"], body["end_line"] + 1)
    }


def _values(tree: Any, key: str) -> Iterator[Any]:
    """The values under `key`, at any depth."""
    if isinstance(tree, dict):
        if key in tree:
            yield tree[key]
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from _values(branch, key)
