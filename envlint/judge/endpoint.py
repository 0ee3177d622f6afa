"""A judge behind an OpenAI-compatible endpoint, with everything from the run fenced as data."""

import hashlib
import json
import os
import re
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from envlint.errors import EnvlintError
from envlint.judge.chat_api import (
    MAX_COMPLETION_TOKENS,
    MAX_TOKENS,
    ApiError,
    BadReply,
    ChatApi,
    Completion,
    Refused,
    TimedOut,
    openai_key_for,
)
from envlint.judge.protocol import (
    DEFAULT_MAX_CALLS,
    SPENDING,
    Judge,
    NoAnswer,
    ReviewRequest,
    ShownRollout,
    answer_schema,
    count_call,
)
from envlint.language.yaml_files import bundled_defaults
from envlint.redaction import hide
from envlint.safe_text import seconds

KEY_VARIABLE = "ENVLINT_JUDGE_API_KEY"
_RETRIES, _AT_ONCE = 3, 4
_SHOWN_ALREADY = ("id", "sample", "rollout", "reward", "truncated", "prompt", "text", "answer")
_MAX_TOKENS = 4096  # Room for a reasoning model to think.
_CAPS = (MAX_COMPLETION_TOKENS, MAX_TOKENS)
# Servers differ in which of these they take.
_OPTIONAL = ("temperature", "response_format", *_CAPS)
_NO_ROOM = re.compile(
    r"context.(length|size|window|limit)|max_(new|total|output)_tokens|max_model_len"
    r"|(too many|output|completion) tokens|too (long|large)",
    re.IGNORECASE,
)

Body = dict[str, Any]


def from_endpoint(
    url: str, model: str, timeout_s: float, max_calls: int = DEFAULT_MAX_CALLS
) -> Judge:
    if not url.lower().startswith(("http://", "https://")):
        raise EnvlintError("--judge-endpoint must be a URL that starts with http:// or https://")
    key = os.environ.get(KEY_VARIABLE, "").strip() or openai_key_for(url)
    if not (key.isascii() and key.isprintable()):
        raise EnvlintError(
            f"the key in {KEY_VARIABLE} or OPENAI_API_KEY has characters that no key has"
        )

    def payload(request: ReviewRequest) -> Body:
        """Stored answers are found by a hash of this, so a change to it loses them."""
        schema = {"name": "review", "strict": True, "schema": answer_schema(request)}
        return {
            "model": model,
            "messages": chat_messages(request),
            "temperature": 0,
            MAX_COMPLETION_TOKENS: _MAX_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }

    def send(body: Body, spent: Counter[str]) -> str:
        api = ChatApi(
            url=url,
            key=key or "none",
            retries=_RETRIES,
            follows_redirects=True,
            on_request=lambda: count_call(spent, max_calls),
        )
        try:
            completion = _complete(api, body, time.monotonic() + timeout_s)
        except ApiError as error:
            raise NoAnswer(hide(_explain(error, timeout_s), [key])) from None
        with SPENDING:
            spent["tokens"] += completion.total_tokens
        return _text_of(completion)

    return Judge(model, f"{url.rstrip('/')} {model}", send, payload, _AT_ONCE)


def _complete(api: ChatApi, body: Body, deadline: float) -> Completion:
    while True:
        try:
            return api.complete(body, deadline)
        except Refused as error:
            if (plainer := _without_what_was_refused(body, error)) == body:
                raise
            body = plainer


def _without_what_was_refused(body: Body, error: Refused) -> Body:
    named = [key for key in _OPTIONAL if key in body and error.names(key)]
    is_about_the_request = error.status in (400, 413, 422, 501) or bool(named)
    # A gateway may pass a full context on as its own failure, or inside a 200.
    if (is_about_the_request or error.status in (200, 500)) and _NO_ROOM.search(error.message):
        return _without(body, *_CAPS)  # With no cap, a server allows whatever room is left.
    if not is_about_the_request:
        return body
    if MAX_COMPLETION_TOKENS in named:
        return _without(body, *named) | {MAX_TOKENS: _MAX_TOKENS}
    # A gateway may name the cap as the server behind it knows it.
    if not named and any(map(error.names, _CAPS)):
        return _without(body, *_CAPS)
    # A refusal that names nothing is most often of the schema.
    return _without(body, *(named or ["response_format"]))


def _without(body: Body, *keys: str) -> Body:
    return {key: value for key, value in body.items() if key not in keys}


def _explain(error: ApiError, timeout_s: float) -> str:
    if isinstance(error, TimedOut):
        return f"it timed out after {timeout_s:g} s"
    if isinstance(error, BadReply):
        return f"its endpoint did not answer with a chat completion ({error})"
    if not isinstance(error, Refused):
        return f"its endpoint could not be reached: {error}"
    if error.status != 429 or error.is_out_of_quota:
        return f"the call failed: {error}"
    if error.wait_s and error.wait_s >= timeout_s:
        wait = f"for {seconds(error.wait_s)}, which is past --judge-timeout"
        return f"it was rate-limited {wait} ({error})"
    return f"it was still rate-limited ({error})"


def _text_of(completion: Completion) -> str:
    if completion.refusal or completion.finish_reason == "content_filter":
        raise NoAnswer(f"it refused: {completion.refusal or 'content filter'}")
    if completion.finish_reason == "length":
        raise NoAnswer("its answer was cut off at the token limit")
    return completion.text


def chat_messages(request: ReviewRequest) -> list[dict[str, str]]:
    # The mark is a digest of the data, so no text inside can contain it and close its own fence.
    mark = hashlib.sha256(json.dumps(request).encode()).hexdigest()[:12]

    def fenced(name: str, text: str) -> str:
        # A lone surrogate cannot be sent as UTF-8.
        return f"<<<{mark} {name}\n{text.encode(errors='replace').decode()}\n{mark}>>>"

    words, parts = bundled_defaults("judge"), []
    if "run" in request:
        parts += [words["legend"], fenced("run", json.dumps(request["run"], ensure_ascii=False))]
        parts.append(fenced("findings", "\n".join(request["findings"])))
    parts.append(fenced("system prompt", request["system_prompt"]))
    for each in request["samples"]:
        name = f" (id {each['id']})" if "id" in each else ""
        parts.append(
            f"\nTask {each['sample']}, rollout {each['rollout']}{name}: "
            f"reward {json.dumps(each['reward'])}, truncated {json.dumps(each['truncated'])}"
        )
        parts += [fenced(*part) for part in _parts_of(each)]
    parts.append("\nThat is all the data. Now answer the question with the JSON object.")
    instructions = [
        words["preface"].strip(),
        words["fenced"].format(mark=mark),
        f"The question:\n{request['question']}",
        words["ask_each" if request.get("each") else "ask"],
    ]
    return [
        {"role": "system", "content": "\n\n".join(instructions)},
        {"role": "user", "content": "\n".join(parts)},
    ]


def _parts_of(shown: ShownRollout) -> Iterator[tuple[str, str]]:
    yield from (("prompt", shown["prompt"]), ("reply", shown["text"]))
    yield "gold answer", shown["answer"]
    for key, value in shown.items():
        if value and key not in _SHOWN_ALREADY:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield key.replace("_", " "), text
