"""A stand-in for a model on loopback, so that the environment's real code runs without one."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from envlint.graders.driver.job import SESSION_HEADER
from envlint.graders.protocol import MOST_TURNS, Turn
from envlint.readers.transcript import Message
from envlint.readers.values import Json

_CONTEXT_FULL = {"error": {"message": "This model's maximum context length is exceeded."}}


# Takes a request and its rollout's session. None ends the rollout as a full context would.
NextTurn = Callable[[Json, str], Turn | None]


def dummy_script(request: Json, _: str) -> Turn | None:
    is_full = len(request.get("messages", ())) > 2 * MOST_TURNS
    return None if is_full else Turn(Message("assistant", "(dummy rollout)"))


@contextmanager
def scripted_endpoint(script: NextTurn) -> Iterator[str]:
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.script = script
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    script: NextTurn

    def handle_error(self, request: object, client_address: object) -> None:
        """An interrupted client hangs up, which is not worth a traceback."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        turn = self.server.script(request, self.headers.get(SESSION_HEADER, ""))
        if turn is None:
            return self._send(400, "application/json", json.dumps(_CONTEXT_FULL))
        answer = json.dumps(_completion(request, turn))
        if request.get("stream"):
            return self._send(200, "text/event-stream", f"data: {answer}\n\ndata: [DONE]\n\n")
        return self._send(200, "application/json", answer)

    def log_message(self, format: str, *args: object) -> None:
        """Do not log each request to stderr."""

    def _send(self, status: int, kind: str, body: str) -> None:
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


def _completion(request: Json, turn: Turn) -> Json:
    said, streamed = turn.message, request.get("stream")
    calls = [
        {
            "index": place,
            "id": call.id or f"call_{len(request['messages'])}_{place}",
            "type": "function",
            "function": {"name": call.name, "arguments": call.arguments},
        }
        for place, call in enumerate(said.calls)
    ]
    parts = {"content": said.text, "reasoning_content": said.reasoning, "tool_calls": calls}
    choice = {
        "index": 0,
        "delta" if streamed else "message": {"role": "assistant"}
        | {key: value for key, value in parts.items() if value},
        "finish_reason": "length" if turn.is_cut else "tool_calls" if calls else "stop",
    }
    return {
        "id": "scripted",
        "object": "chat.completion.chunk" if streamed else "chat.completion",
        "created": 0,
        "model": request.get("model"),
        "choices": [choice],
        "usage": {
            "prompt_tokens": 0,
            "completion_tokens": turn.tokens,
            "total_tokens": turn.tokens,
        },
    }
