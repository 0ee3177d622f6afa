"""`audit` and `rollouts` from end to end, with an imitation of vf-eval."""

import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from envlint.audit import generation
from tests.graders.endpoint import HANG_UP, KEY, MODEL, task_of
from tests.graders.support import (
    CACHE,
    descendants,
    files_with,
    is_running,
    rollouts_in,
    saved,
    saved_rows,
    started,
    wait_until,
)
from tests.support import ENVLINT, write


@pytest.fixture
def run(endpoint, imitation):
    """The arguments of a run of four tasks by two rollouts."""
    return ["sums", "--endpoint", endpoint.url, "-k", 2, "--cache", CACHE]


def test_an_audit_generates_once(cli, run, endpoint):
    first, again = (cli("audit", *run, "--format", "json") for _ in range(2))
    assert (len(endpoint.requests), len(endpoint.checks)) == (8, 1)
    assert first.out == again.out == cli("check", CACHE, "--format", "json").out
    assert "8/8 rollouts" in first.err
    assert "--refresh generates it again" in again.err


def test_the_default_is_twenty_tasks_by_eight_in_a_file_of_its_own(cli, endpoint, imitation):
    made = cli("rollouts", "sums", "--endpoint", endpoint.url, "-a", '{"tasks": 30}').json
    assert (made["n_samples"], made["k"], made["model"]) == (20, 8, MODEL)
    assert "samples" not in made
    offline = cli("audit", "sums", "-a", '{"tasks": 30}', "--format", "json").run
    assert (offline["path"], offline["stats"]["rollouts"]) == (made["cache_path"], 160)
    assert len(endpoint.requests) == 160


def test_a_small_dataset_is_not_an_incomplete_run(cli, run):
    report = cli("audit", *run, "--format", "json").run
    assert saved()["planned_rollouts"] == 8
    assert "rollout_quality/incomplete-run" not in [each["rule"] for each in report["findings"]]


def test_the_raw_results_are_kept_but_not_linted_twice(cli, run):
    cli("rollouts", *run)
    cli("rollouts", *run, "--refresh")
    assert saved_rows() == len(Path(saved()["envlint"]["raw"]).read_text().splitlines()) == 8
    assert cli("check", "--format", "json").run["format"] == "cache"


def test_with_no_cache_and_no_endpoint(cli):
    audit = cli("audit", "sums", "--format", "verdicts")
    assert audit.code == 0
    assert list(map(json.loads, audit.out.splitlines())) == [
        {"name": n, "status": "N/A", "score": None, "justification": "no model endpoint provided"}
        for n in ("latency", "rollout_quality")
    ]
    assert cli("rollouts", "sums").code == cli("audit", "sums", "--refresh").code == 2


def test_the_endpoint_and_key_can_come_from_the_environment(cli, endpoint, imitation, monkeypatch):
    endpoint.key = KEY
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert cli("rollouts", "sums", "-k", 1, "--out", CACHE).json["metrics"]["avg_error"] == 0
    assert not files_with(KEY)  # The imitation saves its command line too.


def test_a_bad_policy_stops_the_audit_before_it_generates(cli, run, endpoint):
    write(".envlint.yaml", "version: 1\nrulez: {}\n")
    assert (cli("audit", *run).code, endpoint.checks) == (2, [])


def test_a_dummy_cache_gives_way_to_a_real_one(cli, endpoint, imitation):
    def justification(*flags):
        report = cli("audit", "sums", "-k", 1, "--format", "json", *flags).run
        return report["checks"][0]["justification"]

    assert justification("--dummy") == justification() == "dummy rollouts — no real timing"
    assert justification("--endpoint", endpoint.url) == justification()
    assert len(endpoint.requests) == 4


def test_two_audits_at_once_generate_once(run, endpoint):
    endpoint.hold_after = 1
    with started("audit", *run) as first:
        wait_until(endpoint.holding.is_set)
        with started("audit", *run) as second:
            assert "waiting for another envlint" in second.stderr.readline()
            endpoint.released.set()
            assert first.communicate()[0] == second.communicate()[0] != ""
    assert (len(endpoint.requests), len(endpoint.checks)) == (8, 1)


@pytest.mark.parametrize(
    ("sent", "code"), [(signal.SIGTERM, 130), (signal.SIGKILL, -9)], ids=["term", "kill"]
)
def test_the_child_ends_with_envlint_and_the_run_resumes(cli, run, endpoint, sent, code):
    endpoint.hold_after = 3
    with started("rollouts", *run) as envlint:
        wait_until(endpoint.holding.is_set)
        children = descendants(envlint.pid)
        envlint.send_signal(sent)
        assert envlint.wait() == code
    wait_until(lambda: not any(map(is_running, children)))
    assert children
    assert not CACHE.exists()

    endpoint.released.set()
    assert "resuming after 2 finished rollouts" in cli("rollouts", *run).err
    assert (len(endpoint.requests), len(rollouts_in(saved()))) == (10, 8)


