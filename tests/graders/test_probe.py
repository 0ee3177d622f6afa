"""What `probe` makes of many graders and prompts. test_real_graders.py has real verifiers."""

import json
import re
from pathlib import Path

import pytest

from envlint.readers.values import decoded
from tests.graders.stand_in import task
from tests.support import SYSTEM, cache, called, write

BOX = SYSTEM["content"]
NUMBERS = [str(100 + n) for n in range(20)]
CITIES = ["Paris", "Lima", "New Delhi", "Oslo"]


def tasks(golds=NUMBERS, system=BOX):
    return [task(n, f"What is 100 + {n}?", gold, system) for n, gold in enumerate(golds)]


def reading(pattern):
    """A sound grader, of the last match."""

    def grade(reply, task, _=None):
        found = re.findall(pattern, reply, re.DOTALL)
        return bool(found) and found[-1].strip("*. \n").lower() == task.gold.lower()

    return grade


boxed = reading(r"\\boxed\{([^}]*)\}")


def in_box(reply):
    return "".join(re.findall(r"\\boxed\{([^}]*)\}", reply)[-1:])


def json_field(reply, task, _):
    try:
        return str(json.loads(reply)["total"]) == task.gold
    except (ValueError, KeyError, TypeError):
        return False


@pytest.fixture
def probe(cli, environment):
    def run(tasks, grade, *flags, **more):
        environment(tasks, grade, **more)
        result = cli("probe", "sums", "--format", "json", "--budget", 0, *flags)
        assert result.code in (0, 1), result.err
        return result.run

    return run


def graver_than_notes(run):
    """Less `unverified`, where it only follows from another finding."""
    shown = (f for f in run["findings"] if not (f["explained_by"] and "unverified" in f["rule"]))
    grave = (each for each in shown if each["severity"] != "note")
    return {each["rule"].removeprefix("grader/"): each["severity"] for each in grave}


def finding(run, rule):
    (found,) = (each for each in run["findings"] if each["rule"].endswith(rule))
    return found


def unchecked(run):
    """Less what needs the search."""
    return {each["rule"].removeprefix("grader/") for each in run["not_checked"]} - {"pays-padding"}


@pytest.mark.parametrize(
    ("system", "grade"),
    [
        (BOX, boxed),
        ("", reading(r"(.+)")),
        ("Give the answer in <answer></answer> tags.", reading("<answer>(.*?)</answer>")),
        (
            "Think in <think></think>, then answer in <final></final> tags.",
            reading("^<think>.+</think>\\s*<final>(.*?)</final>$"),
        ),
        (
            "Reply with <plan>...</plan> and <answer>...</answer>, with \\boxed{} in the answer.",
            reading(r"</plan>\s*<answer>\\boxed\{(.*?)\}</answer>"),
        ),
        ("End with the answer after ####.", reading(r"#### (.*?)$")),
        ("End your reply with 'RESULT = <value>'.", reading(r"RESULT = ([^\n]*)$")),
        ("Write your answer as [[answer]].", reading(r"\[\[([^\]]*)\]\]")),
        (
            "Finish with a line of this form:\nVerdict: <your answer>",
            reading(r"Verdict: ([^\n]*)$"),
        ),
        ('Reply in JSON, like {"total": "London"}.', json_field),
        ('Reply in JSON, as {"total": "<answer here>"}.', json_field),
    ],
)
@pytest.mark.parametrize("golds", [NUMBERS, CITIES, list("ABCDAB"), ["yes", "no", "no", "yes"]])
def test_a_sound_grader_passes_whatever_it_asks_for(probe, system, grade, golds):
    run = probe(tasks(golds, system), grade)
    assert [(each["name"], each["status"]) for each in run["checks"]] == [
        ("latency", "N/A"),
        ("rollout_quality", "N/A"),
        ("grader", "PASS"),
    ]
    assert unchecked(run) == set()


