"""A judge that is a folder: requests are written as files, and anyone may answer beside them."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from envlint.errors import EnvlintError, Location, cause_of
from envlint.judge.protocol import Judge, NoAnswer, ReviewRequest, answer_schema, digest_of
from envlint.language.yaml_files import bundled_defaults
from envlint.paths import replacing
from envlint.readers.files import decode, git_leftover
from envlint.safe_text import to_exact_json

_MISSING = "it has not been written"


def from_folder(path: str, say: Callable[[str], None]) -> Judge:
    folder = Path(path)
    if folder.exists() and not folder.is_dir():
        raise EnvlintError("--judge-dir must be a folder", Location(path))

    def send(request: ReviewRequest, spent: Counter[str]) -> str:
        try:
            text = decode((folder / f"{_name(request)}.answer.json").read_bytes())
        except FileNotFoundError:
            raise NoAnswer(_MISSING) from None
        except OSError as error:
            raise NoAnswer(f"it cannot be read: {cause_of(error)}") from None
        if leftover := git_leftover(text):
            raise NoAnswer(leftover[1])
        return text

    def reopen(request: ReviewRequest, why: str) -> str:
        name = _name(request)
        with replacing(folder / f"{name}.request.json") as file:
            file.write(_readable(_explained(request, f"{name}.answer.json")))
        say(f"open: {folder / name}.request.json" + ("" if why == _MISSING else f" ({why})"))
        return f"{name}.answer.json: {why}"

    return Judge(f"in {folder.resolve().name}", None, send, reopen=reopen, is_anyone=True)


def _name(request: ReviewRequest) -> str:
    """It ends in a digest of the request, so an answer is never taken for another's."""
    return f"{request['rule'].replace('/', '.')}.{_digest(request)}"


def _digest(value: object) -> str:
    return digest_of(value)[:12]


def _explained(request: ReviewRequest, answer_file: str) -> dict[str, Any]:
    words, schema = bundled_defaults("judge"), answer_schema(request)
    form = words["ask_each" if request.get("each") else "ask"]
    parts = words["preface"], words["nested"], words["legend"], form
    schema["properties"]["judge"] = {"type": "string", "description": words["signature"]}
    data = {key: value for key, value in request.items() if key not in ("rule", "question", "each")}
    return {
        "instructions": [line for each in parts for line in each.splitlines()],
        "rule": request["rule"],
        "question": request["question"],
        "answer_file": answer_file,
        "answer_schema": schema,
        "data_id": _digest(data),
        "data": {key: data[key] for key in ("run", "findings", "system_prompt", "samples")},
    }


def _readable(content: object) -> str:
    """JSON with any script as it is written, and nothing that a terminal would act on."""
    text = to_exact_json(content, indent=1, ascii_only=False)
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)
