"""The real vf-eval of each supported release, against the scripted endpoint."""

import json
import signal
import subprocess

import pytest

from tests.graders.endpoint import KEY, MODEL, task_of
from tests.graders.support import (
    CACHE,
    ENVS,
    as_if_hosted,
    descendants,
    files_with,
    findings_of,
    is_running,
    rollouts_in,
    saved,
    saved_rows,
    started,
    wait_until,
)
from tests.tools import python_with

pytestmark = pytest.mark.slow

LEGACY, V1 = ["0.1.14", "0.3.1"], ["0.4.0"]


def on(releases):
    return pytest.mark.parametrize("release", releases)


@pytest.fixture
def flags(release, verifiers_python, endpoint, monkeypatch):
    """Gives the arguments that generate one kind of environment with this release."""
    monkeypatch.setenv("PYTHONPATH", str(ENVS / ("v1" if release in V1 else "legacy")))
    monkeypatch.setenv("ENVLINT_API_KEY", KEY)
    endpoint.key = KEY

    def of(kind=None):
        env = ["arithmetic"]
        if kind:
            env = [f"arithmetic-{kind}"] if release in V1 else [*env, "-a", f'{{"kind": "{kind}"}}']
        return [*env, "--python", verifiers_python, "--endpoint", endpoint.url, "--cache", CACHE]

    return of


def cap_of(request):
    return request.get("max_tokens") or request.get("max_completion_tokens")


def assert_nothing_is_lost():
    stats, findings = findings_of(CACHE)
    raw_stats, raw_findings = findings_of(saved()["envlint"]["raw"])
    assert stats == raw_stats
    # Raw v1 results cannot tell a small taskset from a run that was cut short.
    assert findings.keys() >= raw_findings.keys() - {"rollout_quality/incomplete-run"}
    assert "rollout_quality/incomplete-run" not in findings
    assert not files_with(KEY)
    return findings


@on(LEGACY + V1)
@pytest.mark.cold
def test_single_turn_is_generated_once_with_its_own_sampling(cli, flags, endpoint, release):
    first = cli("audit", *flags(), "-k", 2, "--format", "json", "--fail-on", "never")
    again = cli("audit", *flags(), "-k", 2, "--format", "json", "--fail-on", "never")

    assert (first.code, again.code) == (0, 0), first.err
    assert first.out == again.out
    assert (len(endpoint.requests), len(endpoint.checks)) == (8, 1)
    assert {(cap_of(each), each["temperature"]) for each in endpoint.requests} == {(777, 0.3)}
    assert not any(each.get("tools") for each in endpoint.requests)
    assert ("without the default bash" in first.err) == (release in V1)
    cache = saved()
    assert (cache["model"], cache["envlint"]["verifiers"]) == (MODEL, release)
    assert (cache["max_tokens"], cache["temperature"], cache["planned_rollouts"]) == (777, 0.3, 8)
    assert first.run["stats"]["mean_reward"] == 0.5
    rollout = rollouts_in(cache)[0]
    assert rollout["messages"][0]["reasoning_content"] == "Count on from 100."
    assert "correct" in rollout["metrics"]
    assert rollout["phases"]["generation_s"] > 0
    assert_nothing_is_lost()


@on(LEGACY + V1)
@pytest.mark.parametrize(("given", "sent"), [(55, 55), (0, None)])
def test_flags_override_the_environment(cli, flags, endpoint, release, given, sent):
    sampling = ["--max-tokens", given, "--temperature", 0.9, "-a", '{"tasks": 1}', "-k", 1]
    extra = ["--sampling.top-p", 0.5] if release in V1 else ["-S", '{"top_p": 0.5}']
    result = cli("rollouts", *flags(), *sampling, "--", *extra)

    assert result.code == 0, result.err
    (request,) = endpoint.requests
    assert (cap_of(request), request["temperature"], request["top_p"]) == (sent, 0.9, 0.5)
    assert result.json["max_tokens"] == sent