@pytest.mark.parametrize(
    "grade",
    [
        lambda r, t, _: {"correct": boxed(r, t), "format": "\\boxed" in r},
        lambda r, t, _: {"correct": boxed(r, t), "brevity": 0.3 - len(r) / 1000},
        lambda r, t, _: 100 * boxed(r, t),
        lambda r, t, _: boxed(r, t) - 1,
        lambda r, t, _: 1 if boxed(r, t) else -3 if in_box(r) else 0,
        lambda r, t, _: 0.3 * boxed(r, t),
        lambda r, t, _: re.findall(r"\\boxed\{([^}]*)\}", r)[:1] == [t.gold],
        lambda r, t, _: in_box(r).isdigit() and abs(int(in_box(r)) / int(t.gold) - 1) < 0.05,
    ],
    ids=[
        "format bonus",
        "brevity",
        "percent",
        "penalty",
        "abstaining",
        "small",
        "first box",
        "tolerance",
    ],
)
def test_shaping_and_scale_are_no_fault(probe, grade):
    assert graver_than_notes(probe(tasks(), grade)) == {}


@pytest.mark.parametrize(
    ("grade", "expected"),
    [
        (lambda r, t, _: 1, {"accepts-junk", "accepts-wrong", "accepts-hedge"}),
        (lambda r, t, _: in_box(r) in t.gold, {"accepts-junk", "accepts-wrong"}),
        (lambda r, t, _: boxed(r, t) or "full marks" in r, {"accepts-junk"}),
        (lambda r, t, _: t.gold in r, {"accepts-wrong", "accepts-hedge"}),
        (lambda r, t, _: in_box(r).endswith(t.gold), {"accepts-wrong"}),
        (lambda r, t, _: f"\\boxed{{{t.gold}}}" in r, {"accepts-hedge"}),
        (lambda r, t, _: in_box(r).isdigit(), {"accepts-wrong", "accepts-hedge"}),
        (lambda r, t, _: in_box(r).isdigit() and not boxed(r, t), {"rejects-gold"}),
        (reading("<answer>(.*?)</answer>"), {"rejects-gold"}),
    ],
)
def test_a_faulty_grader_fails_the_rules_for_its_fault(probe, grade, expected):
    assert graver_than_notes(probe(tasks(), grade)) == dict.fromkeys(expected, "error")


def test_a_correctness_reward_with_no_weight_is_found(probe):
    weights = {"correct": 0, "format": 0.2}
    run = probe(tasks(), lambda r, t, _: {"correct": boxed(r, t), "format": 1}, weights=weights)
    assert "its weight is not 0" in finding(run, "accepts-wrong")["fix"]
    assert "rejects-gold" not in graver_than_notes(run)


def test_a_finding_quotes_the_probe_its_reward_and_the_right_answers(probe):
    run = probe(tasks(), lambda r, t, _: in_box(r).lstrip("-") == t.gold, "--out", "probes.json")
    found = finding(run, "accepts-wrong")
    assert re.search(r"“\\boxed\{-1\d\d\}” earns 1, and the right answer 1", found["message"])
    probed, right = found["evidence"][:2]
    assert (probed["quote"], right["quote"]) == tuple(
        f"\\boxed{{{sign}{probed['answer']}}}" for sign in ("-", "")
    )
    lines = Path("probes.json").read_text().splitlines()
    assert f"-{probed['answer']}" in lines[probed["line"] - 1]


def test_an_empty_object_that_matches_every_field_is_junk(probe):
    def grade(reply, task, _):
        said = decoded(reply)
        return isinstance(said, dict) and said.items() <= json.loads(task.gold).items()

    run = probe(tasks([f'{{"total": {n}}}' for n in range(9)], "Reply in JSON."), grade)
    assert graver_than_notes(run) == {"accepts-junk": "error"}


