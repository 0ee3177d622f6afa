"""What the page holds. test_html_browser.py has what it does."""

import re
import subprocess
import sys
from base64 import b64encode
from datetime import date, timedelta
from hashlib import sha256
from itertools import pairwise

import pytest

from envlint.engine.batch import build_report
from envlint.engine.lint import Job, report_without_run
from envlint.policy.policy import default_policy
from envlint.reports.formats import Context, render
from tests.judge.test_folder import PAID, answer_all, essays
from tests.reports.pages import Page
from tests.support import (
    DATA,
    DUMMY,
    EXAMPLES,
    HEALTHY,
    HOSTILE,
    TRUNCATED,
    WRONG_LESSON,
    cache,
    cut,
    write,
)


def test_verdicts_come_first_and_a_fix_before_its_quotes(page):
    text = page(TRUNCATED).text
    order = [
        "FAIL rollout_quality",
        "PASS latency 10 /10",
        "error rollout_quality/truncation",
        "Fix:",
        "task 0, rollout 2, reward 0",
        "Within a group",
    ]
    order += ["Reward by task", "Rollouts Search", "envlint:recommended", "sha256:"]
    places = [text.index(each) for each in order]
    assert places == sorted(places)


@pytest.mark.slow
@pytest.mark.parametrize(
    "run", [EXAMPLES, *sorted(EXAMPLES.iterdir()), *sorted(DATA.iterdir())], ids=lambda p: p.name
)
def test_every_link_stays_on_the_page_and_leads_somewhere(page, run):
    shown = page(run)
    assert shown.broken_links == set()
    assert len(shown.values("id")) == len(set(shown.values("id")))
    assert shown.values("src") == []


def test_the_plots_say_in_words_what_they_show(page):
    labels = [each["aria-label"] for each in page(TRUNCATED).of_tag("svg") if "role" in each]
    assert labels == [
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


def shades_of(page, rewards):
    run = cache(lambda task, place: {"reward": rewards[task][place]}, len(rewards), len(rewards[0]))
    cells = page(write("run.json", run)).of_class("grid")[0].of_tag("rect")
    size = len(cells) // len(rewards)
    return [
        [int(c["class"][1]) for c in cells[at : at + size]] for at in range(0, len(cells), size)
    ]


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [
        ([[0.9, 1.0], [1.0, 1.0]], [[2, 4], [4, 4]]),
        ([[0, 1], [100, 0], [0, 0]], [[0, 2], [4, 0], [0, 0]]),
        ([[-1, -1.001], [-5, 0]], [[3, 1], [0, 4]]),
        ([[0] * 39 + [1]], [[0] * 15 + [4]]),
    ],
)
def test_shades_go_by_rank(page, rewards, expected):
    assert shades_of(page, rewards) == expected


@pytest.mark.parametrize("each", [2, 5, 8])
def test_a_task_has_one_shade_only_if_its_rewards_are_equal(page, each):
    rewards = [[task + place / 1000 for place in range(each)] for task in range(30)]
    for shades in shades_of(page, rewards):
        assert shades == sorted(shades) and len(set(shades)) == min(each, 5)


@pytest.mark.parametrize(
    ("rewards", "differs"),
    [([[0, 1], [1, 2], [2, 3], [3, 4]], False), ([[n, n + 1] for n in range(9)], True)],
)
def test_the_grid_says_so_if_one_reward_has_two_shades(page, rewards, differs):
    shades = shades_of(page, rewards)
    assert any(first[1] != second[0] for first, second in pairwise(shades)) == differs
    assert ("Compare shades only within a task" in page("run.json").text) == differs


def test_large_numbers_are_written_in_full(page):
    def paid(task, place):
        reward = 4780.0 * ((task + place) % 2)
        return {"reward": reward, "metrics": {"score": reward, "bonus": 12345.0}}

    old = write("old.json", cache(lambda *at: paid(*at) | {"reward": 999.9}))
    text = page(write("run.json", cache(paid)), "--baseline", old).text
    assert "The mean reward is 2,390, and was 1,000." in text and "0 to 4,780" in text
    assert not re.search(r"\de\+\d", text)


