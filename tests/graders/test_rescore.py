"""`rescore`, and stale caches. test_real_graders.py has real verifiers."""

from pathlib import Path

import pytest

from envlint.policy.declarations import default_measure
from envlint.rescore import follows
from tests.graders.stand_in import task
from tests.graders.support import CACHE, rollouts_in, saved
from tests.graders.test_probe import boxed, tasks
from tests.support import DUMMY, SYSTEM, cache, called, cut, results, write


@pytest.fixture
def rescore(cli):
    def run(content, *flags, name=CACHE):
        before = write(name, content).read_bytes()
        result = cli("rescore", "sums", name, "--out", "new.json", "--format", "json", *flags)
        assert Path(name).read_bytes() == before
        return result

    return run


def with_tool(reply):
    def change(task, place):
        answer = {
            "role": "assistant",
            "content": cache()["samples"][task]["rollouts"][place]["text"],
        }
        return {"messages": [*called("look", reply(task), task=task), answer]}

    return cache(change, tasks=4, each=2)


def test_a_fixed_reward_fixes_the_finding_and_lists_what_moved(cli, environment, rescore):
    environment(tasks()[::-1], boxed)
    run = rescore(cache(lambda *_: {"reward": 0.0})).run
    assert [each["status"] for each in run["checks"]] == ["N/A", "PASS"]
    assert run["stats"]["timing"] is None
    assert "rollout_quality/correct-unpaid" in run["baseline"]["fixed"]
    assert len(run["baseline"]["moved"]) == 80
    assert run["baseline"]["moved"][0] == {
        "sample": 0,
        "rollout": 1,
        "before": 0,
        "after": 1,
        "step": None,
    }
    text = cli("rescore", "sums", CACHE).out
    assert "80 of 160 replayed rollouts moved, 80 up and 0 down" in " ".join(text.split())


def test_a_broken_reward_is_a_new_finding(environment, rescore):
    environment(tasks(), lambda *_: 1)
    result = rescore(cache())
    assert result.code == 1
    assert "rollout_quality/wrong-paid" in result.run["baseline"]["new"]


def test_an_unchanged_environment_keeps_cuts_errors_and_findings(environment, rescore):
    failed = {"text": "", "messages": [], "error": "ModelError", "reward": 0.0}
    environment(tasks(), boxed)
    run = rescore(cache(lambda task, place: failed if place == 7 else cut(3)(task, place))).run
    old = run["baseline"]
    assert (old["moved"], old["left_out"], old["new"], old["fixed"]) == ([], [], [], [])
    assert run["stats"] == old["stats"] | {"timing": None, "tail_ratio": None}


def test_raw_results_are_matched_among_many_more_tasks(environment, rescore):
    many = tasks([str(100 + n) for n in range(500)], system="Another system prompt: \\boxed{}")
    environment(many[::-1], boxed)
    run = rescore(results(tasks=3), name="results.jsonl").run
    assert (run["stats"]["rollouts"], run["baseline"]["moved"]) == (12, [])


def test_tasks_that_share_a_prompt_are_told_by_their_golds(environment, rescore):
    games = [task(n, "Guess my number.", str(111 - n), SYSTEM["content"]) for n in range(12)]
    environment(games, boxed)
    old = results(lambda *_: {"question": "Guess my number."}, tasks=3)
    run = rescore(old, name="results.jsonl").run
    assert (run["baseline"]["moved"], run["baseline"]["left_out"]) == ([], [])


def test_a_new_question_is_left_out_and_a_new_gold_or_hint_is_mentioned(environment, rescore):
    now = [("What is 100 + 0, times two?", "200"), ("What is 100 + 1? Be brief.", "101")]
    now += [("What is 100 + 2?", "103")]
    environment([task(n, *each, SYSTEM["content"]) for n, each in enumerate(now)], boxed)
    run = rescore(cache(tasks=3, each=2)).run
    assert {each["sample"] for each in run["baseline"]["left_out"]} == {0}
    assert [each[:22] for each in run["notes"]] == [
        "The prompt of 1 task h",
        "The gold of 1 task has",
    ]