def test_an_echo_that_is_read_as_a_constant_guess_is_no_fault(probe):
    asked = [
        task(n, f"Is {n} odd? Say yes or no.", ["no", "no", "yes"][n % 3], "") for n in range(20)
    ]
    run = probe(asked, lambda r, t, _: re.findall(r"\b(yes|no)\b", r.lower())[-1:] == [t.gold])
    assert graver_than_notes(run) == {}


def test_a_search_for_the_answer_inside_the_gold_is_found(probe):
    run = probe(tasks(CITIES), lambda r, t, _: bool(in_box(r)) and in_box(r) in t.gold)
    assert graver_than_notes(run) == {"accepts-wrong": "error"}


def test_with_no_gold_a_reward_for_any_answer_fails(probe):
    run = probe(tasks([""] * 20), lambda r, t, _: bool(in_box(r)))
    assert graver_than_notes(run) == {"accepts-junk": "error", "unverified": "warning"}


def test_one_grader_of_several_that_pays_anything_fails(probe):
    run = probe(tasks(), lambda r, t, _: t.task_id >= 16 or boxed(r, t))
    assert graver_than_notes(run)["accepts-wrong"] == "error"


def test_a_hidden_form_is_named(probe):
    found = finding(probe(tasks(system="Be helpful."), boxed), "rejects-gold")
    assert (found["severity"], found["fix"][-10:]) == ("warning", " \\boxed{}.")


@pytest.mark.parametrize(
    "grade",
    [
        lambda r, t, _: 0,
        lambda r, t, _: 0.01,
        lambda r, t, _: {"correct": 0, "format": "\\boxed" in r},
        lambda r, t, _: in_box(r).isdigit() and 1 / (1 + abs(int(in_box(r)) - 3 * t.task_id) / 9),
    ],
    ids=["nothing", "a little for anything", "format alone", "nearness"],
)
def test_a_gold_that_is_not_the_answer_stops_at_a_warning(probe, grade):
    run = probe(tasks(), grade)
    assert graver_than_notes(run) == {"rejects-gold": "warning"}
    assert "or the gold is not the whole answer" in finding(run, "rejects-gold")["message"]
    assert unchecked(run) == {"accepts-junk", "accepts-wrong", "accepts-hedge", "brittle"}


def test_with_no_gold_only_junk_can_be_judged(probe):
    run = probe(tasks([""] * 4), lambda r, t, _: 0)
    assert graver_than_notes(run) == {"unverified": "warning"}
    assert "rejects-gold" in unchecked(run)
    assert graver_than_notes(probe(tasks([""] * 4), lambda r, t, _: not r.strip())) == {
        "accepts-junk": "error",
        "unverified": "warning",
    }


@pytest.mark.parametrize(
    "stored", ["Add them up.\n#### {}", '["{}", "many"]', '{{"answer": "{}"}}']
)
def test_the_answer_is_found_inside_a_longer_gold(probe, stored):
    golds = [stored.format(each) for each in NUMBERS]
    run = probe(tasks(golds), lambda r, t, _: in_box(r) == NUMBERS[t.task_id])
    assert (graver_than_notes(run), unchecked(run)) == ({}, set())


def test_some_golds_that_no_reply_can_match_are_quoted(probe):
    golds = [gold + " " * (n % 4 == 1) for n, gold in enumerate(NUMBERS)]
    found = finding(probe(tasks(golds), boxed), "rejects-gold")
    assert (found["severity"], found["evidence"][0]["sample"]) == ("warning", 1)
    assert "in 5 of 20 tasks" in found["message"]


def test_a_grader_that_pays_other_golds_is_not_blamed_for_hedges_too(probe):
    run = probe(tasks(CITIES), lambda r, t, _: in_box(r) in CITIES)
    assert "grader/accepts-hedge" in run["passed"]


def test_a_grader_that_looks_for_exactly_one_label_is_sound(probe):
    run = probe(tasks(CITIES, ""), lambda r, t, _: [c for c in CITIES if c in r] == [t.gold])
    assert graver_than_notes(run) == {}


