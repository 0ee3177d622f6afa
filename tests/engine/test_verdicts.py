import json

import pytest

import envlint
from tests.support import BROKEN_TOOL, DATA, DUMMY, HEALTHY, HIDDEN_FORMAT, TRUNCATED, cache, write


def with_rules(**rules):
    """The check `own`, whose rules always fire: name=(severity, names it explains)."""
    define = {
        f"own/{name}": {
            "summary": name,
            "cases": [{"if": "true", "severity": severity, "message": name}],
            "explains": [f"own/{each}" for each in explains],
        }
        for name, (severity, explains) in rules.items()
    }
    return envlint.lint(HEALTHY, write("p.yaml", json.dumps({"define": define})))


@pytest.mark.parametrize(
    ("severities", "status", "score"),
    [
        (["note"], "PASS", 9),
        (["note"] * 4, "PASS", 8),
        (["warning"], "WARN", 7),
        (["warning", "note"], "WARN", 6),
        (["warning"] * 3, "WARN", 4),
        (["error"], "FAIL", 3),
        (["error", "note"], "FAIL", 2),
        (["error"] * 2, "FAIL", 0),
    ],
)
def test_score_stays_in_the_band_of_the_status(severities, status, score):
    verdict = with_rules(**{f"r{n}": (each, "") for n, each in enumerate(severities)}).checks[-1]
    assert (verdict.status, verdict.score) == (status, score)


def test_an_explained_finding_is_free_but_counts_towards_status():
    report = with_rules(a=("error", ""), b=("warning", "a"), c=("warning", "b"))
    assert [(f.rule, f.explained_by) for f in report.findings] == [
        ("own/c", None),
        ("own/a", "own/c"),
        ("own/b", "own/c"),
    ]
    assert (report.checks[-1].status, report.checks[-1].score) == ("FAIL", 3)


def test_a_circle_of_causes_still_has_a_root_and_a_note_explains_nothing_graver():
    report = with_rules(a=("warning", "ab"), b=("warning", "a"), c=("note", "a"))
    assert [f.explained_by for f in report.findings] == [None, "own/a", None]


def test_dummy_verdicts_are_exact(cli):
    assert [
        json.loads(line) for line in cli("check", DUMMY, "--format", "verdicts").out.splitlines()
    ] == [
        {
            "name": "latency",
            "status": "N/A",
            "score": None,
            "justification": "dummy rollouts — no real timing",
        },
        {
            "name": "rollout_quality",
            "status": "N/A",
            "score": None,
            "justification": "dummy rollouts — no real model outputs",
        },
    ]


def test_an_untimed_run_is_judged_on_quality_alone():
    latency, quality = envlint.lint(write("run.json", cache(lambda *_: {"latency_s": 0.0}))).checks
    assert (latency.status, latency.justification, quality.status) == (
        "N/A",
        "no timing recorded",
        "PASS",
    )


def test_latency_justification():
    latency = envlint.lint(DATA / "verifiers-0.2.0-v1-errors").checks[0]
    assert latency.justification == (
        "Mean 0.44 s and p90 0.74 s a rollout; 13.9 s in total for 32 rollouts, under load "
        "at concurrency 4. Error rate 75%."
    )


@pytest.mark.parametrize(
    ("path", "start", "end"),
    [
        (HEALTHY, "answer format stated (\\boxed{}). No failure mode found.", "truncated_frac 0."),
        (
            TRUNCATED,
            "answer format stated (\\boxed{}). Main failure: Rollouts are cut off",
            "truncated_frac 0.725.",
        ),
        (
            HIDDEN_FORMAT,
            "answer format missing. Main failure: The prompt does not ask",
            "truncated_frac 0.",
        ),
        (
            DATA / "verifiers-0.1.5-truncated",
            "answer format stated",
            "truncated_frac not recorded.",
        ),
    ],
)
def test_quality_justification(path, start, end):
    justification = envlint.lint(path).checks[1].justification
    assert justification.startswith(f"System prompt: {start}")
    assert justification.endswith(end)


@pytest.mark.parametrize(
    ("path", "causes"),
    [
        (HEALTHY, []),
        (TRUNCATED, ["truncation"]),
        (HIDDEN_FORMAT, ["unstated-format"]),
        (BROKEN_TOOL, ["tool-errors"]),
        (DATA / "verifiers-0.1.5-truncated", ["repetition"]),
        (DATA / "verifiers-0.1.9-errors", ["error-rate", "errors"]),
        (DATA / "verifiers-0.3.1-nan-reward", ["invalid-reward"]),
        (DATA / "verifiers-0.3.1-slow-scoring", ["slow-scoring"]),
        (DATA / "verifiers-0.3.1-overlong-prompt", ["prompt-too-long"]),
        (DATA / "verifiers-0.4.0-overlong-prompt", ["prompt-too-long"]),
        (DATA / "verifiers-0.4.0-max-turns", ["turn-limit", "slow-environment"]),
        (DATA / "verifiers-0.4.0-reward-raises", ["error-rate", "errors"]),
        (DATA / "verifiers-0.4.0-timeout", ["timeouts", "timed-out"]),
        (DATA / "verifiers-0.4.0-tool-errors", ["slow-environment", "tool-errors"]),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_real_fault_is_one_root_cause(path, causes):
    found = [f for f in envlint.lint(path).findings if not f.explained_by and f.severity != "note"]
    assert [each.rule.partition("/")[2] for each in found] == causes


def test_evidence_is_a_pair_from_one_task_at_its_lines():
    faulty, sound, *_ = envlint.lint(TRUNCATED).findings[0].evidence
    rows = [json.loads(line) for line in TRUNCATED.read_text().splitlines()]
    assert (faulty.sample, faulty.reward, sound.reward, sound.contrast) == (
        sound.sample,
        0,
        1,
        True,
    )
    for each in (faulty, sound):
        assert (
            rows[each.line - 1]["completion"][0]["content"].strip().endswith(each.quote.lstrip("…"))
        )


def test_a_check_with_a_when_is_listed_only_where_it_holds(cli):
    write(".envlint.yaml", "rule_dirs: [rules]")
    write("rules/cuts/_check.yaml", "when: stats.truncated > 0\nwithout_run: nothing was cut")
    write("rules/cuts/any.yaml", "summary: S\ncases: [{if: 'true', severity: warning, message: M}]")

    def verdicts(*arguments):
        run = cli("check", *arguments, "--format", "json").run
        return {each["name"]: each["status"] for each in run["checks"]}

    assert verdicts(HEALTHY) == {"latency": "PASS", "rollout_quality": "PASS"}
    assert verdicts(TRUNCATED)["cuts"] == "WARN"
    assert verdicts(HEALTHY, "--check", "cuts") == {"cuts": "N/A"}


def test_a_users_check_that_shares_a_built_in_name_still_runs(cli):
    rule = "summary: S\nlet: {{n: '{}'}}\ncases: [{{if: n, severity: warning, message: M}}]"
    write(".envlint.yaml", "rule_dirs: [rules]")
    write("rules/grader/of-any-run.yaml", rule.format("rollouts[?paid]"))
    write("rules/grader/of-probes.yaml", rule.format("rollouts[?probe.hung]"))
    run = cli("check", HEALTHY, "--check", "grader", "--format", "json").run
    assert [each["rule"] for each in run["findings"]] == ["grader/of-any-run"]
    assert (run["checks"][0]["status"], run["passed"], run["not_checked"]) == ("WARN", [], [])
