"""A stand-in for the model on loopback, so that --dummy takes the environment's real path."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# An environment with no turn limit would wait for a sensible reply forever.
_MOST_MESSAGES = 100
_REPLY = {"role": "assistant", "content": "(dummy rollout)"}
_FULL = {"error": {"message": "This model's maximum context length is exceeded."}}


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request: object, client_address: object) -> None:
        """An interrupted client hangs up, which is not worth a traceback."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if len(asked.get("messages", ())) > _MOST_MESSAGES:
            return self._send(400, "application/json", json.dumps(_FULL))
        streamed = asked.get("stream")
        choice = {"index": 0, "delta" if streamed else "message": _REPLY, "finish_reason": "stop"}
        answer = json.dumps(
            {
                "id": "dummy",
                "object": "chat.completion.chunk" if streamed else "chat.completion",
                "created": 0,
                "model": asked.get("model"),
                "choices": [choice],
                "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
            }
        )
        if streamed:
            return self._send(200, "text/event-stream", f"data: {answer}\n\ndata: [DONE]\n\n")
        return self._send(200, "application/json", answer)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not news."""

    def _send(self, status: int, kind: str, body: str) -> None:
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


@contextmanager
def dummy_endpoint() -> Iterator[str]:
    with _Server(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
