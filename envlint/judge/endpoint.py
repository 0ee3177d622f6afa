"""A judge behind an OpenAI-compatible endpoint."""

import os
from collections import Counter
from typing import Any

import openai

from envlint.errors import EnvlintError
from envlint.judge.chat import ANSWER_SCHEMA, chat_messages
from envlint.judge.protocol import Judge, NoAnswer, ReviewRequest

KEY_VARIABLES = ("ENVLINT_JUDGE_API_KEY", "OPENAI_API_KEY")
_RETRIES = 3  # The client backs off between them, and honours Retry-After.
_MAX_TOKENS = 4096  # Room for a reasoning model to think.
# Servers differ in which of these they take. A refused one is dropped, and the call made again.
_OPTIONAL = ("temperature", "max_completion_tokens", "response_format")


def from_endpoint(url: str, model: str, timeout_s: float) -> Judge:
    if not url.lower().startswith(("http://", "https://")):
        raise EnvlintError("--judge-endpoint must be a URL that starts with http:// or https://")
    key = next(filter(None, (os.environ.get(name, "").strip() for name in KEY_VARIABLES)), "")
    if not (key.isascii() and key.isprintable()):
        raise EnvlintError(
            f"the key in {' or '.join(KEY_VARIABLES)} has characters that no key has"
        )

    def payload(request: ReviewRequest) -> dict[str, Any]:
        schema = {"name": "review", "strict": True, "schema": ANSWER_SCHEMA}
        return {
            "model": model,
            "messages": chat_messages(request),
            "temperature": 0,
            "max_completion_tokens": _MAX_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }

    def send(body: dict[str, Any], spent: Counter[str]) -> str:
        try:
            counted = openai.DefaultHttpxClient(
                event_hooks={"request": [lambda _: spent.update(["calls"])]}
            )
            with openai.OpenAI(
                base_url=url,
                api_key=key or "none",
                timeout=timeout_s,
                max_retries=_RETRIES,
                http_client=counted,
            ) as client:
                return _read(_complete(client, body), spent)
        except openai.APITimeoutError:
            raise NoAnswer(f"it timed out after {timeout_s:g} s") from None
        except openai.RateLimitError:
            raise NoAnswer(f"it was still rate-limited after {_RETRIES} retries") from None
        except openai.APIConnectionError:
            raise NoAnswer("its endpoint could not be reached") from None
        except NoAnswer:
            raise
        except Exception as error:  # The client passes on whatever a URL or a body makes it raise.
            words = str(error).replace(key, "[redacted]") if key else str(error)
            raise NoAnswer(f"the call failed: {words}") from None

    return Judge(model, f"{url.rstrip('/')} {model}", send, payload)


def _complete(client: openai.OpenAI, body: dict[str, Any]) -> Any:
    try:
        return client.chat.completions.create(**body)
    except openai.APIStatusError as error:
        optional = [key for key in _OPTIONAL if key in body]
        named = [key for key in optional if key in error.message]
        if error.status_code not in (400, 422, 501) and not named:
            raise
        # A refusal that names nothing is most often of the schema.
        dropped = named or [key for key in optional if key == "response_format"]
        if not dropped:
            raise
    return _complete(client, {key: value for key, value in body.items() if key not in dropped})


def _read(completion: Any, spent: Counter[str]) -> str:
    if not getattr(completion, "choices", None):
        raise NoAnswer("its endpoint did not answer with a chat completion")
    choice = completion.choices[0]
    spent["tokens"] += int(getattr(completion.usage, "total_tokens", 0) or 0)
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise NoAnswer(f"it refused: {choice.message.refusal or 'content filter'}")
    if choice.finish_reason == "length":
        raise NoAnswer("its answer was cut off at the token limit")
    return str(choice.message.content or "")
