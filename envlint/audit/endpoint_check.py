"""Check the endpoint before a run: vf-eval retries a dead one for minutes, and then exits 0.

A request for one token decides. The list of models may be missing, slow or paged, and an alias
answers without being listed. But a server that lists one model answers to every name, so there
another name is refused. Servers take the cap under one of two names, and vf-eval is made to send
the one that worked.
"""

import re
import time
from contextlib import suppress

from envlint.audit.request import GenerationRequest
from envlint.errors import EnvlintError, unknown
from envlint.judge.chat_api import (
    MAX_COMPLETION_TOKENS,
    MAX_TOKENS,
    ApiError,
    BadReply,
    ChatApi,
    Refused,
    TimedOut,
    Unreachable,
)
from envlint.records import Record
from envlint.redaction import redact
from envlint.safe_text import start_of

_LIST_TIMEOUT_S = 10
_REPLY_TIMEOUT_S = 30
_ALIVE_TIMEOUT_S = 2
_RETRIES = 2
_CAP_NAMES = (MAX_TOKENS, MAX_COMPLETION_TOKENS)
_ROOMY_CAP = 1024  # Some reasoning models refuse a cap that leaves no room to think.
_WAY_ROUND = "(--no-endpoint-check skips this check)"
_UNKNOWN_MODEL = re.compile(
    r"(unknown|invalid|no such|not a valid) model|(model|deployment).{0,200}(not found|not exist)",
    re.IGNORECASE,
)
_WRONG_KEY = re.compile(r"(invalid|incorrect).{0,10}api.key|api.key.{0,10}not valid", re.IGNORECASE)


class Checked(Record):
    cap_name: str | None  # the name under which the endpoint takes a token cap, if that is known
    warning: str | None = None  # the one-token request failed, in a way that real ones may not
    notice: str | None = None  # what to tell the user before the run


def first_model(request: GenerationRequest) -> str:
    advice = "name one with --model"
    try:
        served, _ = _api(request).models(time.monotonic() + _LIST_TIMEOUT_S)
    except Refused as error:
        cause = _explain(error, request) if error.status == 401 else f"refused ({error})"
        raise EnvlintError(f"{_about(request, cause)}, so it lists no models; {advice}") from None
    except BadReply:
        served = []
    except ApiError as error:
        raise _failure(error, request) from None
    if not served:
        raise EnvlintError(f"{request.endpoint} lists no models; {advice}")
    return served[0]


def check_endpoint(request: GenerationRequest) -> Checked:
    """Raise if the run cannot work. A request for one token decides; the list only helps."""
    model = request.model or ""
    served, is_whole = _models(request)
    is_listed = _base_name(model) in map(_base_name, served)
    is_missing = bool(served) and is_whole and not is_listed
    wrong_name = start_of(request.redact_key(unknown("model", model, served)), 300)
    # A server with one model accepts any name, so only its list reveals a wrong one.
    if is_missing and len(served) == 1:
        raise EnvlintError(f"{request.endpoint}: {wrong_name} {_WAY_ROUND}")

    cap_name, error = _ask_for_a_token(request, _RETRIES if served else 0)
    if error is None:
        # It may be an alias or, on Azure, a deployment.
        notice = f"{request.endpoint} does not list the model '{model}', but answers for it"
        return Checked(cap_name, notice=notice if is_missing else None)
    is_busy = isinstance(error, Refused) and error.status == 429
    if _is_fatal(error) or not (is_listed or is_busy):
        hint = f"; {wrong_name}" if is_missing and _UNKNOWN_MODEL.search(str(error)) else ""
        raise EnvlintError(f"{_failure(error, request)}{hint}")
    check_alive(request)
    warning = _about(request, f"failed a one-token request ({str(error) or 'it timed out'})")
    reason = "it lists the model" if is_listed else "it may only be busy"
    return Checked(cap_name, warning, f"{warning}; going on, because {reason}")


