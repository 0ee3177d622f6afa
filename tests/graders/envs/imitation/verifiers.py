"""Imitates the legacy vf-eval, which takes seconds to import, for the quick tests."""

import argparse
import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.error import URLError
from urllib.request import Request, urlopen

ERRORS = {400: "BadRequestError", 401: "AuthenticationError", 500: "InternalServerError"}


def load_environment(env_id, tasks=4):
    if env_id == "missing":
        raise ValueError(f"Could not import '{env_id}' environment")
    return SimpleNamespace(
        sampling_args={}, run_group=None, get_eval_dataset=lambda n: range(min(n, tasks))
    )


def main():
    parser = argparse.ArgumentParser()
    for flag in ("model", "api-base-url", "api-key-var", "output-dir", "resume"):
        parser.add_argument(f"--{flag}")
    for flag in ("num-examples", "rollouts-per-example", "max-tokens"):
        parser.add_argument(f"--{flag}", type=int)
    flags, _ = parser.parse_known_args()
    folder = Path(flags.resume or Path(flags.output_dir, "evals", "env--model", "0123abcd"))
    folder.mkdir(parents=True, exist_ok=True)
    summary = {"sampling_args": {"max_tokens": flags.max_tokens}, "argv": sys.argv}
    (folder / "metadata.json").write_text(json.dumps(summary))
    with (folder / "results.jsonl").open("a+", buffering=1) as file:
        file.seek(0)
        done = [json.loads(line)["example_id"] for line in file]
        for task in load_environment(sys.argv[1]).get_eval_dataset(flags.num_examples):
            if str(100 + task) == os.environ.get("CRASH_AT"):
                raise RuntimeError("the hints ran out")
            if str(100 + task) == os.environ.get("QUIT_AT"):
                return
            for _ in range(flags.rollouts_per_example - done.count(task)):
                file.write(json.dumps(roll_out(flags, task)) + "\n")


def roll_out(flags, task):
    prompt = [{"role": "user", "content": f"What is 100 + {task}? Answer in \\boxed{{}}."}]
    row = {"example_id": task, "prompt": prompt, "answer": str(100 + task), "is_truncated": False}
    row["timing"] = {"generation": {"duration": 0.5}}
    request = Request(
        f"{flags.api_base_url}/chat/completions",
        json.dumps({"model": flags.model, "messages": prompt}).encode(),
        {"authorization": f"Bearer {os.environ[flags.api_key_var]}"},
    )
    try:
        answer = json.load(urlopen(request))
    except (URLError, ConnectionError) as error:
        words = error.read().decode() if hasattr(error, "read") else str(error)
        print(words)
        chain = f"ModelError -> {ERRORS.get(getattr(error, 'code', None), 'APIConnectionError')}"
        failure = {"error": "ModelError", "error_chain_repr": words, "error_chain_str": chain}
        return row | {"completion": [], "reward": 0.0, "error": failure}
    if "choices" not in answer:
        failure = dict.fromkeys(("error", "error_chain_str"), "EmptyModelResponseError")
        return row | {"completion": [], "reward": 0.0, "error": failure}
    reply = answer["choices"][0]["message"]
    row["token_usage"] = {"output_tokens": answer["usage"]["completion_tokens"]}
    paid = row["answer"] in reply["content"]
    return row | {"completion": [reply], "reward": float(paid), "error": None}
