"""JSON-RPC with a child process, framed as MCP or as LSP does it."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from typing import Any

from bench.errors import BenchError

Json = dict[str, Any]
TIMEOUT_SECONDS = 120.0
EXIT_SECONDS = 5


class RpcError(BenchError):
    def __init__(self, error: Json) -> None:
        super().__init__(f"{error.get('code')}: {error.get('message')}")
        self.code = error.get("code")


class Connection:
    """One request at a time. Subclasses see what the other side sends unasked."""

    def __init__(self, process: subprocess.Popen[bytes], *, headers: bool) -> None:
        assert process.stdin and process.stdout
        self.process = process
        self._input, self._output = process.stdin, process.stdout
        self._headers = headers
        self._last_id = 0
        # Reading on a thread lets the child write while we do, whatever the sizes.
        self._inbox: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def answer(self, method: str, params: Any) -> Any:
        """The result for a request of the other side's; for a notification it is dropped."""
        return {}

    def notify(self, method: str, params: Json | None) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: Json | None) -> Any:
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            message = self._receive(deadline, method)
            if "method" not in message and message.get("id") == self._last_id:
                if "error" in message:
                    raise RpcError(message["error"])
                return message.get("result")

    def wait_until(
        self, holds: Callable[[], bool], what: str, seconds: float = TIMEOUT_SECONDS
    ) -> None:
        deadline = time.monotonic() + seconds
        while not holds():
            self._receive(deadline, what)

    def _receive(self, deadline: float, what: str) -> Json:
        try:
            message = self._inbox.get(timeout=max(0, deadline - time.monotonic()))
        except queue.Empty:
            raise BenchError(f"{what}: no answer in time") from None
        if message is None:
            self._inbox.put(None)
            raise BenchError(f"{what}: the process ended")
        if "method" in message:
            result = self.answer(message["method"], message.get("params"))
            if "id" in message:
                self._send({"id": message["id"], "result": result})
        return message

    def _send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        frame = b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
        self._input.write(frame if self._headers else body + b"\n")
        self._input.flush()

    def _read(self) -> None:
        try:
            length = 0
            for line in self._output:
                if not self._headers:
                    if line.startswith(b"{"):
                        self._inbox.put(json.loads(line))
                elif line.lower().startswith(b"content-length:"):
                    length = int(line.partition(b":")[2])
                elif length and not line.strip():
                    self._inbox.put(json.loads(self._output.read(length)))
                    length = 0
        except ValueError:
            pass  # A frame cut short by a kill.
        finally:
            self._inbox.put(None)
