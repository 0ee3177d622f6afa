"""The cache loses nothing that linting needs."""

import json
import shutil
from pathlib import Path

import pytest

from envlint.audit import run_folder
from envlint.audit.convert import build_cache
from envlint.audit.request import GenerationRequest
from envlint.readers.registry import open_run
from envlint.safe_text import to_json
from tests.graders.support import CACHE, findings_of
from tests.support import BROKEN_TOOL, DATA, TRUNCATED, write

RAW_RUNS = sorted([*DATA.glob("verifiers-0.[2-9]*/*.jsonl"), TRUNCATED, BROKEN_TOOL])
EDGES = sorted(DATA.glob("edges/*/*.jsonl.gz"))
FOLDER = Path("run")


def convert(rows, log="", **request):
    write(FOLDER / run_folder.LOG, log)
    cache = build_cache(
        GenerationRequest(name="sums", python="python", **request), FOLDER, FOLDER / rows, FOLDER
    )
    write(CACHE, to_json(cache))
    return cache


def transcripts(path):
    with open_run(str(path)) as reader:
        return [
            (each.task_id, [(m.role, m.text, m.has_media) for m in each.prompt], each.messages)
            for each in reader
        ]


@pytest.mark.parametrize("rows", RAW_RUNS, ids=lambda path: path.parent.name)
def test_the_cache_gives_the_findings_of_the_raw_results(rows):
    shutil.copytree(rows.parent, FOLDER)
    with open_run(str(rows)) as reader:
        count = len(list(reader))
        planned = int(reader.header().planned_rollouts or count)
    convert(rows.name, f"running {planned}x1 rollouts\n")
    assert findings_of(CACHE) == findings_of(rows)


@pytest.mark.parametrize("rows", EDGES, ids=lambda path: path.parent.name)
def test_the_cache_keeps_the_evidence(cli, rows):
    shutil.copytree(rows.parent, FOLDER)
    convert(rows.name)
    query = "[rewards, pay, rollouts[].[task_id, seat, info, gold, calls, latency_s, advantage]]"
    (parts, pay, saved), (*same, kept) = (
        cli("facts", path, "--query", query).json for path in (rows, CACHE)
    )
    assert [parts, pay] == same
    assert sorted(saved, key=repr) == sorted(kept, key=repr)


@pytest.mark.parametrize(
    "prompts",
    [
        ["Once upon a", "Twice upon a"],
        [[{"role": "user", "content": [{"type": "text", "text": "See"}, {"type": "image_url"}]}]],
    ],
    ids=["plain text that varies within a task", "an image"],
)
def test_unusual_prompts_survive(prompts):
    rows = [{"example_id": "a", "prompt": each, "completion": "time"} for each in prompts]
    write(FOLDER / "results.jsonl", rows)
    assert convert("results.jsonl")["samples"][0]["index"] == 0
    assert transcripts(CACHE) == transcripts(FOLDER / "results.jsonl")


def test_each_reward_exception_in_the_log_is_kept():
    write(FOLDER / "results.jsonl", [{"example_id": 0, "completion": "4"}])
    log = (
        "2026-01-01 - verifiers.rubrics.rubric.Rubric - ERROR - "
        "Error calling reward function graded: 'answer'\n"
        "2026-01-01 - verifiers - INFO - Saving results\n"
        "Processing 2/4\rError calling group reward function ranked: division by zero\n"
    )
    assert convert("results.jsonl", log)["reward_errors"] == [
        "graded: 'answer'",
        "ranked: division by zero",
    ]


def test_the_legacy_api_runs_whole_tasks_at_once():
    write(FOLDER / "results.jsonl", [{"example_id": 0, "completion": "4"}])
    cache = convert("results.jsonl", rollouts=3, max_concurrent=4)
    assert (cache["max_concurrent"], cache["envlint"]["concurrency"]) == (4, 6)


def test_pass_rates():
    rows = [{"example_id": 0, "completion": "", "reward": each} for each in (1, 1, 0, 0)]
    write(FOLDER / "results.jsonl", rows)
    summary = convert("results.jsonl")["metrics"]
    assert summary["pass_at_k"] == pytest.approx({"1": 1 / 2, "2": 5 / 6, "4": 1})
    assert summary["pass_all_k"] == pytest.approx({"1": 1 / 2, "2": 1 / 6, "4": 0})


def test_a_resume_drops_whole_tasks_that_the_endpoint_spoiled_or_a_kill_tore():
    def task(number, chain=None):
        errors = [None, chain and {"error_chain_str": chain}]
        return "".join(json.dumps({"example_id": number, "error": each}) + "\n" for each in errors)

    own = ["EmptyModelResponseError", "ModelError -> BadRequestError", "ToolError -> NotFoundError"]
    kept = "".join(task(*each) for each in enumerate([None, *own]))
    failures = ["APIConnection", "Authentication", "RateLimit", "InternalServer"]
    spoiled = "".join(task(n, f"ModelError -> {each}Error") for n, each in enumerate(failures, 4))
    rows = write(FOLDER / "evals/env/id/results.jsonl", kept + spoiled + task(8)[:-5])
    log = (f"[task {n}] Error calling reward function graded: {n}\n" for n in (1, 4, 9))
    write(FOLDER / run_folder.LOG, "".join(log))

    assert (
        run_folder.prepare_resume(FOLDER, 2) is None
    )  # vf-eval cannot resume without its metadata.
    write(rows.with_name("metadata.json"), {"env_id": "sums"})
    assert (run_folder.prepare_resume(FOLDER, 2), rows.read_text()) == (rows.parent, kept)
    assert run_folder.reward_errors(FOLDER) == ["graded: 1"]
