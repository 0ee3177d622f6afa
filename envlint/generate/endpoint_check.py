"""Check the endpoint before a run: vf-eval retries a dead one for minutes, and then exits 0."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import openai

from envlint.errors import EnvlintError, cause_of, unknown
from envlint.formatting import start_of
from envlint.generate.request import GenerationRequest
from envlint.safe_text import redact

_LIST_TIMEOUT_S = 10
_REPLY_TIMEOUT_S = 30
_RETRIES = 2
_UNKNOWN_MODEL = re.compile(
    r"(unknown|invalid|no such|not a valid) model|model.{0,200}(not found|not exist)", re.IGNORECASE
)
_WRONG_KEY = re.compile(r"(invalid|incorrect).{0,10}api.key|api.key.{0,10}not valid", re.IGNORECASE)


def first_model(request: GenerationRequest) -> str:
    with _client(request) as client:
        served = _models(client)
    if not served:
        raise EnvlintError(f"{request.endpoint} lists no models; name one with --model")
    return served[0]


def check_endpoint(request: GenerationRequest) -> str | None:
    """Raise if the run cannot work.

    Returns a warning if the one-token request failed in a way that real requests may not.
    """
    model = request.model or ""
    with _client(request) as client:
        served = _models(client)
        # A server with one model accepts any name, so only its model list reveals a wrong one.
        if served and _base_name(model) not in map(_base_name, served):
            cause = start_of(request.redact_key(unknown("model", model, served)), 300)
            raise EnvlintError(f"{request.endpoint}: {cause} (--no-probe skips this check)")
        try:
            _ask_for_a_token(client, model, _RETRIES if served else 0)
        except (openai.APIError, ValueError) as error:
            if not served or _is_fatal(error):
                raise
            check_alive(request)
            return _error_message(_explain_warning(error, request), request)
    return None


def _ask_for_a_token(client: openai.OpenAI, model: str, retries: int) -> None:
    try:
        reply = client.with_options(
            timeout=_REPLY_TIMEOUT_S, max_retries=retries
        ).chat.completions.create(
            model=model, messages=[{"role": "user", "content": "Hello"}], max_tokens=1
        )
    except openai.APIStatusError as error:
        # A busy endpoint, or one that only rejects the one-token cap, still works.
        if error.status_code not in (400, 422, 429) or _is_fatal(error):
            raise
    else:
        if not getattr(reply, "choices", None):
            raise ValueError("its answer is not a chat completion")


def check_alive(request: GenerationRequest) -> None:
    """Raise if the endpoint has gone. One that is only slow or overloaded is still there."""
    with _client(request) as client:
        try:
            client.with_options(timeout=2, max_retries=1).models.with_raw_response.list()
        except (openai.APITimeoutError, openai.APIStatusError):
            return


@contextmanager
def _client(request: GenerationRequest) -> Iterator[openai.OpenAI]:
    try:
        with openai.OpenAI(
            base_url=request.endpoint,
            api_key=request.api_key or "EMPTY",
            timeout=_LIST_TIMEOUT_S,
            max_retries=0,
            # A redirect leads to an address that the user did not give.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        ) as client:
            yield client
    except EnvlintError:
        raise
    except Exception as error:  # A bad URL or response can make the client raise anything.
        raise EnvlintError(_error_message(_explain(error, request), request)) from None


def _error_message(cause: str, request: GenerationRequest) -> str:
    return f"{request.endpoint} {start_of(redact(request.redact_key(cause)), 400)}"


def _models(client: openai.OpenAI) -> list[str]:
    """Empty if there is no list: many servers have none, and some keys may not read it."""
    try:
        return [each.id for each in client.models.list().data if isinstance(each.id, str)]
    except openai.AuthenticationError:
        raise
    except (openai.APIStatusError, AttributeError, TypeError, ValueError):
        return []


def _base_name(model: str) -> str:
    """Servers take a name with or without its `owner/` and its `:tag`."""
    return model.rpartition("/")[2].partition(":")[0]


def _is_fatal(error: Exception) -> bool:
    """A refused key, an unknown model, a missing route or an empty quota fails every request."""
    if not isinstance(error, openai.APIStatusError):
        return False
    if error.status_code == 429:
        return error.code == "insufficient_quota"
    names_a_cause = _UNKNOWN_MODEL.search(error.message) or _WRONG_KEY.search(error.message)
    return bool(names_a_cause) or error.response.is_redirect or 401 <= error.status_code <= 405


def _explain_warning(error: Exception, request: GenerationRequest) -> str:
    if isinstance(error, openai.APIStatusError):
        return _explain(error, request)
    return f"failed a one-token request ({error.__cause__ or cause_of(error)})"


def _explain(error: Exception, request: GenerationRequest) -> str:
    if isinstance(error, openai.APITimeoutError):
        return "did not answer in time (--no-probe skips this check)"
    if isinstance(error, openai.APIConnectionError):
        return f"cannot be reached: {error.__cause__ or cause_of(error)}"
    if not isinstance(error, openai.APIStatusError):
        return f"is not an OpenAI-compatible endpoint: {cause_of(error)}"
    body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    detail = f"(HTTP {error.status_code}: {body})" if body else f"(HTTP {error.status_code})"
    if error.status_code in (401, 403) or _WRONG_KEY.search(error.message):
        return f"refused the API key {detail}" if request.api_key else f"needs an API key {detail}"
    if _UNKNOWN_MODEL.search(error.message):
        return f"does not serve the model '{request.model}' {detail}"
    if error.status_code == 404:
        return f"has no chat completions {detail}; a base URL usually ends in /v1"
    return f"failed a one-token request {detail}"