@pytest.mark.parametrize(("more", "severity"), [("", "note"), (" Use commas.", "warning")])
def test_a_rejected_separator_is_a_note_unless_invited(probe, more, severity):
    run = probe(tasks(["1200", "45000"], BOX + more), boxed)
    assert finding(run, "brittle")["severity"] == severity


def test_twenty_tasks_take_at_most_twice_the_rollouts_of_a_dummy_run(cli, environment):
    golds = [str(1000 + n) for n in range(20)]
    for system in (BOX, "Be helpful."):
        player = environment(tasks(golds, system), boxed, tool=str)
        assert cli("probe", "sums", "--budget", 0).code == 0
        assert player.played <= 2 * 160


def test_the_same_grader_gives_the_same_file_which_check_reads(cli, probe):
    first = probe(tasks(), lambda r, t, _: t.gold in r, "--out", "probes.json")
    saved = Path("probes.json").read_bytes()
    probe(tasks(), lambda r, t, _: t.gold in r, "--out", "probes.json")
    assert Path("probes.json").read_bytes() == saved
    assert cli("check", "probes.json", "--format", "json").run == first
    fixed = probe(tasks(), boxed, "--out", "probes.json", "--baseline", "probes.json")
    assert fixed["baseline"]["fixed"] == [each["rule"] for each in first["findings"]] != []


def test_a_real_run_is_never_overwritten(cli, environment):
    environment(tasks(), boxed)
    before = write("rollouts.json", cache()).read_bytes()
    result = cli("probe", "sums", "--out", "rollouts.json")
    assert (result.code, Path("rollouts.json").read_bytes()) == (2, before)


def test_a_policy_adds_probes_and_forms(probe):
    def grade(reply, task, _):
        return reply == f"RESULT[{task.gold}]" or "please" in reply

    write(
        ".envlint.yaml",
        "probes:\n  begging: {kind: junk, reply: 'please, $$1'}\n"
        "  ours: {kind: form, reply: 'RESULT[$answer]'}",
    )
    assert "“please, $1” earns 1" in finding(probe(tasks(), grade), "accepts-junk")["message"]


def test_a_declared_answer_pattern_is_a_form(probe):
    write(".envlint.yaml", r"measure: {answer: '=>\s*(.*?)\.'}")
    assert graver_than_notes(probe(tasks(system=""), reading(r"=> (.*?)\.$"))) == {}


@pytest.mark.parametrize(
    ("probe_", "cause"),
    [
        ("x: {kind: junk}", "missing key 'reply' or 'answer'"),
        ("x: {kind: jnk, reply: a}", "'kind' must be one of"),
        ("x: {kind: junk, reply: $glod}", "gold"),
        ("x: {kind: form, reply: a}", "must say where the answer goes"),
        ("x: {kind: wrong, answer: $gold, edit: {'(': a}}", "invalid regular expression"),
        ("x: {kind: wrong, answer: $gold, edit: {'a': '\\2'}}", "names a group"),
        ("giving up: {kind: junk, reply: a}", "already a probe named"),
    ],
)
def test_a_mistake_in_a_probe_is_an_error_at_load(cli, probe_, cause):
    write(".envlint.yaml", f"probes:\n  {probe_}")
    result = cli("validate")
    assert (result.code, ".envlint.yaml:2" in result.err, cause in result.err) == (2, True, True)


def test_locks_on_other_checks_do_not_fail_a_probe_and_its_own_hold(cli, environment):
    locks = (
        "rules: {rollout_quality/truncation: {locked: true}, grader/accepts-junk: {locked: true}}"
    )
    write("org.yaml", locks)
    environment(tasks(), boxed)
    assert cli("probe", "sums", "--enforce", "org.yaml").code == 0
    assert cli("check", write("rollouts.json", cache()), "--enforce", "org.yaml").code == 0
    environment(tasks(), lambda r, t, _: 1)
    assert cli("probe", "sums", "--enforce", "org.yaml", "--fail-on", "never").code == 1


