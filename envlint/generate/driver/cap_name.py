"""Send the token cap under the name that the endpoint took in envlint's check.

vf-eval has no setting for it. Up to verifiers 0.3.1 it sends max_completion_tokens, which Ollama
ignores and Mistral refuses. From 0.4 it sends max_tokens, which OpenAI's reasoning models refuse.
"""

import sys
from importlib import import_module
from typing import Any

from .job import Job

_NAMES = ("max_tokens", "max_completion_tokens")


def rename_legacy_cap(job: Job) -> None:
    if not job.cap_name or "openai" not in sys.modules:
        return
    client = sys.modules["openai"].AsyncOpenAI
    post = client.post

    async def post_renamed(self: Any, path: str, *args: Any, **options: Any) -> Any:
        is_ours = str(self.base_url).rstrip("/") == job.endpoint and path == "/chat/completions"
        if is_ours and isinstance(options.get("body"), dict):
            options["body"] = _renamed(job, options["body"])
        return await post(self, path, *args, **options)

    client.post = post_renamed


def rename_v1_cap(job: Job) -> None:
    if job.cap_name in (None, "max_tokens"):
        return
    dialect = import_module("verifiers.v1.dialects.chat").ChatDialect
    apply_overrides = dialect.apply_overrides
    dialect.apply_overrides = lambda *args, **options: _renamed(
        job, apply_overrides(*args, **options)
    )


def _renamed(job: Job, body: dict[str, Any]) -> dict[str, Any]:
    """Another model, such as a judge, was not checked and may want the other name."""
    caps = [body[name] for name in _NAMES if isinstance(body.get(name), int)]
    if not caps or not job.cap_name or body.get("model") != job.model:
        return body
    rest = {key: value for key, value in body.items() if key not in _NAMES}
    return {**rest, job.cap_name: caps[0]}
