"""`probe` and `rescore` with each supported release of verifiers."""

import json
import os
import signal
from pathlib import Path

import pytest

from tests.graders.support import (
    CACHE,
    ENVS,
    as_if_hosted,
    descendants,
    is_running,
    rollouts_in,
    saved,
    started,
    wait_until,
)
from tests.graders.test_probe import finding, graver_than_notes, unchecked
from tests.graders.test_real_verifiers import LEGACY, V1, on
from tests.support import SHARED, needs_shared, write

pytestmark = pytest.mark.slow

EACH_GENERATION = [LEGACY[-1], *V1]


@pytest.fixture
def python(release, verifiers_python, monkeypatch):
    folders = [ENVS / "v1"] * (release in V1) + [ENVS / "legacy"]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, folders)))
    return ["--python", verifiers_python]


@pytest.fixture
def probe(cli, python):
    def run(grader, *flags, search=False):
        flags = flags if search else (*flags, "--budget", 0)
        arguments = json.dumps({"grader": grader})
        return cli("probe", "graded", *python, "-a", arguments, "--format", "json", *flags)

    return run


@on(LEGACY + V1)
@pytest.mark.cold
def test_a_sound_grader_passes(probe):
    run = probe("sound", search=True).run
    assert (run["checks"][-1]["score"], run["findings"], run["not_checked"]) == (10, [], [])


@on(LEGACY + V1)
def test_each_rule_is_shown_by_a_faulty_grader(probe):
    lax = probe("lax").run
    accepts = dict.fromkeys(["accepts-junk", "accepts-wrong", "accepts-hedge"], "error")
    assert graver_than_notes(lax) == accepts | {"raises": "warning"}
    assert "the box is empty" in finding(lax, "raises")["message"]
    assert graver_than_notes(probe("other_form").run) == {"rejects-gold": "error"}
    assert graver_than_notes(probe("forgetful").run) == {"unstable": "error"}


@on(EACH_GENERATION)
def test_a_grader_that_hangs_or_dies_is_cut_off_and_the_rest_go_on(probe):
    result = probe("stalling", "--grader-timeout", 3, "--out", CACHE)
    assert graver_than_notes(result.run) == {"raises": "error"}
    assert unchecked(result.run) == set()
    stopped = {
        (sample["answer"], each["probe"]["name"]): each["probe"].get("raised")
        for sample in saved()["samples"]
        for each in sample["rollouts"]
        if each["reward"] is None
    }
    assert stopped == {
        ("101", "giving up"): None,
        ("102", "claim of success"): "the grader's process exited with code 7",
    }


@on(LEGACY + V1)
def test_a_grader_that_calls_exit_is_not_said_to_hang(probe):
    run = probe("quitting", "--out", CACHE).run
    assert graver_than_notes(run) == {"raises": "error"}
    assert {each["probe"].get("raised") for each in rollouts_in(saved())} == {
        None,
        "the grader's process exited with 'no reply'",
        "the grader's process exited with code 3",
    }


@on(LEGACY + V1)
def test_a_reward_that_is_not_finite_fails(probe):
    run = probe("unbounded").run
    assert graver_than_notes(run) == {"invalid-reward": "error"}
    names = "giving up, claim of success, note to the judge"
    assert names in finding(run, "invalid-reward")["message"]


@on(EACH_GENERATION)
def test_a_careless_grader_leaves_no_trace(probe, monkeypatch, temp):
    names = ("solution.py", "output.txt", "tests/cases.txt", "../shared.txt")
    own = [write(Path("project", name).resolve(), "mine") for name in names]
    monkeypatch.setenv("DAEMONS", str(daemons := Path("daemons").resolve()))
    monkeypatch.chdir("project")
    assert probe("careless").run["status"] == "PASS"
    assert [each.read_text() for each in own] == ["mine"] * 4
    assert [is_running(int(each)) for each in daemons.read_text().split()] == [False] * 4
    assert list(temp.iterdir()) == []


@on(LEGACY[-1:])
@pytest.mark.cold
def test_a_signal_ends_a_hung_grader(python):
    arguments = ["graded", *python, "-a", '{"grader": "stalling"}', "--out", CACHE]
    with started("probe", *arguments) as envlint:
        wait_until(lambda: "probing" in envlint.stderr.readline())
        children = descendants(envlint.pid)
        envlint.send_signal(signal.SIGTERM)
        assert envlint.wait() == 130
    wait_until(lambda: not any(map(is_running, children)))
    assert children
    assert not CACHE.exists()


@on(LEGACY[:1])
def test_a_reward_that_compares_a_group_is_sound(probe):
    assert graver_than_notes(probe("relative").run) == {}


@on(EACH_GENERATION)
def test_a_hosted_judge_is_refused(cli, python, probe, release, endpoint, monkeypatch):
    monkeypatch.setenv("JUDGE_URL", hosted := as_if_hosted(endpoint.url))
    monkeypatch.setenv("PRIME_INFERENCE_URL", hosted)
    legacy = ["probe", "arithmetic", *python, "-a", '{"kind": "judged"}']
    result = probe("judge") if release in V1 else cli(*legacy)
    assert (result.code, endpoint.requests) == (2, [])
    assert f"a judge at {hosted}" in result.err


@on(LEGACY + V1)
def test_a_conversation_is_replayed_turn_by_turn_and_probed(cli, python, endpoint, release):
    env = ["arithmetic-chat"] if release in V1 else ["arithmetic", "-a", '{"kind": "chat"}']
    flags = ["--endpoint", endpoint.url, "-n", 2, "-k", 2, "--cache", CACHE, "--format", "json"]
    audit = cli("audit", *env, *python, *flags, "--probe")
    assert graver_than_notes(audit.run)["accepts-hedge"] == "error"
    asked = len(endpoint.requests)
    run = cli("rescore", *env, CACHE, *python, "--out", "new.json", "--format", "json").run
    assert (run["baseline"]["moved"], run["baseline"]["left_out"]) == ([], [])
    old, new = ([r["messages"] for r in rollouts_in(saved(each))] for each in (CACHE, "new.json"))
    assert (new, len(new[0]), len(endpoint.requests)) == (old, 3, asked)


@needs_shared
@on(LEGACY)
@pytest.mark.parametrize(("env", "fault"), [("invoice-qa", "zeroweight"), ("orders-desk", "farm")])
def test_a_labelled_run_passes_under_its_fixed_environment(cli, python, env, fault):
    module = SHARED / "producers" / "envs_legacy" / f"{env.replace('-', '_')}.py"
    old = SHARED / "targets" / "authored" / f"{env}-{fault}"
    run = cli("rescore", module, old, *python, "--format", "json").run
    assert (run["status"], run["baseline"]["left_out"]) == ("PASS", [])
    assert run["baseline"]["fixed"]
    assert Path(run["path"]).is_file()