def test_the_reward_is_taken_apart_for_the_run_and_for_each_rollout(page):
    shown = page(WRONG_LESSON)
    (table,) = shown.of_class("parts")
    assert table.text.endswith("solved 1 0 to 1 64% tool_bonus 0.2 1 to 9 36%")
    assert [round(float(bar["width"][:-1])) for bar in table.of_class("bar")] == [64, 36]
    rollout = shown.by_id("run1-task5-3")
    assert "reward 2.8 solved 1 tool_bonus 9" in rollout.of_tag("summary")[0].text
    assert [each.text[:16] for each in rollout.of_class("part")] == [
        "solved 1",
        "tool_bonus 9 \xd7 0",
    ]


def test_an_explained_finding_has_its_own_fix_if_that_differs(page):
    def rule(fix, **more):
        case = {"if": "len(rollouts) > 0", "severity": "warning", "message": "Found."}
        return {"summary": "Made up", "cases": [case], "evidence": "rollouts", "fix": fix} | more

    rules = {"own/cause": rule("Mend it.", explains=["own/same", "own/other"])}
    rules |= {"own/same": rule("Mend it."), "own/other": rule("Oil it.")}
    write(".envlint.yaml", {"define": rules})
    effects = page(HEALTHY).of_class("effect")
    fixes = (each.of_tag("p")[-1].text.partition("Its own fix: ")[2] for each in effects)
    assert sorted(fixes) == ["", "Oil it."]


def test_an_explained_finding_has_the_quotes_that_its_fix_may_speak_of(page):
    shown = page(EXAMPLES / "6-hacked-training")
    (quotes,) = shown.of_class("effect")[0].of_tag("details")
    assert quotes.text.startswith("Its quotes step ") and "open" not in quotes
    assert shown.target(quotes.of_tag("a")[0])["class"] == "rollout"


def test_each_finding_of_a_rule_lists_its_own_rollouts(page):
    case = {"if": "item.sample < 2", "severity": "warning", "message": "Found."}
    evidence = "rollouts[?sample == item.sample && rollout <= sample]"
    rule = {"summary": "Made up", "for_each": "samples", "cases": [case], "evidence": evidence}
    write(".envlint.yaml", {"define": {"own/each": rule}})
    shown = page(HEALTHY)
    found = {link.text: [r["id"] for r in shown.cited_by(link)] for link in shown.of_class("see")}
    assert found == {
        "See 1 rollout": ["run1-task0-0"],
        "See 2 rollouts": ["run1-task1-0", "run1-task1-1"],
    }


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


def test_the_security_policy_allows_the_style_and_the_script_as_they_are_written(page):
    shown = page(HEALTHY)
    for tag in ("style", "script"):
        digest = b64encode(sha256(shown.of_tag(tag)[0].children[0].encode()).digest()).decode()
        assert f"{tag}-src 'sha256-{digest}';" in shown.values("content")[0]


def test_a_large_run_keeps_its_evidence_and_says_what_is_left_out(page):
    late = cache(lambda task, place: cut(8)(task, place) if task > 250 else {}, tasks=400)
    shown = page(write("run.json", late))
    rules = shown.values("data-rules")
    assert len(rules) == 240
    assert 100 < sum("rollout_quality/truncation" in each for each in rules) < 240
    assert shown.broken_links == set()
    assert "Left out: 2,960 rollouts" in shown.text
    assert "The grid has 320 of 3,200 rollouts, from 40 of 400 tasks" in shown.text


def test_waived_findings_and_expiring_waivers_are_shown(page):
    soon = date.today() + timedelta(days=3)
    waiver = f"{{rule: rollout_quality/truncation, reason: Known, owner: ann, expires: {soon}}}"
    write(".envlint.yaml", f"{{version: 1, waivers: [{waiver}]}}")
    text = page(TRUNCATED).text
    assert "waived rollout_quality/truncation" in text
    assert f"Because: Known (ann, until {soon})" in text
    assert f"expires soon, on {soon}" in text
    assert "See 116 rollouts" in text


