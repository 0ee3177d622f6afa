"""What the page holds. test_html_browser.py has what it does."""

import re
import subprocess
import sys
from datetime import date, timedelta
from html.parser import HTMLParser

import pytest

from envlint.engine.batch import build_report
from envlint.engine.lint import Job, without_run
from envlint.policy.policy import default_policy
from envlint.reports.formats import Context, render
from tests.support import (
    BROKEN_TOOL,
    DATA,
    DUMMY,
    EXAMPLES,
    HEALTHY,
    HOSTILE,
    TRUNCATED,
    cache,
    cut,
    write,
)


class Page(HTMLParser):
    """A page's elements, and its words without the style and the script."""

    def __init__(self, source):
        super().__init__()
        self.source, self.elements, self.pieces = source, [], []
        self.feed(source)
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})

    def handle_data(self, data):
        if self.lasttag not in ("style", "script"):
            self.pieces.append(data)

    def values(self, attribute):
        return [each[attribute] for each in self.elements if attribute in each]

    def of_class(self, name):
        return [each for each in self.elements if name in each.get("class", "").split()]

    @property
    def broken_links(self):
        return {link[1:] for link in self.values("href") if link != "data:,"} - {*self.values("id")}


@pytest.fixture
def page(cli):
    def check(*arguments):
        result = cli("check", *arguments, "--format", "html")
        assert result.out.startswith("<!doctype html>"), result.err
        return Page(result.out)

    return check


def test_verdicts_come_first_then_findings_plots_and_rollouts(page):
    text = page(TRUNCATED).text
    order = [
        "PASS latency 10 /10",
        "FAIL rollout_quality",
        "What the reward teaches",
        "error rollout_quality/truncation",
    ]
    order += ["Fix:", "Plots", "Rollouts Finding", "envlint:recommended", "sha256:"]
    places = [text.index(each) for each in order]
    assert places == sorted(places)


@pytest.mark.parametrize(
    "run", [EXAMPLES, *sorted(EXAMPLES.iterdir()), *sorted(DATA.iterdir())], ids=lambda p: p.name
)
def test_every_link_stays_on_the_page_and_leads_somewhere(page, run):
    shown = page(run)
    assert shown.broken_links == set()
    assert len(shown.values("id")) == len(set(shown.values("id")))
    assert shown.values("src") == []


def test_the_plots_say_in_words_what_they_show(page):
    labels = page(TRUNCATED).values("aria-label")
    assert labels[:3] == [
        "Grid of reward by task and rollout. The mean reward is 0.194.",
        "Histogram of output length. 116 of 160 rollouts are truncated. The token cap is 256.",
        "Histogram of latency. Mean 0.97 s, p50 0.94 s, p90 1.4 s, longest 2.1 s.",
    ]


def test_the_grid_and_the_histogram_count_every_rollout(page):
    shown = page(write("run.json", cache(cut(2, output_tokens=64), max_tokens=64)))
    assert "18 to 20: 120 rollouts 62 to 64: 40 rollouts, 40 truncated" in shown.text
    assert shown.text.count("reward 0, truncated") == 40
    assert len(shown.of_class("r4")) == 60 + 1  # and the legend's


def test_the_bands_are_the_values_in_force_for_the_run(page):
    policy = """
    version: 1
    overrides: [{files: [slow.json], rules: {latency/slow-mean: {params: {warn_s: 300}}}}]
    """
    write(".envlint.yaml", policy)
    assert "10 s (note_s), 300 s (warn_s), 600 s" in page(write("slow.json", cache())).text
    assert "10 s (note_s), 20 s (warn_s), 600 s" in page(write("fast.json", cache())).text


def test_an_ignored_rule_has_no_band(page):
    write(".envlint.yaml", "{version: 1, rules: {latency/slow-mean: {severity: ignore}}}")
    assert page(HEALTHY).of_class("band") == []


def test_it_says_what_the_file_does_not_record(page):
    blank = dict.fromkeys(("latency_s", "output_tokens", "truncated", "reward"))
    text = page(write("run.json", cache(lambda *_: blank))).text
    gaps = ["each rollout's time", "the time of set-up", "output tokens", "truncation", "a reward"]
    assert [gap for gap in gaps if f"does not record {gap}" not in text] == []
    assert "Not checked: " in text


@pytest.mark.parametrize("value", [0, -1, 1e-300, 1e14])
def test_odd_numbers_stay_inside_the_plots(page, value):
    odd = dict.fromkeys(("latency_s", "output_tokens", "reward"), value)
    shown = page(write("run.json", cache(lambda task, _: odd if task else {}, max_tokens=value)))
    places = [float(x.removesuffix("%")) for name in ("x", "x1", "cx") for x in shown.values(name)]
    assert min(places) >= 0 and max(places) <= 100


def test_a_transcript_has_the_prompt_the_tool_calls_and_the_answers(page):
    text = page(BROKEN_TOOL).text
    assert "Gold answer 18 Extracted answer 18 Reward 1" in text
    assert 'user What is 14 + 12? tool call add {"a": 14, "b": 12} tool reply add' in text
    assert "calculator backend unavailable assistant The calculator failed" in text


