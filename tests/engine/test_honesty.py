"""A verdict says what was not verified, and a cause is read from the rollouts."""

import json
from functools import partial

import pytest

import envlint
from tests.support import DATA, HEALTHY, TRUNCATED, WRONG_LESSON, cache, results, write


def quality(run, policy=None, **options):
    path = write("results.jsonl", run) if isinstance(run, list) else run
    return envlint.lint(path, policy and write("p.yaml", policy), **options).checks[1]


def paid_for(answer, task, place):
    return {"text": f"Try {place}: \\boxed{{{answer}}}", "reward": 1.0} if place < 2 else {}


def test_nan_is_a_wrong_answer_to_a_number():
    assert quality(results(partial(paid_for, "nan")), None).status == "FAIL"


def test_a_verified_reward_scores_ten():
    verdict = quality(HEALTHY)
    assert (verdict.score, "No failure mode found." in verdict.justification) == (10, True)


@pytest.mark.parametrize(
    ("run", "policy", "why"),
    [
        (results(lambda *_: {"answer": ""}), None, "there is no gold answer"),
        (
            results(lambda t, p: {"text": f"An essay, {p}.\nIt ends."}),
            None,
            "no answer can be compared",
        ),
        (
            results(partial(paid_for, "a few")),
            None,
            "paid rollouts gave no answer that can be compared",
        ),
        (HEALTHY, "measure: {gold_is: example}", "declared to be only an example"),
        (HEALTHY, "rules: {rollout_quality/wrong-paid: {severity: ignore}}", "turned off"),
    ],
    ids=["no gold", "no answers", "paid for no answer", "only examples", "turned off"],
)
def test_an_unverified_reward_scores_at_most_eight_and_says_why(run, policy, why):
    verdict = quality(run, policy)
    assert (verdict.status, verdict.score) == ("PASS", 8)
    assert "No failure mode" not in verdict.justification
    assert why in verdict.justification.partition("The reward was not verified:")[2]


def test_a_judge_can_verify_what_no_gold_does():
    rows = results(lambda *_: {"answer": ""})
    assert quality(rows, judge=lambda _: {"verdict": "pass"}).score == 10


def test_a_waived_error_is_still_a_failure_mode():
    policy = (
        "waivers: [{rule: rollout_quality/truncation, reason: R, owner: O, expires: 2999-01-01}]"
    )
    justification = quality(TRUNCATED, policy).justification
    assert "Waived failure: Rollouts are cut off" in justification
    assert "No failure mode" not in justification


def test_what_was_not_checked_takes_two_plain_lines(cli):
    write("results.jsonl", results(lambda *_: {"answer": "", "generation_ms": 900}))
    lines = [line for line in cli("check", "-v").out.splitlines() if "not checked" in line]
    assert len(lines) == 2
    assert "cut-off replies" in lines[0]
    assert "say where with --map gold=COLUMN or the policy's measure key" in lines[1]
    assert not any(sign in line for line in lines for sign in "_/")


@pytest.mark.parametrize(
    ("keys", "effect", "cause"),
    [
        ({"may_explain": ["own/b"]}, {"evidence": "rollouts[:20]"}, "own/a"),
        ({"may_explain": ["own/b"]}, {"evidence": "rollouts[:21]"}, None),
        ({"explains": ["own/b"]}, {"evidence": "rollouts[50:]"}, "own/a"),
        ({}, {"evidence": "rollouts[:10]"}, None),
        ({}, {"evidence": "rollouts[:10]", "symptom": True}, "own/a"),
        ({"evidence": "samples"}, {"evidence": "rollouts[:10]", "symptom": True}, None),
    ],
)
def test_a_cause_needs_a_direction_and_shared_rollouts(keys, effect, cause):
    rule = {"summary": "S", "cases": [{"if": "true", "severity": "warning", "message": "M"}]}
    define = {
        "own/a": rule | {"evidence": "rollouts[:10]"} | keys,
        "own/b": rule | effect | {"fix": "F"},
    }
    last = envlint.lint(HEALTHY, write("p.yaml", {"define": define})).findings[-1]
    assert (last.explained_by, last.fix) == (
        cause,
        "Fix own/a first, since it explains this." if cause else "F",
    )


def test_the_rollouts_format_cites_each_rollout(cli):
    lines = cli("check", TRUNCATED, "--format", "rollouts").out.splitlines()
    saved = [json.loads(line) for line in TRUNCATED.read_text().splitlines()]
    rows = [json.loads(line) for line in lines]
    assert [(row["line"], row["task_id"]) for row in rows] == [
        (line, row["example_id"]) for line, row in enumerate(saved, start=1)
    ]
    cited = ["rollout_quality/truncation" in row["rules"] for row in rows]
    assert cited == [row["is_truncated"] for row in saved]


def test_the_rollouts_format_has_the_producers_ids_from_workers_too(cli):
    traces = DATA / "verifiers-0.4.0-max-turns" / "traces.jsonl"
    write("other/rollouts.json", cache(tasks=1, each=1))
    out = cli("check", traces, "other", WRONG_LESSON, "--format", "rollouts", "--jobs", 2).out
    first = json.loads(traces.read_text().splitlines()[0])["traces"][0]
    assert json.loads(out.splitlines()[0])["id"] == first["id"]
    assert len(out.splitlines()) == 4 + 1 + 160


def test_a_check_with_nothing_checked_does_not_pass(cli):
    case = "{if: worst > 1, severity: error, message: Bad.}"
    rule = f"{{summary: S, let: {{worst: 'max(rollouts[].info.absent)'}}, cases: [{case}]}}"
    write(".envlint.yaml", f"define: {{own/rule: {rule}}}")
    run = cli("check", HEALTHY, "--check", "own", "--format", "json").run
    assert (run["checks"][0]["status"], run["checks"][0]["score"]) == ("N/A", None)
