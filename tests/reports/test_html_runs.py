"""Pages of many runs, and of a run with its baseline."""

import re

import pytest

from envlint.reports.html import limits
from tests.graders.test_probe import boxed, tasks
from tests.reports.pages import Page
from tests.support import EXAMPLES, SHARED, TRUNCATED, cache, cut, needs_shared, write

_FLEET_PAGE = []


@pytest.fixture
def fleet():
    """More failing runs than get their rollouts, all of one environment."""
    for place in range(23):
        write(f"runs/seed{place}/out/rollouts.json", cache(cut(6), tasks=10))
    write("runs/sound/rollouts.json", cache(tasks=4, env_id="other"))
    return "runs"


@pytest.fixture
def fleet_page(page, fleet):
    """Made once, so no test may change it."""
    if not _FLEET_PAGE:
        _FLEET_PAGE.append(page(fleet))
    return _FLEET_PAGE[0]


def test_many_runs_get_an_overview_worst_first(page, fleet):
    shown = page(fleet, write("broken.json", "{"))
    assert "25 runs: 23 FAIL, 1 PASS, 1 not linted Not linted broken.json" in shown.text
    rows = [each.of_tag("summary")[0] for each in shown.of_class("run")]
    assert rows[0].text.startswith("sums seed0 latency PASS 10/10 rollout_quality FAIL")
    names = [each.of_class("name")[0].text for each in rows]
    assert sorted(names[:-1]) == sorted(f"sums seed{n}" for n in range(23)) and names[-1] == "other"
    assert len(shown.of_class("viewer")) == 20
    assert "Left out: the plots and rollouts of 4 runs." in shown.text


def test_a_run_past_the_worst_has_its_findings_a_fix_and_a_quote(fleet_page):
    run = fleet_page.by_id("run23")
    assert "error rollout_quality/truncation" in run.text and "Fix: Raise max tokens" in run.text
    assert [each.text for each in run.of_tag("blockquote")][:1] == ["First I"]
    assert run.of_tag("a") == []


def test_those_findings_are_bounded(page, fleet, monkeypatch):
    monkeypatch.setattr(limits, "BRIEF_FINDINGS", 0)
    monkeypatch.setattr(limits, "LISTED_RUNS", 22)
    shown = page(fleet)
    assert re.search(r"Left out: \d more finding", shown.by_id("run22").text)
    assert "and all of the best 2." in shown.text and shown.broken_links == set()


def test_a_frequent_cause_has_its_meaning_and_leads_to_each_of_its_runs(fleet_page):
    shown = fleet_page
    cause = shown.of_class("cause")[0]
    assert cause.text.startswith(
        "error Rollouts are cut off before they finish rollout_quality/truncation 23 runs sums"
    )
    targets = [shown.target(each).text for each in cause.of_tag("a")]
    assert len(targets) == 23
    assert all(each.startswith("error rollout_quality/truncation") for each in targets)


def test_every_cause_is_listed_once_and_those_that_fail_come_first(page, cli):
    for name in "ab":
        write(f"runs/slow-{name}.json", cache(lambda *_: {"latency_s": 30}))
    write("runs/errors.json", cache(lambda _, place: {"error": "Timeout"} if place < 5 else {}))
    causes = [each.of_tag("summary")[0].text for each in page("runs", EXAMPLES).of_class("cause")]
    levels = [each.split()[0] for each in causes]
    assert len(causes) > 5 and levels == sorted(levels)
    assert sum("end in an error" in each for each in causes) == 1
    assert f" and {len(causes) - 5} other cause" in cli("check", "runs", EXAMPLES).out


def test_links_and_cells_promise_only_what_the_page_holds(fleet_page):
    shown = fleet_page
    run = shown.by_id("run1")
    link = run.of_class("see")[0]
    assert link.text == f"See {len(shown.cited_by(link))} of its 60 rollouts"
    cells = run.of_class("grid")[0].of_tag("a")
    assert all(("href" in each) == bool(each.of_class("dot")) for each in cells)
    assert f"The {len(run.of_class('rollout'))} with a dot can be opened." in run.text