def test_rollout_text_is_never_markup_a_command_or_a_key(page):
    text = f"sk-{'a' * 30} {HOSTILE}\n  ::stop-commands::x\n##vso[task.complete]"
    fields = {"text": text, "stop_reason": text, "error": text, "metrics": {text: 1}}
    run = cache(cut(4, **fields), env_id=text, model=text)
    run["samples"][0] |= {"answer": text, "prompt": [{"role": text, "content": text}]}
    shown = page(write("run.json", run))
    assert "</script><img src=x onerror=alert(1)>" in shown.text
    assert r"\x1b[31m" in shown.text and "::error::boom" in shown.text
    assert (shown.values("tag").count("script"), shown.values("onerror")) == (1, [])
    assert not re.search(r"^\s*::|##(vso)?\[|sk-aaa", shown.source, re.MULTILINE)
    assert shown.source.replace("\n", "").isprintable()


def test_a_large_run_keeps_its_evidence_and_says_what_is_left_out(page):
    late = cache(lambda task, place: cut(8)(task, place) if task > 250 else {}, tasks=400)
    shown = page(write("run.json", late))
    rules = shown.values("data-rules")
    assert len(rules) == 240
    assert 100 < sum("rollout_quality/truncation" in each for each in rules) < 240
    assert shown.broken_links == set()
    assert "Left out: 2,960 rollouts" in shown.text
    assert "The grid has 320 of 3,200 rollouts, from 40 of 400 tasks" in shown.text


def test_long_texts_and_long_episodes_lose_their_middles(page):
    turns = [{"role": "assistant", "content": f"turn {n} " + "ab " * 300} for n in range(200)]
    long = [{"text": "Start " + "word " * 40_000 + "end."}, {"messages": turns}]
    shown = page(write("run.json", cache(lambda _, place: long[place], tasks=25, each=2)))
    assert len(shown.source) < 2_000_000
    assert re.search(r"Start word .{1,40000} characters left out …\] .{1,40000} end\.", shown.text)
    assert "turn 0 " in shown.text and "turn 199 " in shown.text
    assert "140 messages left out" in shown.text


def test_many_runs_get_an_overview_worst_first(page):
    for place in range(22):
        write(f"runs/{place}-rollouts.json", cache(tasks=4, env_id=f"sound{place}"))
    write("runs/z-rollouts.json", cache(cut(6), env_id="worst"))
    shown = page("runs", write("broken.json", "{"))
    assert "24 runs: 1 FAIL, 22 PASS, 1 not linted Not linted broken.json" in shown.text
    assert "Most frequent causes rollout_quality/truncation 1 run" in shown.text
    assert "Main finding worst runs/z-rollouts.json PASS 10/10 FAIL" in shown.text
    assert len(shown.of_class("run")) == 20 and len(shown.of_class("rollout")) == 240
    assert "Left out: the details of 3 runs." in shown.text


def test_waived_findings_and_expiring_waivers_are_shown(page):
    soon = date.today() + timedelta(days=3)
    waiver = f"{{rule: rollout_quality/truncation, reason: Known, owner: ann, expires: {soon}}}"
    write(".envlint.yaml", f"{{version: 1, waivers: [{waiver}]}}")
    text = page(TRUNCATED).text
    assert "waived rollout_quality/truncation" in text
    assert f"Because: Known (ann, until {soon})" in text
    assert f"expires soon, on {soon}" in text


def test_a_baseline_gives_before_and_after(page):
    sound, broken = write("a.json", cache(model="other")), write("b.json", cache(cut(6)))
    worse = page(broken, "--baseline", sound).text
    assert "truncated_frac 0.0% 75.0%" in worse
    assert "error rollout_quality/truncation new" in worse
    assert "The model differs (other, now scripted)" in worse
    assert "Fixed rollout_quality/truncation" in page(sound, "--baseline", broken).text


def test_runs_with_nothing_to_judge(page):
    dummy = page(DUMMY)
    assert "N/A latency dummy rollouts — no real timing" in dummy.text
    assert dummy.of_class("plots") == []
    assert "Not linted missing.json: no such file" in page("missing.json").text
    policy = default_policy()
    report = build_report(policy, [without_run(Job(policy), "sums", None)])
    absent = Page(render("html", report, Context(policy)))
    assert "N/A sums N/A latency no model endpoint provided" in absent.text


def test_the_bytes_are_the_same_from_workers_and_in_a_file(cli, tmp_path):
    alone = cli("check", EXAMPLES, "-j", 1, "--format", "html").out
    with_page = cli("check", EXAMPLES, "-j", 2, "--format", "json", "--report", "html=page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == alone
    assert with_page.out == cli("check", EXAMPLES, "--format", "json").out


def test_other_formats_import_none_of_this():
    code = (
        "import sys; from envlint.cli.main import run; run(['check', sys.argv[1]]); "
        "print({'jinja2', 'envlint.engine.detail'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code, HEALTHY], capture_output=True, text=True)
    assert done.stdout.endswith("set()\n")