def test_accepted_findings_are_shown_and_counted(page):
    entry = "environment: sums, rule: rollout_quality/truncation, severity: error, reason: <b>May"
    write(".envlint-accepted.yaml", f"accepted: [{{{entry}}}]")
    runs = [write(f"{n}.json", cache(cut(n))) for n in (0, 4)]
    shown = page(runs[1])
    (card,) = shown.of_tag("article")
    assert card.text.startswith("accepted rollout_quality/truncation error truncated_frac is 50%")
    assert card.text.endswith("Because: <b>May .envlint-accepted.yaml:1")
    assert len(shown.cited_by(card.link("See 80 rollouts"))) == 80
    assert "None." not in shown.text and shown.broken_links == set()
    rows = [each.of_tag("summary")[0].text for each in page(*runs).of_class("run")]
    assert ["1 accepted" in each for each in rows] == [True, False]


@pytest.mark.parametrize("how", ["waived", "accepted"])
def test_findings_of_one_rule_keep_their_own_rollouts_when_they_do_not_count(page, cli, how):
    case = {"if": "item.sample < 2", "severity": "warning", "message": "Found."}
    evidence = "rollouts[?sample == item.sample && rollout <= sample]"
    rule = {"summary": "Made up", "for_each": "samples", "cases": [case], "evidence": evidence}
    waiver = {"rule": "own/each", "reason": "Known", "owner": "ann", "expires": str(date.today())}
    write(".envlint.yaml", {"define": {"own/each": rule}, "waivers": [waiver] * (how == "waived")})
    run = write("run.json", cache())
    cli("accept", run)
    shown = page(run)
    assert [each.text.split()[0] for each in shown.of_tag("article")] == [how] * 2
    assert [each.text for each in shown.of_class("see")] == ["See 1 rollout", "See 2 rollouts"]


def test_runs_with_nothing_to_judge(page):
    dummy = page(DUMMY)
    assert "N/A latency dummy rollouts — no real timing" in dummy.text
    assert dummy.of_class("plots") == []
    assert "Not linted missing.json: no such file" in page("missing.json").text
    policy = default_policy()
    report = build_report(policy, [report_without_run(Job(policy), "sums", None)])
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
        "print({'jinja2', 'envlint.reports.html'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code, HEALTHY], capture_output=True, text=True)
    assert done.stdout.endswith("set()\n")


def own_rule(name, severity, **more):
    case = {"if": "true", "severity": severity, "message": more.pop("message", "Seen.")}
    write(f"rules/rollout_quality/{name}.yaml", {"summary": name, "cases": [case], **more})
    return write(".envlint.yaml", {"rule_dirs": ["rules"]})


def test_a_failing_page_leads_with_the_error_that_a_warning_explains(page):
    own_rule("effect", "error", evidence="rollouts")
    own_rule("cause", "warning", evidence="rollouts", explains=["rollout_quality/effect"])
    first = page(HEALTHY).of_tag("article")[0]
    assert first.text.startswith("error effect Its cause is warning rollout_quality/cause")


def test_backticks_are_code_unless_they_are_quoted(page):
    own_rule("ticks", "warning", message="Set `a<b`, and not “`c`” or ```d```.")
    (message,) = (each for each in page(HEALTHY).of_tag("p") if each.text.startswith("Set a"))
    assert [each.text for each in message.of_tag("code")] == ["a<b"]
    assert message.text.endswith("“`c`” or ```d```.")


def test_the_judges_answers_are_counted_and_stand_by_their_rollouts(page, cli):
    run = essays()
    cli("check", run, "--judge-dir", "judge")
    answer_all(says=lambda rule, sample: rule == PAID and "number 5." in sample["text"] and "yes")
    shown = page(run, "--judge-dir", "judge")
    assert re.search(r"pass \S+/task-clarity the judge a reader [^?]+\? Fine\.", shown.text)
    assert shown.link("yes for 1 rollout")["data-view"].endswith("judged-wrong-paid%3A+yes")
    assert f"judge {PAID}: yes So it reads." in shown.by_id("run1-task5-1").text


def test_quoted_code_keeps_its_lines(page):
    code = "import sys\nif True:\n    sys.exit(0)"
    own_rule("exits", "warning", evidence="rollouts[?contains(code, 'sys.exit')]")
    shown = page(write("run.json", cache(lambda *_: {"text": f"```python\n{code}\n```"})))
    assert f"<blockquote>{code}" in shown.source