@pytest.mark.parametrize(
    ("variable", "cause"),
    [("CRASH_AT", "RuntimeError: the hints ran out"), ("QUIT_AT", "without saving every rollout")],
)
def test_a_partial_run_never_replaces_the_cache(cli, run, endpoint, monkeypatch, variable, cause):
    cli("rollouts", *run)
    before = CACHE.read_bytes()
    monkeypatch.setenv(variable, "103")
    failed = cli("audit", *run, "--refresh")
    assert (failed.code, failed.out, CACHE.read_bytes()) == (2, "", before)
    assert f"{cause}. No cache was written: 6 of 8 rollouts finished" in failed.err
    assert Path(saved()["envlint"]["raw"]).exists()

    monkeypatch.delenv(variable)
    assert cli("rollouts", *run, "--refresh").code == 0
    assert len(endpoint.requests) == 16


@pytest.mark.parametrize("change", [["--temperature", 1], ["--refresh"]])
def test_only_the_same_command_resumes(cli, run, endpoint, monkeypatch, change):
    monkeypatch.setenv("CRASH_AT", "103")
    cli("rollouts", *run)
    monkeypatch.delenv("CRASH_AT")
    assert cli("rollouts", *run, *change).code == 0
    assert len(endpoint.requests) == 6 + 8


def test_an_endpoint_that_breaks_part_way_is_not_blamed_on_the_environment(cli, run, endpoint):
    endpoint.refuse = lambda _: len(endpoint.requests) > 5 and (401, f"{KEY} was revoked")
    failed = cli("audit", *run, "--api-key", KEY)
    assert (failed.code, CACHE.exists()) == (2, False)
    assert "refused the API key (HTTP 401: [redacted] was revoked)" in failed.err
    assert files_with("was revoked")
    assert not files_with(KEY)

    endpoint.refuse = lambda _: None
    assert cli("rollouts", *run).json["metrics"]["avg_error"] == 0
    assert len(endpoint.requests) == 8 + 4


@pytest.mark.parametrize("module", ["sums.py", "sums/rewards/graded.py"])
def test_a_change_to_the_code_starts_afresh(cli, run, endpoint, monkeypatch, module):
    write(module, "broken = True")
    monkeypatch.setenv("CRASH_AT", "103")
    cli("rollouts", *run)
    (folder,) = Path.cwd().glob(".*.raw/unfinished-*")
    assert f"delete {folder} to start afresh" in cli("rollouts", *run).err

    write(module, "broken = None")
    monkeypatch.delenv("CRASH_AT")
    assert "the code of sums has changed" in cli("rollouts", *run).err
    assert len(endpoint.requests) == 6 + 8


def test_an_endpoint_that_fails_only_the_check_is_used(cli, run, endpoint):
    endpoint.refuse = lambda body: {None: HANG_UP, 1: (500, "Broke")}.get(task_of(body))
    result = cli("rollouts", *run)
    assert result.json["metrics"]["avg_error"] == 0.25
    assert "going on, because it lists the model" in result.err


def test_an_endpoint_that_lists_the_model_and_serves_nothing_leaves_no_cache(cli, run, endpoint):
    endpoint.refuse = lambda _: len(endpoint.requests) > 4 and (500, "No backend")
    broke, still_broken, afresh = (cli("audit", *run, *more) for more in ([], [], ["--refresh"]))
    assert (broke.code, still_broken.code, afresh.code, CACHE.exists()) == (2, 2, 2, False)
    assert "No backend" in broke.err
    assert "every rollout of this attempt failed" in still_broken.err


def test_an_endpoint_that_goes_away_ends_the_run(cli, run, endpoint, monkeypatch):
    monkeypatch.setattr(generation, "_ALIVE_CHECK_INTERVAL_S", 0)

    def go_away(body):
        if task_of(body) == 2:
            endpoint.shutdown()
            endpoint.socket.close()
            endpoint.released.wait()

    endpoint.refuse = go_away
    result = cli("rollouts", *run)
    assert (result.code, CACHE.exists()) == (2, False)
    assert "cannot be reached" in result.err
    assert "4 of 8 rollouts finished" in result.err


def test_errors_on_some_tasks_are_cached_without_the_key(cli, run, endpoint):
    endpoint.refuse = lambda body: task_of(body) == 1 and (500, f"{KEY} broke")
    assert cli("rollouts", *run, "--api-key", KEY).json["metrics"]["avg_error"] == 0.25
    assert "[redacted] broke" in saved()["samples"][1]["rollouts"][0]["error_message"]
    assert not files_with(KEY)


