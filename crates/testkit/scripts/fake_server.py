"""A language server for `.fake` files, which plays the faults that its script names.

In the language, `def NAME` declares a name, and the word `BAD` is an error.
The only argument is a JSON object of the fields of `Script`.
"""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urlparse

Json = dict[str, Any]
LIFETIME_SECONDS = 300


@dataclass
class Script:
    log: str  # gets each message, as a line of JSON
    banner: bool = False  # prints text that is no frame
    flood: bool = False  # writes megabytes to stderr
    deaf: bool = False  # stops reading once initialized
    grandchild: bool = False  # starts a process that ignores its parent's death
    loading: bool = False  # knows nothing until the log has a sibling `.loaded`
    inquisitive: bool = False  # holds each answer until its own requests are answered
    respell: bool = False  # escapes every byte of its URIs
    listen: bool = False  # serves a loopback port, which it logs
    calls: int = 0  # a loopback port that it tries to reach as it starts
    diagnostics: str = "pull"  # or "push", "empty_first", "slow" or "silent"
    message: str = "a bad word"
    lacks: list[str] = field(default_factory=list)  # capabilities
    hangs: list[str] = field(default_factory=list)  # methods that get no answer
    crashes: dict[str, int] = field(default_factory=dict)  # how many processes a method kills
    errors: dict[str, list[int]] = field(default_factory=dict)  # codes before a method's answer
    replies: Json = field(default_factory=dict)  # results by method; `{root}` is the root's URI


def path_of(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path))


def ranges(pattern: str, text: str) -> Iterator[Json]:
    for number, line in enumerate(text.split("\n")):
        for match in re.finditer(pattern, line):
            start, end = ({"line": number, "character": at} for at in match.span())
            yield {"start": start, "end": end}


