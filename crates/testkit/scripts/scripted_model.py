"""A model endpoint on loopback that makes the tool calls of a script, and logs each request.

Usage: scripted_model.py LOG CALLS, where CALLS is a JSON list of {"name", "arguments"}.
A call with "until" is made again and again, for as long as the request lacks that text.
It prints its port, and serves until standard input closes. It speaks Anthropic's Messages,
OpenAI's Responses and Chat Completions, and Gemini's API. As a proxy, it refuses everything.
"""

import json
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
LAST_WORDS = "Done."
MOST_REPEATS = 20


def messages_stream(call: Json | None) -> Iterator[Json]:
    if call:
        block = {"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": LAST_WORDS}

    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"type": "message", "role": "assistant", "content": [], "usage": usage}
    stop_reason = "tool_use" if call else "end_turn"
    yield {"type": "message_start", "message": {**message, "id": call["id"] if call else "last"}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}
    yield {"type": "message_stop"}


def responses_stream(call: Json | None) -> Iterator[Json]:
    item: Json
    if call and isinstance(call["arguments"], str):
        text_call = {"name": call["name"], "input": call["arguments"]}
        item = {**text_call, "type": "custom_tool_call", "call_id": call["id"]}
    elif call:
        arguments = json.dumps(call["arguments"])
        item = {**call, "type": "function_call", "call_id": call["id"], "arguments": arguments}
    else:
        text = {"type": "output_text", "text": LAST_WORDS}
        item = {"type": "message", "role": "assistant", "content": [text]}

    yield {"type": "response.created", "response": {"id": "response"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "response"}}


def completions_stream(call: Json | None) -> Iterator[Json]:
    delta: Json = {"role": "assistant", "content": LAST_WORDS}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        tool_call = {"index": 0, "id": call["id"], "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool_call]}

    chunk = {"id": "completion", "object": "chat.completion.chunk", "model": "scripted"}
    finish_reason = "tool_calls" if call else "stop"
    yield {**chunk, "choices": [{"index": 0, "delta": delta}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}]}


def gemini_stream(call: Json | None) -> Iterator[Json]:
    part: Json = {"text": LAST_WORDS}
    if call:
        part = {"functionCall": {"id": call["id"], "name": call["name"], "args": call["arguments"]}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


STREAMS = {
    "/messages": messages_stream,
    "/responses": responses_stream,
    "/chat/completions": completions_stream,
    ":streamGenerateContent": gemini_stream,
}


def next_call(request: Json, calls: list[Json]) -> Json | None:
    """The first call that the conversation lacks. A request with no tools is a side question."""
    conversation = json.dumps(request)
    # Codex lists its tools among the messages.
    if '"tools": [{' not in conversation:
        return None

    for number, call in enumerate(calls):
        if "until" in call and call["until"] in conversation:
            continue
        for repeat in range(MOST_REPEATS if "until" in call else 1):
            call_id = f"scripted_{number}_{repeat:02}"
            if call_id not in conversation:
                return {"id": call_id, "name": call["name"], "arguments": call["arguments"]}
    return None


def serve(log: Path, calls: list[Json]) -> ThreadingHTTPServer:
    log_lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, format: str, *args: Any) -> None:
            """Nobody reads standard error, whose pipe would fill up."""

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            path = self.path.partition("?")[0]
            stream = next((each for end, each in STREAMS.items() if path.endswith(end)), None)
            if not stream:
                self.send_error(404)
                return

            request = json.loads(body)
            with log_lock, log.open("a") as file:
                print(json.dumps(request), file=file)

            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in stream(next_call(request, calls)):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)


def main() -> None:
    server = serve(Path(sys.argv[1]), json.loads(sys.argv[2]))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
