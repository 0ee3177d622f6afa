"""Declaring what a run means."""

import pytest

from envlint.facts.measure import Patterns
from tests.support import HEALTHY, results, write

WRONG_PAID = "rollout_quality/wrong-paid"
LOCK = f"rules: {{{WRONG_PAID}: {{locked: true}}}}\n"


def near_misses_paid(task, place):
    return {"text": f"\\boxed{{{101 + task}}}", "reward": 1.0} if place == 0 else {}


@pytest.fixture
def severity(cli):
    def check(*flags):
        findings = cli("check", "--format", "json", *flags).run["findings"]
        return next((each["severity"] for each in findings if each["rule"] == WRONG_PAID), None)

    write("runs/results.jsonl", results(near_misses_paid))
    return check


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("{}", "error"),
        ("{tolerance: 0.02}", None),
        ("{Tolerance: '0.001'}", "error"),
        ("{gold_is: Example}", None),
        ("{gold_is: input}", None),
        ("{judged: yes}", "warning"),
        ("{success: {at_least: 2}}", None),
    ],
)
def test_a_declaration_changes_the_finding(severity, measure, expected):
    write(".envlint.yaml", f"measure: {measure}")
    assert severity() == expected


@pytest.mark.parametrize("measure", ["{tolerance: 0.5}", "{gold_is: input}", "{judged: true}"])
@pytest.mark.parametrize("scoped", [False, True])
def test_a_later_measure_never_softens_a_lock(severity, measure, scoped):
    write("org.yaml", LOCK)
    own = f"overrides: [{{files: runs, measure: {measure}}}]" if scoped else f"measure: {measure}"
    write(".envlint.yaml", own)
    assert severity("--enforce", "org.yaml", "--report", "html=r.html") == "error"
    write(".envlint.yaml", f"extends: [org.yaml]\n{own}")
    assert severity() == "error"


def test_nor_does_an_earlier_one_that_the_lock_does_not_extend(severity):
    write("org.yaml", LOCK)
    write("lax.yaml", "measure: {tolerance: 0.5}")
    write(".envlint.yaml", "extends: [lax.yaml, org.yaml]")
    assert severity() == "error"


def test_the_locks_owner_may_declare_and_a_team_may_tighten(severity):
    write("org.yaml", LOCK + "measure: {tolerance: 0.02}")
    assert severity("--enforce", "org.yaml") is None
    write(".envlint.yaml", "measure: {tolerance: 0}")
    assert severity("--enforce", "org.yaml") == "error"


def test_an_override_applies_to_its_runs_only(severity):
    write(".envlint.yaml", "overrides: [{files: [other], measure: {tolerance: 0.5}}]")
    assert severity() == "error"


def test_the_answer_the_gold_and_success_can_all_be_declared(facts):
    def change(task, place):
        return {
            "text": f"ANS[{task}] or rather ANS[{task + place % 2}]",
            "answer": "",
            "info": {"want": f'{{"value": {task}}}'},
            "metrics": {"grade": 5 - 3 * (place % 2)},
        }

    measure = (
        r"{answer: 'ANS\[(\d+)\]', gold: info.want.value, success: {metric: grade, at_least: 4}}"
    )
    write(".envlint.yaml", f"measure: {measure}")
    found = facts(results(change, each=2), "rollouts[2:4].[final_answer, gold, correct, paid]")
    assert found == [["1", "1", True, True], ["2", "1", False, False]]


