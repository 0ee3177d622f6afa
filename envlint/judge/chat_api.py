"""Requests to an OpenAI-compatible endpoint, each with one deadline for all of its tries."""

import json
import math
import os
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from ssl import SSLContext
from typing import Any
from urllib.parse import urlsplit

import httpx2

from envlint.errors import cause_of
from envlint.records import Record
from envlint.version import __version__

# The two names of a reply's token cap. Many servers take only one, or ignore the other.
MAX_TOKENS, MAX_COMPLETION_TOKENS = "max_tokens", "max_completion_tokens"
_HEADER_VARIABLES = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
# OpenAI's and Anthropic's names for the errors that are worth a retry.
_TEMPORARY_ERRORS = {"rate_limit": 429, "server_error": 500, "api_error": 500, "overloaded": 529}
_LOOPBACK = ("localhost", "127.0.0.1", "0.0.0.0", "::1")
_FIRST_WAIT_S = 0.5
_LARGEST_REPLY = 32 * 2**20
_LONGEST_MESSAGE = 4000


class ApiError(Exception):
    """A request failed. The text is the endpoint's own, so it is untrusted and may hold the key."""


class TimedOut(ApiError):
    pass


class Unreachable(ApiError):
    pass


class BadReply(ApiError):
    """What came back is not what the API gives."""


class Refused(ApiError):
    def __init__(self, status: int, body: object, wait_s: float | None = None) -> None:
        self.status = status
        self.wait_s = wait_s  # how long it asked to be left alone
        self.message = _message_in(body)[:_LONGEST_MESSAGE]
        details = _mapping(_error_in(body) or body)
        self.parameter = str(details.get("param") or "")
        self.is_out_of_quota = "insufficient_quota" in (details.get("code"), details.get("type"))
        super().__init__(f"HTTP {status}: {self.message}" if self.message else f"HTTP {status}")

    @property
    def is_temporary(self) -> bool:
        if self.is_out_of_quota or self.status == 501:
            return False
        return self.status in (408, 409, 429) or self.status >= 500

    def names(self, parameter: str) -> bool:
        return parameter in self.message or parameter in self.parameter


class Completion(Record):
    text: str
    finish_reason: object
    refusal: object
    total_tokens: int