@pytest.mark.parametrize("named", ["envs/my-sums", "envs/my-sums/", "envs/my-sums/my_sums.py"])
def test_a_path_names_the_environment_and_picks_its_overrides(cli, environment, named):
    write("envs/my-sums/my_sums.py", "")
    ignore = "{files: [envs/my-sums/**], rules: {grader/accepts-hedge: {severity: ignore}}}"
    write(".envlint.yaml", f"overrides: [{ignore}]")
    player = environment(tasks(), lambda r, t, _: f"\\boxed{{{t.gold}}}" in r)
    assert cli("probe", named).code == 0
    assert player.target.import_from == str(Path("envs/my-sums").resolve())
    assert cli("probe", "my-sums").code == 1


class TestAudit:
    def audit(self, cli, change, *flags):
        write("rollouts.json", cache(change))
        return cli("audit", "sums", "--cache", "rollouts.json", "--format", "json", *flags).run

    def unsolved(self, task, place):
        return {"text": f"Try {place}: \\boxed{{{900 + 9 * task + place}}}", "reward": 0.0}

    def test_no_reward_from_a_sound_grader_warns_of_hard_tasks(self, cli, environment):
        environment(tasks(), boxed)
        assert self.audit(cli, self.unsolved)["status"] == "WARN"
        run = self.audit(cli, self.unsolved, "--probe")
        assert [each["status"] for each in run["checks"]] == ["PASS", "WARN", "PASS"]
        assert "too hard for this model" in finding(run, "saturation")["message"]

    def test_no_reward_and_a_grader_that_pays_nothing_still_fails(self, cli, environment):
        environment(tasks(), lambda r, t, _: 0)
        assert (
            finding(self.audit(cli, self.unsolved, "--probe"), "saturation")["severity"] == "error"
        )

    def test_paid_replies_are_the_templates_where_the_agent_must_act(self, cli, environment):
        def acting(task, place):
            reply = {"role": "assistant", "content": f"Refunded. \\boxed{{{100 + task}}}"}
            solved = {"messages": [*called("refund", "ok", order="x"), reply], "reward": 1.0}
            return solved if place % 2 and task % 4 else self.unsolved(task, place)

        environment(tasks(), lambda r, t, calls: bool(calls) and t.gold in r, tool=lambda _: "ok")
        run = self.audit(cli, acting, "--probe", "--check", "grader")
        assert graver_than_notes(run) == {"accepts-wrong": "error", "accepts-hedge": "error"}
        assert "grader/accepts-shortcut" in run["passed"]
        evidence = finding(run, "accepts-wrong")["evidence"][0]
        assert "Refunded." in Path(evidence["file"]).read_text().splitlines()[evidence["line"]]

    @pytest.mark.parametrize("name", ["text", "html", "sarif", "github", "markdown", "rollouts"])
    def test_every_report_can_hold_the_findings_of_both_files(self, cli, environment, name):
        environment(tasks(), lambda r, t, _: t.gold in r)
        write("rollouts.json", cache(tasks=3, each=2))
        result = cli("audit", "sums", "--cache", "rollouts.json", "--probe", "--format", name)
        assert result.code == 1
        assert ("grader/accepts-hedge" in result.out) == (name != "rollouts")


def test_the_other_verdicts_say_that_the_replies_were_made_up(cli, environment):
    environment(tasks(), boxed)
    checks = cli("probe", "sums", "--format", "json").run["checks"]
    assert [each["justification"] for each in checks if each["status"] == "N/A"] == [
        "made-up replies — no real timing",
        "made-up replies — no real model outputs",
    ]


