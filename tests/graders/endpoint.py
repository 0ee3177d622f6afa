"""A scripted OpenAI-compatible endpoint on loopback, which keeps what it is asked."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "scripted"
KEY = "correct-horse-battery"  # in no provider's shape, so that no pattern can hide it by luck
HANG_UP = "hang up"


class Endpoint(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.models = [MODEL]  # None for a server with no list
        self.list_reply = None  # a status and a body, in place of the list
        self.key = None
        self.can_stream = True
        self.refuse = lambda body: None  # or a status and a message or body, or HANG_UP
        self.checks, self.requests = [], []
        self.hold_after = None  # Later requests wait for `released`.
        self.holding, self.released = threading.Event(), threading.Event()
        self.lock = threading.Lock()

    def handle_error(self, request, client_address):
        """Interrupted clients hang up."""

    def admit(self, body):
        with self.lock:
            log = self.checks if body["messages"][0]["content"] == "Hello" else self.requests
            log.append(body)
            held = log is self.requests and self.hold_after is not None
            held = held and len(log) > self.hold_after
        if held:
            self.holding.set()
            self.released.wait()

    def stop(self):
        self.shutdown()
        self.server_close()
        self.released.set()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.list_reply:
            return self.send(*self.server.list_reply)
        if self.server.models is None:
            return self.fail(404, "Not Found")
        return self.send(200, {"data": [{"id": each} for each in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        key = self.headers["authorization"].removeprefix("Bearer ")
        if self.server.key not in (None, key):
            return self.fail(401, f"Incorrect API key provided: {key}")
        self.server.admit(body)
        if refusal := self.server.refuse(body):
            return None if refusal == HANG_UP else self.fail(*refusal)
        message, streamed = reply_to(body), body.get("stream") and self.server.can_stream
        finish = "tool_calls" if "tool_calls" in message else "stop"
        choice = {"index": 0, "delta" if streamed else "message": message, "finish_reason": finish}
        answer = {
            "id": "scripted",
            "object": "chat.completion.chunk" if streamed else "chat.completion",
            "created": 1,
            "model": body["model"],
            "choices": [choice],
            "usage": {"prompt_tokens": 9, "completion_tokens": 12, "total_tokens": 21},
        }
        return self.send(200, answer, streamed)

    def fail(self, status, message):
        self.send(status, {"error": {"message": message}} if isinstance(message, str) else message)

    def send(self, status, value, streamed=False):
        text = json.dumps(value)
        data = (f"data: {text}\n\ndata: [DONE]\n\n" if streamed else text).encode()
        self.send_response(status)
        self.send_header("content-type", "text/event-stream" if streamed else "application/json")
        self.send_header("content-length", str(len(data)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def task_of(body):
    """The tasks are "What is 100 + N?". None for envlint's endpoint check."""
    found = re.search(r"100 \+ (\d+)", json.dumps(body["messages"]))
    return found and int(found[1])


def reply_to(body):
    """Uses a tool or asks for a hint if it is told to, and gets the odd tasks wrong."""
    task, messages = task_of(body) or 0, body["messages"]
    is_first_turn = all(each["role"] != "assistant" for each in messages)
    if is_first_turn and body.get("tools"):
        arguments = json.dumps({"left": 100, "right": task})
        function = {"name": body["tools"][0]["function"]["name"], "arguments": arguments}
        call = {"index": 0, "id": "call-1", "type": "function", "function": function}
        return {"role": "assistant", "content": None, "tool_calls": [call]}
    if is_first_turn and "hint" in json.dumps(messages):
        return {"role": "assistant", "content": "May I have a hint?"}
    return {
        "role": "assistant",
        "content": f"It is \\boxed{{{100 + task + task % 2}}}",
        "reasoning_content": "Count on from 100.",
    }