@on(LEGACY + V1)
def test_tool_calls_and_reward_exceptions_are_kept(cli, flags, endpoint, release):
    size = 1 if release in V1 else 4  # v1 starts a tool server for each rollout.
    result = cli("rollouts", *flags("tools"), "-n", size, "-k", size)

    assert result.code == 0, result.err
    assert len(endpoint.requests) == 2 * size * size
    (first_task,) = (each for each in saved()["samples"] if each["index"] == 0)
    call, reply, _ = first_task["rollouts"][0]["messages"]
    assert json.loads(call["tool_calls"][0]["arguments"]) == {"left": 100, "right": 0}
    assert (reply["role"], reply["tool_call_id"], reply["content"]) == ("tool", "call-1", "100")
    findings = assert_nothing_is_lost()
    if release in LEGACY:
        assert len(saved()["reward_errors"]) == 16
        assert "lookup: 'no entry for" in findings["rollout_quality/reward-errors"]["message"]
        assert "rollout_quality/tool-errors" in findings


@on(LEGACY + V1)
def test_multi_turn_crashes_part_way_and_then_resumes(cli, flags, endpoint, monkeypatch):
    command = ["rollouts", *flags("chat"), "-n", 3, "-k", 1, "--max-concurrent", 1]
    monkeypatch.setenv("CRASH_AT", "102")
    # Tasks finish in order, and the last waits until the others are on disk.
    endpoint.refuse = lambda body: task_of(body) == 2 and wait_until(lambda: saved_rows() >= 2)
    crashed = cli(*command)
    assert crashed.code == 2
    assert "2 of 3 rollouts finished" in crashed.err
    assert "the hints ran out" in crashed.err or "killed by signal 9" in crashed.err
    assert not CACHE.exists()

    monkeypatch.delenv("CRASH_AT")
    endpoint.requests.clear()
    resumed = cli(*command)
    assert resumed.code == 0, resumed.err
    assert list(map(task_of, endpoint.requests)) == [2, 2]
    roles = [[message["role"] for message in each["messages"]] for each in rollouts_in(saved())]
    assert roles == [["assistant", "user", "assistant"]] * 3
    assert_nothing_is_lost()


@on(LEGACY)
def test_a_resume_keeps_own_errors_and_counts_exceptions_once(cli, flags, endpoint, monkeypatch):
    monkeypatch.setenv("VF_LOG_LEVEL", "CRITICAL")  # This must not hide the exceptions.
    command = ["rollouts", *flags("tools"), "-n", 3, "-k", 2, "--max-concurrent", 1]

    def refuse(body):
        if task_of(body) == 2 or (task_of(body) is None and endpoint.requests):
            return 404, "The model does not exist."
        return task_of(body) == 1 and (400, "A malformed prompt.")

    endpoint.refuse = refuse
    assert cli(*command).code == 2
    endpoint.refuse = lambda _: None
    endpoint.requests.clear()
    resumed = cli(*command)

    assert set(map(task_of, endpoint.requests)) == {2}, resumed.err
    assert sum(bool(each["error"]) for each in rollouts_in(saved())) == 2
    assert len(saved()["reward_errors"]) == 6


@on(V1)
def test_a_run_with_a_key_in_its_settings_resumes(cli, flags, endpoint):
    settings = json.dumps({"search": {"api_key": (secret := "another-made-up-key")}})
    command = ["rollouts", *flags(), "-a", settings, "-n", 2, "-k", 1, "--max-concurrent", 1]
    gone = (404, "The model does not exist.")
    endpoint.refuse = lambda body: endpoint.requests and task_of(body) != 0 and gone
    assert (cli(*command).code, files_with(secret)) == (2, [])

    endpoint.refuse = lambda _: None
    endpoint.requests.clear()
    resumed = cli(*command)
    assert (resumed.code, files_with(secret)) == (0, []), resumed.err
    assert list(map(task_of, endpoint.requests)) == [1]


@on(V1)
def test_a_legacy_environment_needs_an_older_verifiers(cli, flags, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ENVS / "legacy"))
    result = cli("rollouts", *flags())
    assert result.code == 2
    assert "needs `verifiers<0.4`" in result.err
    assert "No module named 'datasets'" in result.err or "has no attribute" in result.err