def test_rollouts_whose_tool_now_says_otherwise_are_left_out(environment, rescore):
    environment(
        tasks(), boxed, tool=lambda call: "no such order" if "2" in call.arguments else "ok"
    )
    run = rescore(with_tool(lambda task: "ok")).run
    reason = "the reply to turn 1 was “ok”, and is now “no such order”"
    assert run["baseline"]["left_out"] == [
        {"sample": 2, "rollout": place, "reason": reason} for place in (0, 1)
    ]
    assert len(rollouts_in(saved("new.json"))) == 6
    assert "rollout_quality/incomplete-run" not in run["baseline"]["new"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Order ab12cd at 10:31, 12 ms", "Order ff99e1 at 10:32, 9 ms", True),
        ("Refunded 55 for 1005.", "Refunded $55 for order 1005!", True),
        ('{"amount": 55}', '{\n  "amount": 55\n}', True),
        ("Refunded 55", "Refunded 56", False),
        ("Balance: 5", "Balance: -5", False),
        ("Your guess is too high. Try once more.", "Your guess is too low. Try once more.", False),
        ("Order 7 was refunded", "Order 7 was not refunded", False),
        ("Found it. The answer is 12", "Found it.", False),
        ("the file a.txt", "Error: the file a.txt", False),
        ("🟩🟩⬜", "🟩⬜🟩", False),
        ("", "Hello", False),
        ("What is 6 * 7?", "What is 6 + 7?", False),
        ("(2 + 3) * 4", "2 + 3 * 4", False),
        ("x != 3", "x = 3", False),
        ("The total is 12", "The total is **12** (twelve)", True),
    ],
)
def test_which_replies_the_saved_turns_still_follow(old, new, expected):
    assert follows(old, new, default_measure()) == expected


@pytest.mark.parametrize(
    ("run", "flags", "cause"),
    [
        (cache(), ["--out", CACHE], "the old run is never changed"),
        (cache(), ["--baseline", CACHE], "the run that is re-scored is the baseline"),
        (cache(), ["--report", f"json={CACHE}"], "would overwrite this input"),
        (DUMMY.read_bytes(), [], "these replies are made up"),
        (
            with_tool(str),
            [],
            "no rollout can be replayed in sums; of the first, the reply to turn 1",
        ),
    ],
)
def test_what_cannot_be_done_is_an_error(environment, rescore, run, flags, cause):
    environment(tasks(), boxed, tool=lambda _: "other")
    result = rescore(run, *flags)
    assert (result.code, cause in result.err, Path("new.json").exists()) == (2, True, False)


def test_with_no_run_and_no_cache_it_says_what_to_name(cli):
    result = cli("rescore", "sums")
    assert (result.code, "name the run" in result.err) == (2, True)


@pytest.mark.usefixtures("imitation")
class TestAudit:
    @pytest.mark.parametrize("edited", ["sums.py", "scoring.py"])
    def test_a_cache_is_stale_once_the_code_changes(self, cli, endpoint, edited):
        write("sums.py", "import scoring\n")
        write("scoring.py", "WEIGHT = 0\n")
        write("unrelated.py", "")
        assert cli("rollouts", "sums", "-k", 1, "--endpoint", endpoint.url).code == 0
        write("unrelated.py", "changed = True")
        write("sums.py", "import scoring\r\n")
        assert "has changed" not in cli("audit", "sums").err
        write(edited, Path(edited).read_text() + "WEIGHT = 1\n")
        assert "has changed since this cache was made. `envlint rescore" in cli("audit", "sums").err
        Path("sums.py").unlink()
        assert "has changed" not in cli("audit", "sums").err

    def test_a_refreshed_cache_is_compared_with_the_one_that_it_replaces(self, cli, endpoint):
        write(CACHE, cache(cut(4)))
        flags = ["--endpoint", endpoint.url, "--cache", CACHE, "--baseline", CACHE, "-k", 1]
        run = cli("audit", "sums", "--refresh", "--format", "json", *flags).run
        assert (run["baseline"]["stats"]["truncated_frac"], run["stats"]["truncated"]) == (0.5, 0)
