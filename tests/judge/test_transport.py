"""How a request reaches its endpoint: deadlines, redirects, proxies and certificates."""

import json
import shutil
import ssl
import subprocess
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.judge.support import JUDGED, only_judging
from tests.support import HEALTHY

KEY = "judge-key-1234"
PASS = json.dumps({"verdict": "pass", "reason": "Fine.", "quotes": []})
COMPLETION = json.dumps({"choices": [{"message": {"content": PASS}}]}).encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["content-length"]))
        self.server.seen.append(self)
        with suppress(OSError):
            self.server.answer(self)

    def reply(self, status=200, body=COMPLETION, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(answer=Handler.reply, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.answer, server.seen = answer, []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def reasons(cli, monkeypatch):
    """Why the judge at this URL left rules unchecked."""
    monkeypatch.setenv("ENVLINT_JUDGE_API_KEY", KEY)
    monkeypatch.setattr("envlint.judge.endpoint._AT_ONCE", 1)  # The scripts count requests.
    only_judging(*JUDGED)

    def of(url, timeout=60):
        flags = ["--judge-endpoint", url, "--judge-model", "m", "--judge-timeout", timeout]
        run = cli("check", HEALTHY, "--format", "json", "--judge-no-cache", *flags).run
        return "\n".join(e["reason"] for e in run["not_checked"] if "judge m" in e["reason"])

    return of


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nX-Slow:"])
def test_a_reply_that_drips_is_given_up(serve, reasons, start):
    def drip(handler):
        handler.wfile.write(start)
        for _ in range(1000):
            handler.wfile.write(b" ")
            time.sleep(0.02)

    server = serve(drip)
    assert (reasons(server.url, 0.3).count("timed out after 0.3 s"), len(server.seen)) == (3, 3)


@pytest.mark.parametrize("wait", [lambda: "50", lambda: formatdate(time.time() + 50, usegmt=True)])
def test_a_wait_past_the_time_out_is_not_begun(serve, reasons, wait):
    server = serve(lambda handler: handler.reply(429, b"", retry_after=wait()))
    assert (reasons(server.url, 20).count("past --judge-timeout"), len(server.seen)) == (3, 3)


@pytest.mark.parametrize(
    "error",
    [
        {"message": "Slow down", "code": "rate_limit_exceeded"},
        {"message": "Overloaded", "type": "overloaded_error"},
        {"message": "Sorry", "type": "server_error", "code": None},
    ],
)
def test_a_temporary_error_with_no_status_of_its_own_is_retried(serve, reasons, error):
    def fail_once(handler):
        failed = json.dumps({"error": error}).encode()
        handler.reply(200, COMPLETION if server.seen[1:] else failed, retry_after="0")

    server = serve(fail_once)
    assert (reasons(server.url), len(server.seen)) == ("", 4)


@pytest.mark.parametrize("status", [200, 500])
def test_the_cap_is_dropped_for_a_full_context_under_another_status(serve, reasons, status):
    def need_room(handler):
        if b"max_completion_tokens" not in handler.body:
            return handler.reply()
        error = {"error": {"message": "The request exceeds the available context size"}}
        return handler.reply(status, json.dumps(error).encode(), retry_after="0")

    assert reasons(serve(need_room).url) == ""


def test_a_reply_without_end_is_not_held_in_memory(serve, reasons, monkeypatch):
    monkeypatch.setattr("envlint.judge.chat_api._LARGEST_REPLY", 2**20)
    assert "over 1 MB" in reasons(serve(lambda it: it.reply(body=b" " * 2**21)).url)


def test_a_redirect_to_another_server_does_not_take_the_key(serve, reasons):
    other = serve()
    first = serve(lambda handler: handler.reply(307, b"", location=other.url))
    assert reasons(first.url) == ""
    keys = [each.seen[0].headers["authorization"] for each in (first, other)]
    assert keys == [f"Bearer {KEY}", None]


def test_the_endpoint_check_follows_no_redirect(serve, cli):
    other = serve()
    first = serve(lambda handler: handler.reply(307, b"", location=other.url))
    result = cli("rollouts", "sums", "--endpoint", first.url, "--model", "m")
    assert (result.code, other.seen) == (2, [])
    assert f"a redirect to {other.url}" in result.err


def test_a_query_and_openai_s_variables_are_sent(serve, reasons, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "proj-1")
    server = serve()
    assert reasons(f"{server.url}/openai/deployments/d/?api-version=2024-10-21") == ""
    sent = server.seen[0]
    assert sent.path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert [sent.headers[f"openai-{of}"] for of in ("organization", "project")] == [
        "org-1",
        "proj-1",
    ]


def test_the_proxy_variables_are_obeyed(serve, reasons, monkeypatch):
    proxy, server = serve(), serve()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "none.invalid")
    assert (reasons(server.url), server.seen) == ("", [])
    assert proxy.seen[0].path == f"{server.url}/chat/completions"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert (reasons(server.url), len(server.seen)) == ("", 3)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_a_certificate_is_verified_against_the_named_authority(serve, reasons, monkeypatch):
    monkeypatch.setattr("envlint.judge.endpoint._RETRIES", 0)
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -subj /CN=own"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("own.pem", "key.pem")
    server = serve(tls=tls)
    assert "certificate verify failed" in reasons(server.url)
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    assert "SSL_CERT_FILE" in reasons(server.url)
    monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
    assert reasons(server.url) == ""