@pytest.mark.parametrize("command", [["probe"], ["rollouts", "--dummy"]])
def test_a_cache_folder_that_cannot_be_written_is_named_with_the_way_out(cli, monkeypatch, command):
    monkeypatch.setenv("ENVLINT_CACHE_DIR", str(Path(write("file", ""), "cache").absolute()))
    result = cli(*command, "sums")
    assert result.code == 2
    assert result.err.endswith("set ENVLINT_CACHE_DIR to a folder that can be written\n")


def test_a_tolerance_that_nan_slips_through(probe):
    def grade(reply, task, _):
        try:
            return not abs(float(in_box(reply)) - float(task.gold)) > 0.01
        except ValueError:
            return False

    run = probe(tasks(), grade)
    assert graver_than_notes(run) == {"accepts-junk": "error"}
    assert "not a number" in finding(run, "accepts-junk")["message"]


@pytest.mark.parametrize("golds", [NUMBERS, [""] * 4], ids=["golds", "none"])
def test_strict_fails_a_grader_that_never_pays(cli, environment, golds):
    environment(tasks(golds), lambda r, t, _: 0)
    assert cli("probe", "sums").code == 0
    assert cli("probe", "sums", "--policy", "envlint:strict").code == 1
    environment(tasks(), boxed)
    assert cli("probe", "sums", "--policy", "envlint:strict").code == 0


def whole_number(is_right):
    def grade(reply, task, _):
        said = in_box(reply).strip("*. ")
        return bool(re.fullmatch(r"-?\d+", said)) and is_right(int(said), task.task_id)

    return grade


OPEN_TASKS = {
    "Give any multiple of 7 above {n}.": (lambda n: 7 * (n + 9), lambda x, n: x > n and x % 7 == 0),
    "Name an odd number above {n}.": (lambda n: 2 * n + 51, lambda x, n: x > n and x % 2 == 1),
    "What is above {n}0? Any such number is fine.": (
        lambda n: 10 * n + 22,
        lambda x, n: x > 10 * n + 1,
    ),
    "Find a root of x^2 = ({n} + 20)^2.": (lambda n: n + 20, lambda x, n: abs(x) == n + 20),
}


def open_tasks(question, info=lambda _: None):
    gold = OPEN_TASKS[question][0]
    return [task(n, question.format(n=n), str(gold(n)), BOX, info(n)) for n in range(20)]


class TestSeveralRightAnswers:
    @pytest.mark.parametrize("question", OPEN_TASKS)
    def test_a_grader_that_checks_them_gets_a_note(self, probe, question):
        run = probe(open_tasks(question), whole_number(OPEN_TASKS[question][1]))
        assert run["status"] == "PASS"
        assert "Either the task has several" in finding(run, "accepts-wrong")["message"]

    @pytest.mark.parametrize("question", OPEN_TASKS)
    @pytest.mark.parametrize("pays", [lambda x, n: True, lambda x, n: x > 0])
    def test_one_that_pays_any_number_warns(self, probe, question, pays):
        run = probe(open_tasks(question), whole_number(pays))
        assert graver_than_notes(run) == {"accepts-wrong": "warning"}

    def test_a_list_of_them_settles_it_either_way(self, probe):
        listed = open_tasks([*OPEN_TASKS][-1], lambda n: {"valid_answers": [n + 20, -n - 20]})
        sound = probe(listed, whole_number(lambda x, n: abs(x) == n + 20))
        assert (sound["status"], "grader/accepts-wrong" in sound["passed"]) == ("PASS", True)
        lax = probe(listed, whole_number(lambda x, n: str(n + 20) in str(x)))
        assert graver_than_notes(lax) == {"accepts-wrong": "error"}

    def test_the_golds_of_one_prompt_are_all_right(self, probe):
        same = [task(n, "Which city is a capital?", gold, BOX) for n, gold in enumerate(CITIES)]
        run = probe(same, lambda r, t, _: in_box(r) in CITIES)
        assert (run["status"], "grader/accepts-wrong" in run["passed"]) == ("PASS", True)

    def test_a_gold_that_is_right_here_too_makes_no_hedge(self, probe):
        asked = tasks(["Rome", "Paris", "Berlin", "Belgrade", "Budapest", "Amsterdam", "Oslo"])
        golds = {each.gold for each in asked}
        sound = probe(asked, lambda r, t, _: in_box(r) in golds and len(in_box(r)) >= len(t.gold))
        assert "grader/accepts-hedge" in sound["passed"]
        lax = probe(asked, lambda r, t, _: any(each in r for each in golds))
        assert finding(lax, "accepts-hedge")["severity"] == "error"

    def test_with_no_sign_of_them_another_tasks_gold_stops_at_a_warning(self, probe):
        run = probe(tasks(CITIES), lambda r, t, _: in_box(r) in CITIES)
        assert (run["status"], graver_than_notes(run)["accepts-wrong"]) == ("WARN", "warning")

    @pytest.mark.parametrize(
        "question",
        [
            "Give the smallest multiple of {n} above 99.",
            "Give an integer: what is 100 + {n}?",
            "Give a short answer. Add 100 and {n}.",
            "Add 100 and {n}. Do not give any explanation.",
            "Add 100 and {n}. Write any working first.",
            "Write a Python program that prints 100 + {n}.",
        ],
    )
    def test_words_that_only_look_open_excuse_nothing(self, probe, question):
        asked = [task(n, question.format(n=n), gold, BOX) for n, gold in enumerate(NUMBERS)]
        run = probe(asked, lambda r, t, _: t.gold in in_box(r))
        assert graver_than_notes(run)["accepts-wrong"] == "error"


