"""A placeholder model on loopback, so that --dummy runs the environment's real code."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# An environment with no turn limit would never end, so a long chat gets a context-length error.
_MAX_MESSAGES = 100
_REPLY = {"role": "assistant", "content": "(dummy rollout)"}
_CONTEXT_FULL = {"error": {"message": "This model's maximum context length is exceeded."}}


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request: object, client_address: object) -> None:
        """An interrupted client hangs up, which is not worth a traceback."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if len(request.get("messages", ())) > _MAX_MESSAGES:
            return self._send(400, "application/json", json.dumps(_CONTEXT_FULL))
        streamed = request.get("stream")
        choice = {"index": 0, "delta" if streamed else "message": _REPLY, "finish_reason": "stop"}
        answer = json.dumps(
            {
                "id": "dummy",
                "object": "chat.completion.chunk" if streamed else "chat.completion",
                "created": 0,
                "model": request.get("model"),
                "choices": [choice],
                "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
            }
        )
        if streamed:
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


@contextmanager
def dummy_endpoint() -> Iterator[str]:
    with _Server(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
