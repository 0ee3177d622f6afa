"""What a search finds, what it mentions, and what it refuses by name."""

import gzip
import io
import pickle
import tarfile
from pathlib import Path

import pytest

from tests.readers.samples import (
    INSPECT_HEADER,
    delimited,
    harbor_trial,
    inspect_sample,
    inspect_zip,
    jsonl,
    nemo_row,
    parquet,
    table_rows,
    verl_row,
    zipped,
)
from tests.support import results, write

RUNS = [
    "evals/results.jsonl",
    "gym/out.jsonl",
    "jobs/a",
    "logs/a.eval",
    "logs/renamed.json",
    "verl",
]


@pytest.fixture
def project():
    files = {
        "evals/results.jsonl": results(),
        "evals/rollouts_config.json": {"model": "small", "rollouts": 4},
        "evals/rollouts_ids.json": "[1, 2]",
        "gym/out.jsonl": [nemo_row()],
        "jobs/a/result.json": {"n_total_trials": 2, "stats": {}},
        "jobs/a/sum__0/result.json": harbor_trial(),
        "jobs/a/sum__0/agent/trajectory.json": {"schema_version": "ATIF-v1.8", "steps": []},
        "jobs/a/sum__0/artifacts/results.jsonl": "the agent's own file",
        "jobs/a/sum__1/result.json": harbor_trial(attempt=1),
        "logs/a.eval": inspect_zip([inspect_sample()]),
        "logs/renamed.json": INSPECT_HEADER | {"samples": [inspect_sample()]},
        "logs/logs.json": {"a.eval": INSPECT_HEADER},
        "verl/9.jsonl": [verl_row(step=9)],
        "verl/10.jsonl": [verl_row(step=10)],
        "data/train.jsonl": [{"prompt": "Q", "completion": "A"}],
        "data/train.parquet": parquet([{"question": "Q", "answer": "A"}]),
        "data/prices.csv": "item,price\nnail,3\n",
        "data/broken.json": "{",
        "package.json": {"name": "a package"},
    }
    for name, content in files.items():
        write(name, content)
    return list(files)


def paths(done):
    return [run["path"] for run in done.json["runs"]]


def test_a_search_finds_each_producers_runs_and_nothing_else(cli, project):
    done = cli("check", "--format=json")
    assert (paths(done), done.err) == (RUNS, "")


def test_the_hook_and_a_policys_globs_find_the_same(cli, project):
    done = cli("check", "--changed", *project, "--format=json")
    assert (sorted(paths(done)), done.err) == (RUNS, "")
    write(".envlint.yaml", "files: ['*/*']")
    assert paths(cli("check", "--format=json")) == RUNS


@pytest.mark.parametrize(
    ("changed", "run"),
    [("verl/10.jsonl", "verl"), ("jobs/a/sum__0/agent/trajectory.json", "jobs/a")],
)
def test_one_changed_file_stands_for_its_whole_run(cli, project, changed, run):
    assert paths(cli("check", "--changed", changed, "--format=json")) == [run]


def test_the_hook_lints_a_run_of_any_name_that_it_is_given(cli):
    done = cli("check", "--changed", write("mine.jsonl", results()), "--format=json")
    assert paths(done) == ["mine.jsonl"]


def test_the_hook_is_silent_on_other_files(cli, project):
    assert cli("check", "--changed", "package.json", "evals/rollouts_config.json") == (0, "", "")


def test_a_report_among_the_runs_is_no_run(cli):
    write("results.jsonl", results())
    cli("check", "--report=rollouts=rollouts.jsonl", "--report=json=report.json")
    done = cli("check", "--format=json")
    assert (paths(done), done.err) == (["results.jsonl"], "")


def test_evidence_names_the_file_of_its_step(cli):
    for step in (9, 10):
        write(
            f"verl/{step}.jsonl", [verl_row(step=step), verl_row(step=step, score=step % 2 or None)]
        )
    assert "at verl/10.jsonl:2 " in cli("check", "verl").out
    assert "file=verl/10.jsonl,line=2," in cli("check", "verl", "--format=github").out


def tar(name, content):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("results (1).jsonl", results(), "name it to lint it"),
        ("results.jsonl.bak", results(), "name it to lint it"),
        ("scores.csv", delimited(table_rows()), "name it to lint it"),
        ("graded.jsonl", [{"prompt": "Q", "completion": "A", "grade": 1}], "--map reward=grade"),
        ("results (2).jsonl", "", "the file is empty"),
        ("results.tar.gz", gzip.compress(tar("results.jsonl", jsonl(results()))), "tar archive"),
        ("rollout_data/3.pt", zipped({"3/data.pkl": b""}), "pickle"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_file_that_looks_like_a_run_is_mentioned(cli, name, content, why):
    write("out/results.jsonl", results())
    write(f"out/{name}", content)
    done = cli("check", "out", "--format=json")
    (skipped,) = done.json["skipped"]
    assert (done.code, paths(done), skipped["path"]) == (0, ["out/results.jsonl"], f"out/{name}")
    assert why in skipped["message"]
    assert done.err == f"envlint: {skipped['message']}\n"


def test_a_folder_with_only_a_table_in_it_means_that_table(cli):
    write("out/scores.csv", delimited(table_rows()))
    done = cli("check", "out", "--format=json")
    assert (paths(done), done.err) == (["out/scores.csv"], "")
    assert "out/scores.csv: it looks like a run" in cli("check").err


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("loaded"),)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pickle.dumps(Trap()), "it is a pickle"),
        (zipped({"a/data.pkl": pickle.dumps(Trap())}), "it is a pickle"),
        (gzip.compress(tar("results.jsonl", jsonl(results()))), "tar archive; unpack it"),
        (zipped({"results.jsonl": jsonl(results())}), "zip archive; unpack it"),
        (zipped({"content.xml": b""}), "save it as that, or as CSV"),
        (zipped({"header.json": {}, "samples/1_epoch_1/sample.json": {}}), "chunked form"),
        (inspect_zip([inspect_sample()])[:-30], "zip data is cut off"),
        (inspect_zip([]), "the run has no rollouts"),
        (parquet(table_rows())[:-30], "parquet data is cut off"),
        ([{"doc_id": 0, "resps": [], "filtered_resps": []}], "lm-evaluation-harness"),
        ([{"tokens": [], "masks": [], "scores": []}], "Atropos"),
        ([{"trajectories": []}], "ART"),
        ("- trajectories:\n  - reward: 1\n", "ART"),
        (
            {"columns": ["step", "input_1", "output_1", "score_1"], "data": [[1, "Q", "A", 1]]},
            "verl",
        ),
        ({"schema_version": "ATIF-v1.8", "steps": []}, "Harbor"),
        ([{"responses_create_params": {}}], "the inputs of a NeMo Gym run"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_is_not_read_is_refused_by_name(cli, content, cause):
    done = cli("check", write("run", content))
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err
    assert not Path("loaded").exists()


def test_prime_rls_binary_batches_are_refused(cli):
    write("rollouts/step_1/rollouts.bin", b"\x92\x91\x95")
    assert "binary training batch of prime-rl" in cli("check", "rollouts").err
