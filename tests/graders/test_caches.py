"""Which cache is used, and which is refused."""

import pytest

from tests.graders.endpoint import MODEL
from tests.graders.support import CACHE, saved
from tests.support import TRUNCATED, cache, write


@pytest.mark.parametrize(
    ("header", "flags", "reason"),
    [
        ({"env_id": "other"}, [], "for the environment 'other', not 'sums'"),
        ({"env_id": None}, [], "for the environment 'unnamed'"),
        ({"model": "other"}, [], "with the model 'other', not 'scripted'"),
        ({"dummy": True}, [], "holds dummy rollouts, and an endpoint was given"),
        ({}, ["--dummy"], "holds real rollouts, and --dummy was given"),
        ({}, ["-a", '{"tasks": 2}'], "other environment arguments"),
        ({"envlint": {"variant": "0123"}}, [], "other environment arguments"),
    ],
)
def test_a_named_cache_for_something_else_stops_the_run(cli, endpoint, header, flags, reason):
    before = write(CACHE, cache(**header)).read_bytes()
    result = cli("audit", "sums", "--endpoint", endpoint.url, "--cache", CACHE, *flags)
    assert (result.code, result.out, endpoint.checks) == (2, "", [])
    assert reason in result.err
    assert CACHE.read_bytes() == before


@pytest.mark.parametrize(
    ("made_for", "asked", "code"),
    [("my_sums", "My-Sums", 0), ("team/sums", "sums", 0), ("team/sums", "rival/sums", 2)],
)
def test_spellings_of_an_environment(cli, made_for, asked, code):
    write(CACHE, cache(env_id=made_for))
    assert cli("audit", asked, "--cache", CACHE).code == code


@pytest.mark.parametrize("model", [[], ["--model", MODEL]])
def test_a_cache_is_read_even_if_the_endpoint_is_dead(cli, dead_url, model):
    write(CACHE, cache())
    assert cli("audit", "sums", "--endpoint", dead_url, "--cache", CACHE, *model).code == 0


@pytest.mark.parametrize("content", ['{"samples": [', TRUNCATED.read_text()], ids=["torn", "raw"])
def test_a_file_that_is_no_cache_is_left_alone(cli, endpoint, content):
    write(CACHE, content)
    result = cli("audit", "sums", "--endpoint", endpoint.url, "--cache", CACHE)
    assert (result.code, CACHE.read_text()) == (2, content)


@pytest.mark.parametrize(
    ("content", "flags"), [("", []), ("{", ["--refresh"]), (cache(env_id="other"), ["--refresh"])]
)
def test_what_may_be_replaced(cli, endpoint, imitation, content, flags):
    write(CACHE, content)
    cli("rollouts", "sums", "-k", 1, "--endpoint", endpoint.url, "--out", CACHE, *flags)
    assert (saved()["env_id"], saved()["n_samples"]) == ("sums", 4)


def test_rlenv_audits_cache_is_used_if_it_fits(cli, temp, endpoint):
    theirs = write(temp / "envaudit_rollouts.json", cache(metrics={"avg_reward": float("nan")}))
    for flags in ([], ["--endpoint", endpoint.url]):
        assert cli("rollouts", "sums", *flags).json["cache_path"] == str(theirs)
    assert endpoint.requests == []


@pytest.mark.parametrize(
    "content", [cache(env_id="other"), cache(model="other"), cache(dummy=True), "{"]
)
def test_any_other_rlenv_audit_cache_is_passed_over(cli, temp, endpoint, imitation, content):
    theirs = write(temp / "envaudit_rollouts.json", content)
    before = theirs.read_bytes()
    made = cli("rollouts", "sums", "-k", 1, "--endpoint", endpoint.url).json
    assert (made["n_samples"], theirs.read_bytes()) == (4, before)


def test_each_model_has_its_own_cache(cli, endpoint, imitation):
    endpoint.models = ["a/b", "a-b"]
    for model in endpoint.models:
        cli("rollouts", "sums", "-k", 1, "--endpoint", endpoint.url, "--model", model)
    assert "choose one with --model" in cli("audit", "sums").err
    assert cli("audit", "sums", "--model", "a/b", "--format", "json").run["model"] == "a/b"
    assert cli("audit", "sums", "--model", "c", "--format", "json").run["stats"] is None


def test_a_real_cache_wins_over_rlenv_audits_dummy(cli, temp, endpoint, imitation):
    write(temp / "envaudit_rollouts.json", cache(dummy=True))
    assert "dummy rollouts); --refresh" in cli("rollouts", "sums").err
    made = cli("rollouts", "sums", "-k", 1, "--endpoint", endpoint.url).json
    assert cli("rollouts", "sums").json == made


def test_with_no_cache_it_says_what_there_is(cli, endpoint, imitation, monkeypatch):
    command = ["rollouts", "sums", "-k", 1, "--endpoint", endpoint.url]
    cli(*command, "-a", '{"tasks": 2}')
    assert "was made with other environment arguments" in cli("audit", "sums").err
    cli(*command)
    monkeypatch.setenv("CRASH_AT", "103")
    cli(*command, "--refresh")
    cli(*command, "--cache", CACHE)

    (line,) = cli("audit", "sums", "--model", "other").err.splitlines()
    assert "no cache of 'sums' with the model 'other'" in line
    assert "was made with the model 'scripted'" in line
    assert "is an unfinished run" in line
    assert "is an unfinished run" in cli("audit", "sums", "--cache", CACHE).err


def test_the_one_real_cache_is_read_if_the_endpoint_is_dead(cli, endpoint, imitation, dead_url):
    command = ["rollouts", "sums", "-k", 1, "--endpoint"]
    cli(*command, dead_url, "--dummy")
    assert cli(*command, dead_url).code == 2
    made = cli(*command, endpoint.url).json
    read = cli(*command, dead_url)
    assert read.json == made
    assert f"taking the cache's model, because {dead_url} cannot be reached" in read.err
    assert cli(*command, dead_url, "--refresh").code == 2

    endpoint.models = ["another"]
    cli(*command, endpoint.url)
    assert "choose one with --model" in cli(*command, dead_url).err