def test_patterns_are_added_to_the_defaults(facts):
    def change(task, place):
        reply = ["STATUS 7: test rig down", "Error: no memory", "Error: expected", "fine"][place]
        return {
            "completion": [
                {"role": "assistant", "content": "Go"},
                {"role": "user", "content": reply},
            ]
        }

    write(
        ".envlint.yaml", r"measure: {failure_patterns: '^STATUS \d', feedback_patterns: [expected]}"
    )
    assert facts(results(change, tasks=1), "rollouts[].tool_failures") == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("measure", "words"),
    [
        ("{tolerence: 1}", "did you mean 'tolerance'"),
        ("{tolerance: 2%}", "'tolerance' must be a number"),
        ("{gold_is: target}", "must be one of answer, example, input"),
        ("{answer: '<a>.*</a>'}", "needs one group"),
        ("{answer: '(?<=a)(b)'}", "invalid regular expression"),
        ("{failure_patterns: ['(']}", "invalid regular expression"),
        ("{gold: expected}", "must be info.KEY"),
        ("{success: {metric: a}}", "missing key 'at_least'"),
        ("{gold: info.want}", "no task of this run has info.want"),
        ("{success: {metric: a, at_least: 1}}", "unknown sub-reward 'a'"),
    ],
)
def test_a_mistake_names_its_line(cli, measure, words):
    write(".envlint.yaml", f"version: 1\nmeasure: {measure}")
    result = cli("check", HEALTHY)
    assert result.code == 2
    assert ".envlint.yaml:2: " in result.err
    assert words in result.err


def test_it_is_explained_and_in_the_digest(cli):
    def digest():
        return cli("check", HEALTHY, "--format", "json").json["policy"]["digest"]

    before = digest()
    write(".envlint.yaml", "measure:\n  tolerance: 0.1")
    assert digest() != before
    assert "tolerance = 0.1 (set at .envlint.yaml:2)" in cli("explain", WRONG_PAID).out
    assert (
        "judged = false (set at envlint:policies/defaults/measure.yaml:"
        in cli("explain", "measure").out
    )


def test_a_declared_gold_tells_tasks_with_one_id_apart(facts):
    rows = results(
        lambda t, _: {"example_id": 0, "prompt": "Guess.", "answer": "", "info": {"n": t}}
    )
    write(".envlint.yaml", "measure: {gold: info.n}")
    assert facts(rows, "length(samples)") == len({row["info"]["n"] for row in rows})


def test_a_declared_answer_may_span_lines_and_must_match_a_paid_reply(cli, facts):
    rows = results(lambda t, _: {"text": f"<final>\n{t}\n</final>"})
    write(".envlint.yaml", "measure: {answer: '<final>(.*?)</final>'}")
    assert facts(rows, "rollouts[0].final_answer") == "0"
    write(".envlint.yaml", "measure: {answer: '<last>(.*?)</last>'}")
    done = cli("check", write("results.jsonl", rows))
    assert (done.code, ".envlint.yaml:1: measure.answer" in done.err) == (2, True)


def test_a_rollout_without_the_declared_metric_is_judged_by_its_reward(facts):
    rows = results(lambda t, p: {"metrics": {"won": (t + p) % 2} if t else {}})
    write(".envlint.yaml", "measure: {success: {metric: won, at_least: 1}}")
    assert facts(rows, "rollouts[:4].paid") == [False, True, False, True]


def test_an_added_pattern_is_found_at_every_place():
    assert Patterns([], ["é+"]).spans_in("aé ééb") == [(1, 2), (3, 5)]


def test_a_lock_that_groups_otherwise_cites_rollouts_by_the_reports_numbers(cli):
    def change(task, _):
        return {"example_id": 0, "prompt": "Guess.", "answer": "", "info": {"n": task}}

    late = "{summary: S, let: {late: 'rollouts[?rollout > `50`]'}, evidence: late, cases: [CASE]}"
    late = late.replace("CASE", "{if: late, severity: error, message: Late.}")
    write("org.yaml", f"define: {{own/late: {late}}}\nrules: {{own/late: {{locked: true}}}}")
    write(".envlint.yaml", "measure: {gold: info.n}")
    write("results.jsonl", results(change))
    run = cli("check", "--enforce", "org.yaml", "--format", "json", "--report", "html=r.html").run
    (quoted,) = next(each for each in run["findings"] if each["rule"] == "own/late")["evidence"]
    assert (quoted["line"], quoted["sample"], quoted["rollout"]) == (52, 12, 3)
