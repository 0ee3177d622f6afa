"""Paths, grouping, `for_each` and shared queries, as a user's rule meets them."""

import pytest

from tests.support import called, results, write


def agents(task, place):
    turns = [*called("grep", "Error: no memory" if place else "ok"), *called("ls", f"f{task}")]
    reply = {"role": "assistant", "content": f"{'Padding. ' * 60}I am sorry. {'More. ' * 60}"}
    return {"completion": [*turns, reply], "info": {"level": task % 3}, "metrics": {"a-b": place}}


def rule(condition="true", message="Seen.", severity="warning", **keys):
    return {
        "summary": "S",
        "cases": [{"if": condition, "severity": severity, "message": message}],
    } | keys


@pytest.fixture
def check(cli):
    def run(definition, *flags, **policy):
        write(".envlint.yaml", {"define": {"own/rule": definition}} | policy)
        return cli("check", "--check", "own", "--format", "json", *flags)

    write("results.jsonl", results(agents))
    return run


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("group_by(rollouts, &info.level)[].[key, length(rows)]", [[0, 28], [1, 28], [2, 24]]),
        ("group_by(rollouts, &info.missing)", []),
        ("group_by(rollouts[].calls[], &failed)[].key", [False, True]),
        ("correlation(rollouts, &reward, &paid)", 1),
        ("correlation(rollouts, &reward, &turns)", None),
        ("stddev(`[2, 4, 6]`)", 2),
        ("stddev(`[2]`)", None),
    ],
)
def test_functions(facts, query, expected):
    assert facts(results(agents), query) == expected


def test_a_path_reaches_facts_in_conditions_and_messages(check):
    message = "{tools[0].name} {tools[-1].failures} {rollouts[3].metrics['a-b']} {1234:,}"
    (finding,) = check(rule("stats.rollouts == 80", message)).run["findings"]
    assert finding["message"] == "grep 0 3 1,234"


@pytest.mark.parametrize(
    ("definition", "advice"),
    [
        (rule("stats.truncated_frac > 0"), "the file does not record enough"),
        (rule("easy", let={"easy": "rollouts[?info.levle == 0]"}), "named levle"),
        (rule(for_each="group_by(rollouts, &step)"), "the file does not record enough"),
    ],
)
def test_what_the_file_lacks_is_not_checked(check, definition, advice):
    (unchecked,) = check(definition).run["not_checked"]
    assert advice in unchecked["advice"]


def test_for_each_gives_a_finding_a_subject_and_costs_points_once(check):
    definition = rule(
        "len(calling) == 80",
        "{item.name}: {item.failures}",
        for_each="tools",
        let={"calling": "rollouts[?calls[?name == item.name]]"},
    )
    run = check(definition).run
    assert [(f["subject"], f["message"]) for f in run["findings"]] == [
        ("grep", "grep: 60"),
        ("ls", "ls: 0"),
    ]
    assert run["checks"][0]["score"] == 7


def test_findings_of_one_rule_are_told_apart_in_ci(cli, check):
    check(rule(for_each="group_by(rollouts, &info.level)", subject="level {item.key}"))
    issues = cli("check", "--check", "own", "--format", "gitlab").json
    assert len({each["fingerprint"] for each in issues}) == len(issues) == 3
    assert "warning own/rule (level 2)" in cli("check").out


def test_too_many_findings_are_counted(check):
    findings = check(rule(for_each="rollouts")).run["findings"]
    assert (len(findings), findings[-1]["message"]) == (
        50,
        "Seen. The rule has 30 more findings, none worse.",
    )


def test_a_capped_waiver_applies_to_each_subject(check):
    definition = rule("item.failures >= least", for_each="tools", params={"least": {"default": 0}})
    waiver = {"rule": "own/rule", "reason": "R", "owner": "O", "expires": "2999-01-01"}
    run = check(definition, waivers=[waiver | {"params": {"least": 1}}]).run
    assert [[each["subject"] for each in run[key]] for key in ("findings", "waived")] == [
        ["grep"],
        ["ls"],
    ]


@pytest.mark.parametrize(
    ("evidence", "source", "words"),
    [
        ("rollouts[?matches(text, 'I am (sorry|sad)')]", "reply", "Padding. I am sorry. More."),
        ("rollouts[?contains(lower(text), 'i am sorry')]", "reply", "Padding. I am sorry. More."),
        ("rollouts[?calls[?matches(reply, wanted)]]", "tool reply", "no memory"),
    ],
)
def test_a_search_is_quoted_where_it_matched(check, evidence, source, words):
    definition = rule(
        evidence="found", let={"found": evidence}, params={"wanted": {"default": "mem"}}
    )
    quoted = check(definition).run["findings"][0]["evidence"][0]
    assert quoted["source"] == source
    assert words in quoted["quote"]


def test_shared_queries_come_from_the_policy_a_rule_folder_and_envlint(check):
    write("rules/_shared.yaml", "let: {hard_paid: 'hard[?paid]'}")
    message = "{len(hard)} {len(hard_paid)} {len(scored)}"
    shared = {"let": {"hard": "rollouts[?info.level == 2]"}, "rule_dirs": ["rules"]}
    assert check(rule(message=message), **shared).run["findings"][0]["message"] == "24 12 80"


def test_a_shared_name_cannot_change_a_locked_rule(cli, check):
    definition = rule("bad", severity="error")
    locked = {"define": {"own/rule": definition}, "rules": {"own/rule": {"locked": True}}}
    write("org.yaml", locked | {"let": {"bad": "rollouts"}})
    empty = {"let": {"bad": "rollouts[:0]"}}
    assert "cannot redefine it" in check(definition, "--enforce", "org.yaml", **empty).err
    write(".envlint.yaml", empty)
    assert cli("check", "--enforce", "org.yaml").code == 1


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        (rule(for_each="stats"), "must select a list"),
        (rule("item.nmae", for_each="tools"), "did you mean 'name'"),
        (rule("item"), "unknown name 'item'"),
        (rule("g", let={"g": "group_by(rollouts, &markers)"}), "cannot use a list"),
        (rule("c", let={"c": "correlation(rollouts, &reward, &text)"}), "cannot use text"),
        (rule("len(tools).real"), "a path is a name"),
    ],
)
def test_a_mistake_is_refused_at_load(check, definition, words):
    result = check(definition)
    assert result.code == 2
    assert words in result.err


def test_a_percentile_takes_a_share(cli):
    run = write("results.jsonl", results())
    done = cli("facts", run, "--query", "percentile(rollouts[].reward, `90`)")
    assert (done.code, "a share from 0 to 1" in done.err) == (2, True)


def test_a_long_list_of_records_is_no_runaway_query(facts):
    records = ", ".join(f"{{a: '{n}', b: run.format}}" for n in range(20))
    assert facts(results(), f"length([{records}])") == 20
