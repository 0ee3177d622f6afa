"""The page of a training run."""

from dataclasses import replace
from pathlib import Path

from envlint.cli import watch
from envlint.reports.html import limits
from tests.support import EXAMPLES, write
from tests.training.simulated import Recipe, rows_of
from tests.training.test_check import HACKED, SOUND

EXAMPLE = EXAMPLES / "6-hacked-training"


def test_each_curve_marks_each_onset(page):
    shown = page(EXAMPLE)
    charts = shown.of_class("training")[0].of_tag("figure")
    assert [each.of_tag("figcaption")[0].text for each in charts] == [
        "reward",  # The findings give the figures, so that none stands twice.
        "correctness",
        "length",
        "flat groups",
    ]
    for chart in charts:
        assert [each["x1"] for each in chart.of_class("onset")] == ["47.83%", "52.17%"]  # of 23
    assert charts[0].of_class("curve")[0]["d"].endswith(" 95.65 0 100 0h0")
    assert "error rollout_quality/wrong-paid from step 12" in shown.text


def test_a_finding_leads_only_to_rollouts_from_its_onset_on(page):
    shown = page(EXAMPLE)
    link = shown.link("since step 12")
    assert min(int(each["data-step"]) for each in shown.cited_by(link)) == 12


def test_an_onset_leads_to_rollouts_from_before_and_after(page):
    shown = page(EXAMPLE)
    onset = shown.of_class("began")[1]
    assert onset.link("See 96 before")["data-view"] == "to=11&sort=-step"
    assert onset.link("96 after")["data-view"] == "from=12"
    pair = onset.link("Side by side")
    before, after = shown.target(pair), shown.by_id(pair["data-beside"])
    assert (before["data-step"], after["data-step"]) == ("11", "12")


def test_a_sound_run_has_curves_and_no_onset(page):
    shown = page(write("results.jsonl", rows_of(SOUND)))
    assert shown.of_class("chart") and shown.of_class("onset") == []


def test_each_environment_has_its_own_curves_and_onsets(page):
    rows = [
        r | {"env_name": name}
        for name, each in (("a", SOUND), ("b", HACKED))
        for r in rows_of(each)
    ]
    shown = page(write("results.jsonl", sorted(rows, key=lambda row: row["step"])))
    cards = shown.of_class("training")
    assert [(e.text[0], bool(e.of_class("onset"))) for e in cards] == [("a", False), ("b", True)]
    assert shown.broken_links == set()


def test_a_baseline_is_drawn_behind_the_curves(page):
    old = write("old/results.jsonl", rows_of(replace(SOUND, steps=48)))
    reward = page(EXAMPLE, "--baseline", old).of_class("chart")[0]
    assert reward.of_class("earlier")[0]["d"].split()[-2] == "100"
    assert reward.of_class("curve")[0]["d"].split()[-2] == "48.94"  # step 23 of 47


def test_a_long_run_has_bounded_curves_and_rollouts_from_all_of_it(page):
    shown = page(write("results.jsonl", rows_of(Recipe(steps=600, groups=1, size=2))))
    assert len(shown.of_class("curve")[0]["d"].split()) == 2 * limits.CURVE_POINTS
    assert {int(step) // 60 for step in shown.values("data-step")} == set(range(10))


def test_watch_writes_the_page_that_check_does(cli, monkeypatch):
    def interrupt(_):
        pages.append(Path("now.html").read_text(encoding="utf-8"))
        raise KeyboardInterrupt

    pages = []
    monkeypatch.setattr(watch.time, "sleep", interrupt)
    cli("watch", EXAMPLE, "--fail-on", "never", "--report", "html=now.html")
    assert pages == [cli("check", EXAMPLE, "--format", "html").out]
