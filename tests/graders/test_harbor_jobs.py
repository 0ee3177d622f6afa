"""Harbor's `oracle` and `nop` jobs, which `check` reads as probes."""

from tests.graders.test_probe import finding, graver_than_notes
from tests.readers.samples import harbor_trial
from tests.support import write


def job(agent, folder=None, **rewards):
    for name, reward in (
        {"add": 1, "sort": 1, "zip": 1} if agent == "oracle" else {"add": 0, "sort": 0, "zip": 0}
    ).items():
        result = {"rewards": {"reward": rewards.get(name, reward)}}
        trial = harbor_trial(name, agent_info={"name": agent}, verifier_result=result)
        write(f"jobs/{folder or agent}/{name}__{agent}/result.json", trial)
    return f"jobs/{folder or agent}"


def test_together_they_verify_the_tests(cli):
    job("oracle"), job("nop")
    statuses = [each["status"] for each in cli("check", "jobs", "--format=json").run["checks"]]
    assert statuses == ["N/A", "N/A", "PASS"]


def test_the_tasks_at_fault_are_named(cli):
    run = cli("check", job("nop", zip=1), job("oracle", sort=0), "--format=json").run
    assert graver_than_notes(run) == {"rejects-gold": "error", "accepts-junk": "error"}
    assert finding(run, "rejects-gold")["message"].endswith("1 of 3 tasks: sort.")
    assert finding(run, "accepts-junk")["message"].endswith("1 of 3 tasks: zip.")


def test_one_alone_asks_for_the_other(cli):
    assert (
        "--agent nop"
        in finding(cli("check", job("oracle"), "--format=json").run, "unverified")["fix"]
    )


def test_beside_a_real_agent_they_are_rollouts(cli):
    job("oracle", "all"), job("terminus", "all")
    write("jobs/all/config.json", {"agents": [{"name": "oracle"}, {"name": "terminus"}]})
    checks = cli("check", "jobs", "--format=json").run["checks"]
    assert [each["name"] for each in checks] == ["latency", "rollout_quality"]
