"""The regression rules: quiet on noise, and sure of a real change."""

import math
import random

import pytest

from envlint.engine.outcomes import evaluate
from envlint.engine.rule_tests import document_from
from envlint.facts import baseline
from envlint.language.scope import Facts
from envlint.policy.declarations import default_measure
from envlint.policy.policy import default_policy
from tests.support import BROKEN_TOOL, DATA, HEALTHY, TRUNCATED, cache, write

MEASURE = default_measure()

RULES = [each for each in default_policy().configured() if each.rule.id.endswith("/regression")]
PAIRS = 200


def simulated(document, tasks, draw, slowdown=1, truncation=0.05):
    """Fill a 20 x 8 run. A task's rollouts share its length, its difficulty and a load effect."""
    for sample in document["samples"]:
        task = random.Random(f"{tasks} {sample.sample}")
        sample.digest = task.getrandbits(32)
        seconds = 3 * task.lognormvariate(0, 0.5) * draw.lognormvariate(0, 0.2)
        # Beta(2m, 2(1 - m)) gives the correlation of a third that public runs show.
        cut_rate = task.betavariate(2 * truncation, 2 * (1 - truncation))
        pass_rate = random.Random(f"{tasks} {sample.sample} skill").betavariate(1, 1)
        for rollout in sample.rollouts:
            rollout.latency_s = slowdown * seconds * draw.lognormvariate(0, 0.5)
            rollout.error = "ModelError" if draw.random() < 0.02 else None
            rollout.truncated = draw.random() < cut_rate
            rollout.reward = float(not rollout.truncated and draw.random() < pass_rate)
    return document


def firing_rate(same_tasks, pairs=PAIRS, only="", **change):
    draw, document, fired = random.Random(7), document_from({}, "given", MEASURE), 0
    for pair in range(pairs):
        before = baseline.summarise(simulated(document, pair, draw))
        simulated(document, pair if same_tasks else f"other {pair}", draw, **change)
        document["baseline"] = baseline.compare(before, document, MEASURE)
        rules = [each for each in RULES if each.rule.id.startswith(only)]
        fired += any(evaluate(each, Facts(document))[0].state == "warning" for each in rules)
    return fired / pairs


@pytest.mark.parametrize("same_tasks", [True, False])
def test_simulated_pairs(same_tasks):
    rates = {
        "unchanged": firing_rate(same_tasks),
        "doubled latency": firing_rate(same_tasks, only="latency", slowdown=2),
        "truncation to 40%": firing_rate(same_tasks, only="rollout_quality", truncation=0.4),
    }
    print(f"same tasks {same_tasks}: {rates}")
    assert rates["unchanged"] <= 0.05
    assert min(rates["doubled latency"], rates["truncation to 40%"]) >= 0.90


def test_z_is_finite_when_every_task_moves_alike():
    before = baseline.summarise(document_from({}, "given", MEASURE))
    after = document_from({"rollouts": [{"latency_s": 2, "repeat": 160}]}, "given", MEASURE)
    z = baseline.compare(before, after, MEASURE)["change"]["latency_s"]["z"]
    assert math.isfinite(z)
    assert z > 5


def test_two_formats_compare_and_name_what_is_new_or_fixed(cli):
    worse = cli("check", TRUNCATED, "--baseline", HEALTHY, "--format", "json").run["baseline"]
    better = cli("check", HEALTHY, "--baseline", TRUNCATED, "--format", "json").run["baseline"]
    assert {"rollout_quality/truncation", "rollout_quality/regression"} <= set(worse["new"])
    assert (better["new"], better["fixed"][0]) == ([], "rollout_quality/truncation")
    text = cli("check", TRUNCATED, "--baseline", HEALTHY).out
    assert "PASS 10/10  → FAIL 3/10" in text
    assert "error rollout_quality/truncation [new]" in text


def test_another_model_or_concurrency_is_called_out(cli):
    out = cli(
        "check", write("run.json", cache(model="larger", max_concurrent=64)), "--baseline", HEALTHY
    ).out
    assert "The model differs (scripted, now larger)" in out
    assert "The concurrency differs (8, now 64)" in out


def test_a_cause_that_no_longer_applies_is_fixed_and_a_dead_run_fixes_nothing(cli):
    def fixed(new, old):
        return cli("check", new, "--baseline", old, "--format", "json").run["baseline"]["fixed"]

    assert "rollout_quality/tool-errors" in fixed(TRUNCATED, BROKEN_TOOL)
    assert fixed(DATA / "verifiers-0.4.0-auth", TRUNCATED) == []
    out = cli("check", HEALTHY, "--baseline", BROKEN_TOOL).out
    assert "name differs (sums_tools, now sums)" in out
    assert "Only one run's times include the wait" in out


def test_without_a_baseline_the_rules_leave_no_trace(cli):
    assert "regression" not in cli("check", TRUNCATED, "--format", "json").out


def test_another_spelling_of_the_environments_name_is_not_remarked_on(cli):
    old, new = (write(f"{n}.json", cache(env_id=id_)) for n, id_ in enumerate(["My_Env", "my-env"]))
    out = cli("check", new, "--baseline", old).out
    assert "0.json" in out
    assert "name differs" not in out