class Server:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.input: IO[bytes] = sys.stdin.buffer
        self.output: IO[bytes] = sys.stdout.buffer
        self.writing = threading.Lock()
        self.root = Path()
        self.documents: dict[Path, str] = {}
        self.backlog: list[Json] = []
        self.loaded = not script.loading

    def record(self, message: Json) -> None:
        with Path(self.script.log).open("a") as log:
            log.write(json.dumps(message) + "\n")

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self.writing:
            self.output.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.output.flush()

    def read(self) -> Json:
        length = 0
        while (line := self.input.readline()) != b"\r\n":
            if not line:
                sys.exit(0)
            if line.lower().startswith(b"content-length"):
                length = int(line.split(b":")[1])
        message: Json = json.loads(self.input.read(length))
        self.record(message)
        return message

    def serve(self) -> None:
        started: Json = {"method": "started", "pid": os.getpid(), "env": os.getenv("FAKE_ENV")}
        if self.script.grandchild:
            nap = ["sleep", str(LIFETIME_SECONDS)]
            started["grandchild"] = subprocess.Popen(nap, stdin=subprocess.DEVNULL).pid
        if self.script.calls:
            with contextlib.suppress(OSError):
                socket.create_connection(("127.0.0.1", self.script.calls)).close()
        listener = socket.create_server(("127.0.0.1", 0)) if self.script.listen else None
        self.record({**started, "port": listener and listener.getsockname()[1]})
        if listener:
            connection, _ = listener.accept()
            self.input, self.output = connection.makefile("rb"), connection.makefile("wb")
        if self.script.banner:
            print("Fake server 1.0: starting up", flush=True)
        while True:
            message = self.backlog.pop(0) if self.backlog else self.read()
            if "method" in message:
                self.handle(message)

    def handle(self, message: Json) -> None:
        method, params, script = message["method"], message.get("params") or {}, self.script
        if script.flood:
            sys.stderr.write("noise\n" * 200_000)
        if Path(script.log).read_text().count('"started"') <= script.crashes.get(method, 0):
            sys.exit("fake: out of cheese")
        if "id" not in message:
            self.notice(method, params)
        elif script.errors.get(method):
            error = {"code": script.errors[method].pop(0), "message": "not now"}
            self.send(id=message["id"], error=error)
        elif method not in script.hangs:
            if script.inquisitive and method == "textDocument/references":
                self.inquire(message["id"])
            self.send(id=message["id"], result=self.answer(method, params))

    def inquire(self, clashing_id: Any) -> None:
        registration = {"id": "r", "method": "workspace/didChangeConfiguration"}
        for key, method, params in [
            (clashing_id, "workspace/configuration", {"items": [{"section": "fake"}]}),
            ("register", "client/registerCapability", {"registrations": [registration]}),
            ("create", "window/workDoneProgress/create", {"token": "unused"}),
            ("edit", "workspace/applyEdit", {"edit": {"changes": {}}}),
            ("unknown", "fake/unknown", {}),
        ]:
            self.send(id=key, method=method, params=params)
            while "method" in (message := self.read()) or message["id"] != key:
                self.backlog.append(message)

    def notice(self, method: str, params: Json) -> None:
        document = params.get("textDocument", {})
        if method == "exit":
            sys.exit(0)
        elif method == "initialized" and self.script.deaf:
            time.sleep(LIFETIME_SECONDS)
        elif method == "initialized" and self.script.loading:
            self.progress(kind="begin", title="Indexing")
            threading.Thread(target=self.load, daemon=True).start()
        elif method == "textDocument/didClose":
            del self.documents[path_of(document["uri"])]
        elif method in ("textDocument/didOpen", "textDocument/didChange"):
            text = params.get("contentChanges", [document])[-1]["text"]
            self.documents[path_of(document["uri"])] = text
            if self.script.diagnostics == "empty_first":
                self.publish(document["uri"], "")
                threading.Timer(0.3, self.publish, [document["uri"], text]).start()
            elif self.script.diagnostics == "slow":
                self.publish(document["uri"], "")
                threading.Thread(target=self.publish_slowly, args=[document["uri"], text]).start()
            elif self.script.diagnostics == "push":
                self.publish(document["uri"], text)

    def progress(self, **value: str) -> None:
        self.send(method="$/progress", params={"token": "load", "value": value})

    def load(self) -> None:
        while not Path(self.script.log).with_suffix(".loaded").exists():
            time.sleep(0.02)
        self.loaded = True
        self.progress(kind="end")

    def problems(self, text: str) -> list[Json]:
        problem = {"severity": 1, "message": self.script.message}
        return [{"range": place, **problem} for place in ranges(r"\bBAD\b", text)]

    def publish_slowly(self, uri: str, text: str) -> None:
        """Works, with no sign of it, for longer than any quiet period."""
        end = time.monotonic() + 3
        while time.monotonic() < end:
            pass
        self.publish(uri, text)

    def publish(self, uri: str, text: str) -> None:
        params = {"uri": uri, "diagnostics": self.problems(text)}
        self.send(method="textDocument/publishDiagnostics", params=params)

    def texts(self) -> dict[Path, str]:
        return {path: path.read_text() for path in self.root.rglob("*.fake")} | self.documents

    def uri_of(self, path: Path) -> str:
        if not self.script.respell:
            return path.as_uri()
        return "file://" + "".join("/" if it == ord("/") else f"%{it:02x}" for it in bytes(path))

    def find(self, pattern: str) -> list[Json]:
        texts = self.texts().items() if self.loaded else {}.items()
        return [
            {"uri": self.uri_of(path), "range": place}
            for path, text in texts
            for place in ranges(pattern, text)
        ]

    def capabilities(self) -> Json:
        offered = ["definition", "references", "hover", "documentSymbol"]
        found: Json = {f"{name}Provider": True for name in offered if name not in self.script.lacks}
        if self.script.diagnostics == "pull":
            found["diagnosticProvider"] = {"interFileDependencies": False}
        return {"textDocumentSync": 1, **found}

    def answer(self, method: str, params: Json) -> Any:
        if method in self.script.replies:
            reply = json.dumps(self.script.replies[method])
            return json.loads(reply.replace("{root}", self.root.as_uri()))
        if method == "initialize":
            self.root = path_of(params["rootUri"])
            return {"capabilities": self.capabilities()}
        if "textDocument" not in params:
            return None
        text = self.texts()[path_of(params["textDocument"]["uri"])]
        lines = text.split("\n")
        if method == "textDocument/diagnostic":
            return {"kind": "full", "items": self.problems(text)}
        if method == "textDocument/documentSymbol":
            return [
                {"name": word_at(lines, it["start"]), "kind": 12, "range": it, "selectionRange": it}
                for it in ranges(r"(?<=def )\w+", text)
            ]
        word = word_at(lines, params["position"])
        if method == "textDocument/hover":
            return {"contents": f"the word {word}"}
        return self.find(rf"(?<=def ){word}\b" if "definition" in method else rf"\b{word}\b")


def word_at(lines: list[str], position: Json) -> str:
    words = re.finditer(r"\w+", lines[position["line"]])
    return next(word[0] for word in words if word.end() >= position["character"])


if __name__ == "__main__":
    Server(Script(**json.loads(sys.argv[1]))).serve()