def check_alive(request: GenerationRequest) -> None:
    """Raise if the endpoint has gone. One that is only slow or overloaded is still there."""
    try:
        with suppress(TimedOut, Refused, BadReply):
            _api(request, retries=1).models(time.monotonic() + _ALIVE_TIMEOUT_S)
    except Unreachable as error:
        raise _failure(error, request) from None


def _models(request: GenerationRequest) -> tuple[list[str], bool]:
    """Empty if there is no list: a server may have none, be slow with it, or refuse it to a key."""
    try:
        return _api(request).models(time.monotonic() + _LIST_TIMEOUT_S)
    except (Refused, BadReply, TimedOut):
        return [], False
    except ApiError as error:
        raise _failure(error, request) from None


def _ask_for_a_token(
    request: GenerationRequest, retries: int
) -> tuple[str | None, ApiError | None]:
    """The name of the cap that was not refused, and why no reply came, if none did.

    Servers word a refused cap in too many ways to read, so each form of it is tried in turn.
    """
    body = {"model": request.model, "messages": [{"role": "user", "content": "Hello"}]}
    sampling = {} if request.temperature is None else {"temperature": request.temperature}
    sizes = (1, request.max_tokens or _ROOMY_CAP)
    caps = [{name: size} for size in sizes for name in _CAP_NAMES]
    refusals: list[Refused] = []
    for cap in caps if request.max_tokens else [*caps, {}]:
        name = next(iter(cap), None)
        try:
            deadline = time.monotonic() + _REPLY_TIMEOUT_S
            _api(request, retries).complete({**body, **sampling, **cap}, deadline)
        except ApiError as error:
            if not (isinstance(error, Refused) and error.status in (400, 422)):
                return name if refusals else None, error
            if _names_model_or_key(error):
                return None, error
            refusals.append(error)
        else:
            return name, None
    return None, _most_telling(refusals)


def _most_telling(refusals: list[Refused]) -> Refused:
    """One that is not about the cap, if there is any. Else the latest that tells something new."""
    other = (each for each in refusals if not any(map(each.names, _CAP_NAMES)))
    return next(other, None) or [*{each.message: each for each in refusals}.values()][-1]


def _api(request: GenerationRequest, retries: int = 0) -> ChatApi:
    return ChatApi(url=request.endpoint or "", key=request.api_key or "EMPTY", retries=retries)


def _base_name(model: str) -> str:
    """Servers take a name with or without its `owner/` and its `:tag`."""
    return model.rpartition("/")[2].partition(":")[0]


def _is_fatal(error: ApiError) -> bool:
    """A refused key, model or request, a missing route or an empty quota fails every rollout."""
    if not isinstance(error, Refused):
        return False
    return _names_model_or_key(error) or (error.status >= 300 and not error.is_temporary)


def _names_model_or_key(error: Refused) -> bool:
    return bool(_UNKNOWN_MODEL.search(error.message) or _WRONG_KEY.search(error.message))


def _failure(error: ApiError, request: GenerationRequest) -> EnvlintError:
    return EnvlintError(_about(request, _explain(error, request)))


def _about(request: GenerationRequest, cause: str) -> str:
    return f"{request.endpoint} {start_of(redact(request.redact_key(cause)), 400)}"


def _explain(error: ApiError, request: GenerationRequest) -> str:
    if isinstance(error, TimedOut):
        return f"did not answer in time {_WAY_ROUND}"
    if isinstance(error, Unreachable):
        return f"cannot be reached: {error}"
    if not isinstance(error, Refused):
        return f"is not an OpenAI-compatible endpoint: {error}"
    if error.status in (401, 403) or _WRONG_KEY.search(error.message):
        return (
            f"refused the API key ({error})" if request.api_key else f"needs an API key ({error})"
        )
    if _UNKNOWN_MODEL.search(error.message):
        return f"does not serve the model '{request.model}' ({error})"
    if error.status == 404:
        return f"has no chat completions ({error}); a base URL usually ends in /v1"
    return f"failed a one-token request ({error})"