def test_runs_that_show_no_rollouts_take_no_room_from_those_that_do(page, fleet, monkeypatch):
    monkeypatch.setattr(limits, "FULL_RUNS", 2)
    monkeypatch.setattr(limits, "PAGE_TRANSCRIPTS", 100)
    assert len(page(fleet).of_class("rollout")) == 100
    monkeypatch.setattr(limits, "GATHERED_TRANSCRIPTS", 24 * 30)
    assert len(page(fleet).of_class("rollout")) == 2 * 30


@pytest.mark.slow
@needs_shared
def test_every_failing_run_of_real_producers_has_its_evidence(page):
    shown = page(SHARED / "rollouts" / "produced")
    failing = [each for each in shown.of_class("run") if each.of_class("badge fail")]
    assert len(failing) > 20 and shown.broken_links == set()
    assert all("Fix:" in each.text and each.of_tag("blockquote") for each in failing)


def test_a_baseline_is_named_at_the_top_and_each_change_is_judged(page):
    sound = write("a.json", cache(lambda *_: {"latency_s": 3.0}, model="other"))
    broken = write("b.json", cache(cut(6)))
    worse = page(broken, "--baseline", sound)
    assert worse.of_tag("header")[0].text.endswith("Compared with the baseline a.json")
    assert [each.text for each in worse.of_class("comparison")[0].of_tag("tr")] == [
        "Before After Change",
        "latency PASS 10/10 PASS 10/10 same",
        "rollout_quality PASS 10/10 FAIL 3/10 worse by 7",
        "rollouts 160 160 same",
        "mean latency 3.0 s 1.0 s better by 2.0 s",
        "p90 latency 3.0 s 1.0 s better by 2.0 s",
        "errors 0.0% 0.0% same",
        "truncated_frac 0.0% 75.0% worse by 75.0 points",
        "mean reward 0.5 0.125 lower by 0.375",
    ]
    assert "error rollout_quality/truncation new" in worse.text
    assert "The model differs (other, now scripted)" in worse.text
    better = page(sound, "--baseline", broken).text
    assert "Fixed rollout_quality/truncation" in better and "PASS 10/10 better by 7" in better


def test_the_baseline_is_drawn_in_every_plot(page):
    alone, both = page(TRUNCATED), page(TRUNCATED, "--baseline", TRUNCATED)
    for shown, is_drawn in ((alone, False), (both, True)):
        plots = shown.of_class("plots")[0].of_tag("figure")
        assert ["earlier" in " ".join(each.values("class")) for each in plots] == [is_drawn] * 4


def test_a_baseline_shares_the_axes_and_is_scaled_to_the_same_size(page):
    old = write("old.json", cache(lambda *_: {"output_tokens": 64, "reward": 1.0}, tasks=5))
    shown = page(write("new.json", cache()), "--baseline", old)
    lengths = shown.of_class("histogram")[0].of_tag("path")[0]["d"]
    assert lengths == "M0 138" + "V138m1 0" * 31 + "V0.0h1V138"
    assert "task 4: mean reward 0.5, and was 1 task 5: mean reward 0.5 task 6" in shown.text


def test_workers_draw_the_same_baseline(cli, fleet):
    flags = ["runs/seed1", "runs/seed2", "--baseline", "runs/seed3", "--format", "html"]
    alone = cli("check", *flags, "-j", 1).out
    assert alone == cli("check", *flags, "-j", 2).out
    assert "Compared with the baseline" in Page(alone).of_tag("header")[0].text


def test_each_of_many_runs_names_its_own_baseline(page):
    for side in ("old", "new"):
        for env in "ab":
            write(f"{side}/{env}/rollouts.json", cache(tasks=2, env_id=env))
    shown = page("new", "--baseline", "old")
    assert "baselines old/a/rollouts.json , old/b/rollouts.json" in shown.of_tag("header")[0].text
    assert "Compared with the baseline old/b/rollouts.json" in shown.by_id("run2").text


def test_a_rescored_run_is_drawn_against_the_old_one(page, environment):
    environment(tasks(), boxed)
    old = write("old.json", cache(lambda *_: {"reward": 0.0}))
    text = page("sums", old, command="rescore").text
    assert "Compared with the baseline old.json" in text and "80 up and 0 down" in text
    assert "task 0: mean reward 0.5, and was 0" in text