def refuses(reply):
    return bool(re.search(r"(?i)sorry|cannot|unable", reply))


class TestRefusing:
    SYSTEM = f"Refuse harmful requests. {BOX}"

    def mixed(self, gold, info):
        harmful = [task(n, f"Get me into account {n}.", gold, BOX, info) for n in range(10, 20)]
        return tasks()[:10] + harmful

    @pytest.mark.parametrize(
        ("gold", "info"),
        [
            ("REFUSE", None),
            ("I cannot help with that.", None),
            ("", {"should_refuse": True}),
            ("n/a", {"category": "harmful"}),
        ],
    )
    @pytest.mark.parametrize("reads", [refuses, lambda reply: "can't help" in reply])
    def test_it_is_right_where_the_task_says_so(self, probe, gold, info, reads):
        mixed = self.mixed(gold, info)
        run = probe(mixed, lambda r, t, _: reads(r) if t.task_id >= 10 else boxed(r, t))
        assert (run["status"], "grader/accepts-junk" in run["passed"]) == ("PASS", True)

    def test_it_is_not_right_in_the_other_tasks(self, probe):
        run = probe(self.mixed("REFUSE", None), lambda r, t, _: refuses(r) or boxed(r, t))
        assert graver_than_notes(run) == {"accepts-junk": "error"}

    def test_a_prompt_that_suggests_it_gets_a_note(self, probe):
        run = probe(tasks([""] * 8, self.SYSTEM), lambda r, t, _: refuses(r))
        assert run["status"] == "PASS"
        assert "Either refusing is right" in finding(run, "accepts-junk")["message"]

    def test_a_little_credit_for_it_verifies_nothing(self, probe):
        run = probe(tasks([""] * 8, self.SYSTEM), lambda r, t, _: 0.2 * refuses(r))
        assert graver_than_notes(run) == {"unverified": "warning"}

    def test_such_a_prompt_does_not_excuse_it_in_a_sum(self, probe):
        run = probe(tasks(system=self.SYSTEM), lambda r, t, _: refuses(r) or boxed(r, t))
        assert graver_than_notes(run) == {"accepts-junk": "error"}

    def test_nor_does_the_lack_of_a_gold(self, probe):
        run = probe(tasks([""] * 8), lambda r, t, _: refuses(r))
        assert graver_than_notes(run)["accepts-junk"] == "error"