@pytest.mark.parametrize(
    ("refuse", "cause"),
    [
        (lambda body: task_of(body) is not None and (400, "Tools are off"), "Tools are off"),
        (lambda _: (200, {"error": {"message": "Busy upstream", "code": 429}}), "Busy upstream"),
    ],
)
def test_a_run_that_the_endpoint_refused_whole_is_not_kept(cli, run, endpoint, refuse, cause):
    endpoint.refuse = refuse
    failed = cli("audit", *run)
    assert (failed.code, failed.out, CACHE.exists()) == (2, "", False)
    assert cause in failed.err.splitlines()[-1]

    endpoint.refuse = lambda _: None
    assert cli("rollouts", *run).json["metrics"]["avg_error"] == 0


def test_a_cap_that_the_endpoint_ignored_is_said_and_not_recorded_as_the_cap(cli, run):
    kept = cli("rollouts", *run, "--max-tokens", 11)  # Each reply has 12, with its end token.
    assert ("replies had a cap of 11 tokens" in kept.err, kept.json["max_tokens"]) == (True, 11)
    ignored = cli("rollouts", *run, "--max-tokens", 10, "--refresh")
    assert "the endpoint ignored the 10-token cap" in ignored.err
    assert (saved()["max_tokens"], saved()["envlint"]["ignored_max_tokens"]) == (None, 10)


def test_no_secret_that_the_environment_was_given_is_saved(cli, run, endpoint, monkeypatch):
    monkeypatch.setenv("SEARCH_API_KEY", KEY)
    endpoint.refuse = lambda body: task_of(body) == 1 and (500, f"{KEY} broke")
    assert cli("rollouts", *run).code == 0
    assert (bool(files_with("[redacted] broke")), files_with(KEY)) == (True, [])


def test_a_terminal_gets_a_progress_bar(run):
    ours, theirs = pty.openpty()
    subprocess.run([*ENVLINT, "rollouts", *map(str, run)], stderr=theirs, check=True)
    assert "####]  8/8" in os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)


def test_without_verifiers_it_says_how_to_install_it(cli, endpoint):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    result = cli("rollouts", "sums", "--endpoint", endpoint.url, "--python", "bare")
    assert result.code == 2
    assert "verifiers is not installed for" in result.err
    assert "pip install '.[verifiers]'" in result.err


def test_an_old_verifiers_is_refused(cli, run, imitation):
    write(imitation, "Name: verifiers\nVersion: 0.1.9.post3\n")
    assert "verifiers 0.1.9.post3 is too old" in cli("rollouts", *run).err


def test_an_unknown_environment_gives_the_cause(cli, run):
    result = cli("rollouts", "missing", *run[1:])
    assert result.code == 2
    assert "Could not import 'missing' environment. No cache was written" in result.err


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--endpoint", "localhost:8000"], "must be a URL"),
        (["--endpoint", "http://127.0.0.1:port"], "must be a URL"),
        (["--api-key", "two\nlines"], "characters that no key has"),
        (["--python", "nowhere"], "neither a venv nor a Python"),
        (["--temperature", "nan"], "finite number"),
        (["-a", "[1]"], "write a JSON object"),
        (["-n", 0], "not in the range"),
        (["--cache", os.devnull], "must be an ordinary file"),
        (["--cache", f"{os.devnull}/rollouts.json"], os.devnull),
        (["another"], "name one environment"),
        (["--", "-n", 5], "envlint sets vf-eval's -n itself"),
        (["--", "-mother"], "envlint sets vf-eval's -m itself"),
        (["--", "-vr4"], "envlint sets vf-eval's -r itself"),
        (["--", "--mod", "other"], "envlint sets vf-eval's --model itself"),
        (["--", "--num-ex=2"], "envlint sets vf-eval's --num-examples itself"),
    ],
)
def test_bad_flags(cli, run, endpoint, flags, complaint):
    result = cli("rollouts", *run, *flags)
    assert (result.code, endpoint.requests) == (2, [])
    assert complaint in result.err


@pytest.mark.parametrize("env", ["./environments/sums", "eval.toml", ""])
def test_an_environment_is_a_name(cli, env):
    assert "names no grader" in cli("audit", env).err


def test_a_password_in_the_url_is_refused_and_not_shown(cli, dead_url):
    result = cli("rollouts", "sums", "--endpoint", dead_url.replace("//", f"//me:{KEY}@"))
    assert result.code == 2
    assert "cannot hold a password" in result.err
    assert KEY not in result.err