class ChatApi(Record, kw_only=True):
    """A `deadline` is a time of `time.monotonic`. Each method raises only ApiError."""

    url: str
    key: str
    retries: int = 0
    # The client drops the key from a redirect to another host.
    follows_redirects: bool = False
    on_request: Callable[[], None] = lambda: None

    def __repr__(self) -> str:
        return f"ChatApi({self.url!r})"  # Never the key.

    def models(self, deadline: float) -> tuple[list[str], bool]:
        """The names on the list's first page, and whether that is the whole list."""
        page = self._request("models", None, deadline)
        listed = page if isinstance(page, list) else _mapping(page).get("data")
        names = [_mapping(each).get("id") for each in listed] if isinstance(listed, list) else []
        more = ("has_more", "next", "next_page", "next_page_token", "nextPageToken", "nextLink")
        is_whole = not any(map(_mapping(page).get, more))
        return [each for each in names if isinstance(each, str)], is_whole

    def complete(self, body: dict[str, Any], deadline: float) -> Completion:
        reply = self._request("chat/completions", body, deadline)
        choice = _first_choice(reply)
        if not isinstance(message := choice.get("message"), dict):
            raise BadReply("its answer holds no message")
        content = message.get("content")
        if isinstance(content, list):  # Some reasoning models give their thinking as one part.
            content = "".join(str(_mapping(each).get("text") or "") for each in content)
        tokens = _mapping(reply.get("usage")).get("total_tokens")
        return Completion(
            text=str(content or ""),
            finish_reason=choice.get("finish_reason"),
            refusal=message.get("refusal"),
            total_tokens=tokens if isinstance(tokens, int) else 0,
        )

    def _request(self, path: str, body: object, deadline: float) -> Any:
        for attempt in range(self.retries):
            try:
                return self._try_once(path, body, deadline)
            except (Refused, Unreachable) as error:
                wait_s = _wait_after(error, attempt)
                if time.monotonic() + wait_s >= deadline:
                    raise
                time.sleep(wait_s)
        return self._try_once(path, body, deadline)

    def _try_once(self, path: str, body: object, deadline: float) -> Any:
        if (left_s := deadline - time.monotonic()) <= 0:
            raise TimedOut
        self.on_request()
        try:
            with self._client(left_s) as client:
                base = httpx2.URL(self.url)  # It may have a query, such as Azure's api-version.
                url = base.copy_with(path=f"{base.path.rstrip('/')}/{path}")
                response, content = _within(left_s, lambda: _exchange(client, url, body))
        except (TimeoutError, httpx2.TimeoutException):
            raise TimedOut from None
        except httpx2.TransportError as error:
            raise Unreachable(cause_of(error)) from None
        except ApiError:
            raise
        except (httpx2.DecodingError, httpx2.TooManyRedirects) as error:
            raise BadReply(cause_of(error)) from None
        except Exception as error:  # A bad URL, proxy or certificate file can raise anything.
            raise Unreachable(
                f"{cause_of(error)}; check its URL, the proxy and SSL_CERT_FILE"
            ) from None
        return _parsed(response, content)

    def _client(self, timeout_s: float) -> httpx2.Client:
        headers = {name: os.environ.get(variable) for name, variable in _HEADER_VARIABLES.items()}
        headers["Authorization"] = f"Bearer {self.key}"
        headers |= {"Accept": "application/json", "User-Agent": f"envlint/{__version__}"}
        return httpx2.Client(
            headers={name: value for name, value in headers.items() if value},
            timeout=timeout_s,
            verify=_authorities(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")),
            follow_redirects=self.follows_redirects,
        )


Exchange = tuple[httpx2.Response, bytes]


def _within(limit_s: float, exchange: Callable[[], Exchange]) -> Exchange:
    """The client's own time-outs start again with each byte, so a dripping reply outlasts them."""
    result: Future[Exchange] = Future()

    def run() -> None:
        try:
            result.set_result(exchange())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()  # It ends once its client is closed.
    return result.result(limit_s)


def _exchange(client: httpx2.Client, url: httpx2.URL, body: object) -> Exchange:
    # In ASCII, which can also carry a lone surrogate.
    sent = None if body is None else json.dumps(body).encode()
    headers = {"Content-Type": "application/json"} if sent else {}
    content = bytearray()
    with client.stream("POST" if sent else "GET", url, content=sent, headers=headers) as response:
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > _LARGEST_REPLY:
                raise BadReply(f"its answer is over {_LARGEST_REPLY // 2**20} MB")
    return response, bytes(content)


def _parsed(response: httpx2.Response, content: bytes) -> Any:
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        if response.is_success:
            raise BadReply("its answer is not JSON") from None
        body = content[:_LONGEST_MESSAGE].decode(errors="replace").strip()
    if response.has_redirect_location:
        body = f"a redirect to {response.headers['location']}"
    if not response.is_success:
        raise Refused(response.status_code, body, _asked_wait(response.headers))
    # A gateway that has already sent its 200 can only report a failure in the body.
    if error := _error_in(body) or _error_in(_first_choice(body)):
        status = _status_meant_by(_mapping(error)) or response.status_code
        raise Refused(status, {"error": error}, _asked_wait(response.headers))
    return body


def _status_meant_by(error: dict[str, Any]) -> int | None:
    code = str(error.get("code"))
    if len(code) == 3 and code.isdecimal():
        return int(code)
    kind = f"{code} {error.get('type')}"
    return next((status for name, status in _TEMPORARY_ERRORS.items() if name in kind), None)


def _error_in(body: object) -> object:
    if isinstance(body, list) and body:  # Gemini wraps it in a list.
        body = body[0]
    top = _mapping(body)
    return top if top.get("object") == "error" else top.get("error")  # The first is SGLang's.


def _message_in(body: object) -> str:
    error = _error_in(body) or body
    details = _mapping(error)
    message = details.get("message") or details.get("detail") or error
    # OpenRouter says only "Provider returned error", and passes the provider's words on apart.
    upstream = _mapping(details.get("metadata")).get("raw")
    return ": ".join(str(each) for each in (message, upstream) if each)


def _wait_after(error: Refused | Unreachable, attempt: int) -> float:
    if isinstance(error, Refused) and not error.is_temporary:
        return math.inf
    if isinstance(error, Refused) and error.wait_s is not None:
        return error.wait_s
    return _FIRST_WAIT_S * 2.0**attempt * random.uniform(0.75, 1)


def _asked_wait(headers: httpx2.Headers) -> float | None:
    readings: dict[str, list[Callable[[str], float]]] = {
        "retry-after-ms": [lambda text: float(text) / 1000],
        "retry-after": [float, lambda text: parsedate_to_datetime(text).timestamp() - time.time()],
    }
    for name, readers in readings.items():
        for read in readers:
            with suppress(KeyError, ValueError, OverflowError):
                if 0 <= (wait_s := read(headers[name])) < math.inf:
                    return wait_s
    return None


def _first_choice(reply: object) -> dict[str, Any]:
    choices = _mapping(reply).get("choices")
    return _mapping(choices[0]) if isinstance(choices, list) and choices else {}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def openai_key_for(url: str) -> str:
    """`OPENAI_API_KEY`, unless it would go to a host that it was not set for."""
    try:
        given, host = (urlsplit(each).hostname for each in (os.getenv("OPENAI_BASE_URL", ""), url))
    except ValueError:
        return ""
    is_meant = host in (given, *_LOOPBACK) or f".{host}".endswith(".api.openai.com")
    return os.environ.get("OPENAI_API_KEY", "").strip() if is_meant else ""


@cache
def _authorities(*_: str | None) -> SSLContext:
    """Loading them takes longer than a local model's answer. The arguments say where they are."""
    return httpx2.create_ssl_context()