@on(LEGACY + V1)
@pytest.mark.cold
def test_an_interruption_ends_the_children_and_keeps_what_finished(
    cli, flags, endpoint, release, warm_verifiers, verifiers_python, tmp_path
):
    python = tmp_path.with_name("python")  # Only the same Python resumes, and it may then be warm.
    python.write_text(f'#!/bin/sh\nexec "{verifiers_python}" "$@"\n')
    python.chmod(0o755)
    command = ["rollouts", *flags(), "-n", 3, "-k", 1, "--max-concurrent", 1, "--python", python]
    endpoint.hold_after = 2
    with started(*command) as envlint:
        wait_until(lambda: endpoint.holding.is_set() or envlint.poll() is not None)
        wait_until(lambda: saved_rows() == 2 or envlint.poll() is not None)
        children = descendants(envlint.pid)
        envlint.send_signal(signal.SIGTERM)
        _, err = envlint.communicate()
    assert envlint.returncode == 130, err
    assert children
    wait_until(lambda: not any(map(is_running, children)))
    assert not CACHE.exists()

    endpoint.released.set()
    python.write_text(warm_verifiers(release).read_text())
    assert cli(*command).code == 0
    assert list(map(task_of, endpoint.requests)) == [0, 1, 2, 2]
    assert len(rollouts_in(saved())) == 3


@on(LEGACY + V1)
def test_dummy_needs_no_endpoint(cli, flags, endpoint):
    result = cli("audit", *flags(), "--dummy", "-n", 2, "-k", 1, "--format", "json")

    assert result.code == 0, result.err
    assert [each["status"] for each in result.run["checks"]] == ["N/A", "N/A"]
    assert endpoint.requests == endpoint.checks == []
    assert sorted(each["answer"] for each in saved()["samples"]) == ["100", "101"]
    assert {(each["text"], each["reward"]) for each in rollouts_in(saved())} == {
        ("(dummy rollout)", 0.0)
    }


@on(LEGACY + V1)
def test_a_dead_endpoint_leaves_no_cache(cli, flags, dead_url):
    result = cli("audit", *flags(), "--endpoint", dead_url, "--model", MODEL)
    assert (result.code, CACHE.exists()) == (2, False)
    assert "cannot be reached" in result.err


@on(["0.3.1", *V1])
def test_an_unknown_environment_is_one_line(cli, flags):
    result = cli("rollouts", "no-such-env", *flags()[1:])
    assert result.code == 2
    assert "no-such-env" in result.err.splitlines()[-1]
    assert "Traceback" not in result.err


@on(LEGACY + V1)
def test_a_judge_elsewhere_is_refused(cli, flags, endpoint, release, dead_url, monkeypatch):
    monkeypatch.setenv("JUDGE_URL", dead_url := as_if_hosted(dead_url))
    judges = json.dumps({"task.judges": [{"id": "reference", "base_url": dead_url}]})
    result = cli("rollouts", *([*flags(), "-a", judges] if release in V1 else flags("judged")))

    assert (result.code, endpoint.requests) == (2, [])
    assert dead_url in result.err
    assert "--allow-remote" in result.err


@pytest.mark.parametrize(
    ("release", "kind"),
    [
        *((each, "judged-later") for each in LEGACY),
        ("0.3.1", "judged-by-v1"),
        ("0.4.0", "judge"),
        ("0.4.0", "decision"),
    ],
)
def test_a_judge_that_task_code_builds_is_refused(cli, flags, endpoint, release, kind, monkeypatch):
    elsewhere = as_if_hosted(endpoint.url).replace("/v1", "/hosted")
    monkeypatch.setenv("JUDGE_URL", elsewhere)
    monkeypatch.setenv("PRIME_INFERENCE_URL", elsewhere)
    monkeypatch.setenv("PRIME_API_KEY", KEY)
    env = flags(kind)
    if release in V1:
        monkeypatch.setenv("PYTHONPATH", f"{ENVS / 'v1'}:{ENVS / 'legacy'}")
        env = ["graded", "-a", json.dumps({"grader": kind}), *env[1:]]
    result = cli("audit", *env, "-n", 1, "-k", 1)

    assert (result.code, len(endpoint.requests), CACHE.exists()) == (2, 1, False)
    assert f"a judge at {elsewhere}" in result.err
    if kind == "judge":
        assert cli("rollouts", *env, "-n", 1, "-k", 1, "--allow-remote").code == 0
        assert "right?" in endpoint.requests[-1]["messages"][0]["content"]


