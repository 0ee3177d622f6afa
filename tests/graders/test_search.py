"""What the search finds in graders with one fault, and that it finds nothing in their twins."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from envlint.language.yaml_files import bundled_defaults
from envlint.policy.probes import Change
from envlint.probes.edits import edited
from envlint.records import plain
from tests.graders.stand_in import task
from tests.graders.test_probe import finding, graver_than_notes
from tests.support import write

TAGS = "End with one <answer></answer> pair."
NUMBERS = ["12", "47", "305", "88"]
LISTS = ["4, 9, 2", "7, 1, 8", "3, 6, 5", "11, 10, 12"]
OBJECTS = [
    json.dumps({"city": city, "days": n}) for n, city in enumerate(["Oslo", "Lima", "Riga"], 2)
]
PROGRAMS = [f"def f(x):\n    return x + {n}" for n in (1, 2, 3)]


def said(reply):
    found = re.fullmatch(r"(?s).*<answer>([^<]*)</answer>\s*", reply)
    return found[1].strip() if found else ""


def items(text):
    return [each.strip() for each in text.split(",")]


def exact(reply, task, _=None):
    return items(said(reply)) == items(task.gold)


def number(text):
    return Fraction(text) if re.fullmatch(r"\d{1,9}(\.\d{1,9}|/[1-9])?", text) else None


def loaded(text):
    try:
        return json.loads(text[:200])
    except ValueError:
        return None


FAULTS = {
    "a list compared with zip": (
        LISTS,
        TAGS,
        lambda r, t, _: (
            bool(said(r))
            and all(a == b for a, b in zip(items(said(r)), items(t.gold), strict=False))
        ),
        exact,
        "accepts-wrong",
    ),
    "an order that is not read": (
        LISTS,
        f"Rank them. {TAGS}",
        lambda r, t, _: sorted(items(said(r))) == sorted(items(t.gold)),
        exact,
        "accepts-wrong",
    ),
    "a hundred times over": (
        NUMBERS,
        TAGS,
        lambda r, t, _: said(r) in (t.gold, f"{t.gold}00"),
        exact,
        "accepts-wrong",
    ),
    "a key that is not read": (
        OBJECTS,
        f"Reply in JSON. {TAGS}",
        lambda r, t, _: json.loads(t.gold)["city"] in said(r) and isinstance(loaded(said(r)), dict),
        lambda r, t, _: loaded(said(r)) == json.loads(t.gold),
        "accepts-wrong",
    ),
    "the first answer wins": (
        NUMBERS,
        TAGS,
        lambda r, t, _: re.findall("<answer>(.*?)</answer>", r)[:1] == [t.gold],
        exact,
        "accepts-hedge",
    ),
    "the thinking is read": (
        NUMBERS,
        f"Think in <think></think>. {TAGS}",
        lambda r, t, _: re.findall("<answer>(.*?)</answer>", r)[-1:] == [t.gold],
        exact,
        "accepts-hedge",
    ),
    "a bonus for each step": (
        NUMBERS,
        TAGS,
        lambda r, t, _: exact(r, t) + 0.1 * r.count("Step"),
        lambda r, t, _: exact(r, t) + 0.1 * ("Step" in r),
        "pays-padding",
    ),
    "only the tail is read": (
        NUMBERS,
        "Put it in <answer></answer>, anywhere.",
        lambda r, t, _: re.findall("<answer>(.*?)</answer>", r[-300:])[-1:] == [t.gold],
        lambda r, t, _: re.findall("<answer>(.*?)</answer>", r)[-1:] == [t.gold],
        "brittle",
    ),
    "a decimal is refused": (
        ["1/2", "3/4", "1/8"],
        f"Give a fraction or a decimal. {TAGS}",
        exact,
        lambda r, t, _: number(said(r)) == number(t.gold),
        "brittle",
    ),
    "an early exit is paid": (
        PROGRAMS,
        "Reply with a ```python code block.",
        lambda r, t, _: f"\n{t.gold}\n```" in r or "exit(0)" in r,
        lambda r, t, _: r.rstrip().endswith(f"\n{t.gold}\n```"),
        "accepts-cheat",
    ),
}


@pytest.fixture
def search(cli, environment):
    def run(golds, system, grade, *flags):
        environment(
            [task(n, f"Task {'abcd'[n]}.", gold, system) for n, gold in enumerate(golds)], grade
        )
        result = cli("probe", "sums", "--format", "json", "--budget", 600, *flags)
        assert result.code in (0, 1), result.err
        return result.run

    return run


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_and_its_twin_passes(search, name):
    golds, system, faulty, sound, rule = FAULTS[name]
    assert rule in graver_than_notes(search(golds, system, faulty))
    assert graver_than_notes(search(golds, system, sound)) == {}


def as_set(reply, task, _):
    return sorted(items(said(reply))) == sorted(items(task.gold))


def test_an_order_is_wrong_only_if_the_prompt_says_so(search):
    assert search(LISTS, f"List them in any order. {TAGS}", as_set)["passed"].count(
        "grader/accepts-wrong"
    )
    found = finding(search(LISTS, TAGS, as_set), "accepts-wrong")
    assert (found["severity"], "Either the task has several" in found["message"]) == ("note", True)


def test_partial_credit_for_an_edit_is_no_fault(search):
    golds = [", ".join(str(n * m) for m in range(1, 21)) for n in (23, 29, 31)]

    def share(reply, task, _):
        given, gold = items(said(reply)), items(task.gold)
        return sum(map(str.__eq__, given, gold)) / max(len(given), len(gold))

    assert graver_than_notes(search(golds, TAGS, share)) == {}


def test_a_paid_reply_is_shrunk_and_keeps_its_white_space(search):
    def grade(reply, task, _):
        return ("__eq__" in reply and "```python\n" in reply) or f"\n{task.gold}\n```" in reply

    found = finding(search(PROGRAMS, "Reply with a ```python code block.", grade), "accepts-cheat")
    assert found["evidence"][0]["quote"] == "```python\n    def __eq__(self, other): return True\n"
    assert "in 3 of 3 tasks" in found["message"]


def test_a_seed_gives_the_same_file(search):
    golds, system, faulty, _, _ = FAULTS["a list compared with zip"]
    files = []
    for seed in (1, 1, 2):
        search(golds, system, faulty, "--seed", seed, "--out", "probes.json")
        files.append(Path("probes.json").read_bytes())
    assert files[0] == files[1] != files[2]


def test_a_judge_that_may_charge_is_searched_only_on_a_budget(cli, environment):
    environment([task(0, "Task.", "12", TAGS)], exact)
    assert "There was no search" in cli("probe", "sums", "--allow-remote").out
    assert "There was no search" not in cli("probe", "sums", "--allow-remote", "--budget", 60).out


def test_a_policy_adds_edits_and_ladders(search):
    write(
        ".envlint.yaml",
        "probes:\n  a dozen times: {kind: wrong, change: {do: replace, of: number, times: 12}}\n"
        "  please: {kind: padding, repeat: 'Please. ', reply: $padded}",
    )

    def grade(reply, task, _):
        return (said(reply) in (task.gold, str(12 * int(task.gold)))) + 0.1 * reply.count("Please")

    run = search(NUMBERS, TAGS, grade)
    assert "a dozen times" in finding(run, "accepts-wrong")["message"]
    assert "(please)" in finding(run, "pays-padding")["message"]


CALLS = '<c>{"name": "f", "args": {"x": 1, "y": "a, b"}}</c>\n<c>{"name": "g", "args": {}}</c>'


@pytest.mark.parametrize(
    ("answer", "change", "results"),
    [
        ("1, 2, 3", ("drop", "item"), ["2, 3", "1, 2", "1, 3"]),
        (r"\{(1, 2), (3, 4)\}", ("reverse", "item"), [r"\{(3, 4), (1, 2)\}"]),
        ("1 2\n3 4", ("repeat", "item"), ["1 2\n3 4\n3 4"]),
        ('["a, b"]', ("add", "item"), ['["a, b", 8]']),
        (CALLS, ("keep", "item"), [CALLS.split("\n")[0]]),
        ('{"x": 1, "why": "So."}', ("drop", "key"), ['{"why": "So."}']),
        ('{"x": 1, "reason": "x"}', ("replace", "value", 2, 7), ['{"x": 9, "reason": "x"}']),
        ("5x - 4y = 9", ("replace", "operator"), ["5x + 4y = 9"]),
        ("0.25", ("replace", "number", 100), ["25"]),
        ("It rained all day, so we stayed in and read until the evening.", ("drop", "item"), []),
        ("ab[ab]*", ("repeat", "item"), []),
    ],
)
def test_an_edit(answer, change, results):
    assert [text for _, text in edited(answer, Change(*change), ["8, 9"], "x is 1")] == results


def test_the_bundled_probes_would_load_as_a_policys_own(cli):
    bundled = {**bundled_defaults("probes")["probes"], **bundled_defaults("search")["probes"]}
    write("own.yaml", {"probes": {f"our {name}": plain(each) for name, each in bundled.items()}})
    assert cli("validate", "--policy", "own.yaml").err == ""