@on(LEGACY)
def test_a_taskset_needs_a_newer_verifiers(cli, flags, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ENVS / "v1"))
    result = cli("rollouts", *flags())
    assert (result.code, "is a taskset, which needs `verifiers>=0.4`" in result.err) == (2, True)


@on(LEGACY + V1)
def test_the_cap_goes_by_the_name_that_the_endpoint_takes(cli, flags, endpoint, release):
    names = ["max_tokens", "max_completion_tokens"]
    refused, taken = names if release in V1 else reversed(names)
    endpoint.refuse = lambda body: refused in body and (400, f"Unsupported parameter: {refused}")
    result = cli("rollouts", *flags(), "-n", 1, "-k", 1, "--max-tokens", 5)

    assert [each.get(taken) for each in endpoint.requests] == [5], result.err
    assert "the endpoint ignored the 5-token cap" in result.err  # Its replies have 12.


@on(LEGACY + V1)
def test_a_run_whose_every_request_is_refused_leaves_no_cache(cli, flags, endpoint):
    endpoint.refuse = lambda body: "temperature" in body and (400, "The temperature is fixed")
    result = cli("audit", *flags(), "-n", 1, "-k", 2)
    assert (result.code, CACHE.exists()) == (2, False)
    assert "The temperature is fixed" in result.err.splitlines()[-1]


@on(V1)
def test_an_endpoint_that_cannot_stream_is_named_as_the_cause(cli, flags, endpoint):
    endpoint.can_stream = False
    result = cli("audit", *flags(), "-n", 1, "-k", 1)
    assert (result.code, CACHE.exists()) == (2, False)
    assert "verifiers 0.4.0 needs an endpoint that can stream" in result.err


@on(V1)
def test_a_shell_on_this_machine_must_be_asked_for(cli, flags, endpoint):
    command = ["rollouts", *flags("shell"), "-n", 1, "-k", 1]
    refused = cli(*command)
    assert (refused.code, endpoint.requests) == (2, [])
    assert "would let the model run code on this machine" in refused.err

    endpoint.refuse = lambda body: body.get("tools") and (400, "The script calls no shell.")
    cli(*command, "--", "--env.agent.harness.id", "bash")
    assert "bash" in [tool["function"]["name"] for tool in endpoint.requests[0]["tools"]]


@pytest.mark.parametrize("dummy", [[], ["--dummy"]], ids=["real", "dummy"])
def test_the_cache_has_all_that_rlenv_audit_writes(
    cli, endpoint, monkeypatch, warm_verifiers, dummy
):
    python = python_with("rlenv-audit==0.5.2")
    monkeypatch.setenv("PYTHONPATH", str(ENVS / "legacy"))
    same = ["rollouts", "arithmetic", "--endpoint", endpoint.url, "--api-key", "EMPTY", *dummy]
    same += ["--model", MODEL, "-n", "3", "-k", "2", "--max-tokens", "64", "--temperature", "1"]
    same += ["--max-concurrent", "2", "--out"]
    subprocess.run([python.with_name("rlenv-audit"), *same, "theirs.json"], check=True)
    assert cli(*same, CACHE, "--python", warm_verifiers("0.1.14")).code == 0

    theirs, ours = saved("theirs.json"), saved()
    for key in theirs.keys() - {"samples", "timing", "metrics"}:
        assert ours[key] == theirs[key], key
    assert ours["timing"].keys() == theirs["timing"].keys()
    for key, value in theirs.get("metrics", {}).items():
        assert ours["metrics"][key] == pytest.approx(value), key
    our_samples = {each["index"]: each for each in ours["samples"]}
    for sample in theirs["samples"]:
        our = our_samples[sample["index"]]
        assert (our.keys(), our["answer"]) == (sample.keys(), sample["answer"])
        assert [(m["role"], m["content"]) for m in sample["prompt"]] == [
            (m["role"], m["content"]) for m in our["prompt"]
        ]
        their_rollout, our_rollout = sample["rollouts"][0], our["rollouts"][0]
        assert our_rollout.keys() >= their_rollout.keys()
        for key in set() if dummy else their_rollout.keys() - {"latency_s"}:
            assert our_rollout[key] == their_rollout[key], key
