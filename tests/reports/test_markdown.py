import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from envlint.reports.markdown import code, prose, table
from envlint.safe_text import one_line
from tests.reports.ci_cases import one_of_everything, render_many
from tests.support import DUMMY, EXAMPLES, HEALTHY, HIDDEN_FORMAT, TRUNCATED, cache, cut, write

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>!&|~$@#:;.\"' \na1", "&amp;", "www.", "http://", "](x)", "<b>", "``", "__"]


@pytest.fixture
def markdown(cli):
    return lambda *arguments: cli("check", "--format", "markdown", *arguments).out


def shown(inline):
    return "".join(child.content for child in inline.children).replace("\xa0", " ")


def tables(text):
    found, in_table = [], False
    for token in PARSER.parse(text):
        if token.type in ("table_open", "table_close"):
            in_table = token.type == "table_open"
            found += [[]] * in_table
        elif token.type == "tr_open":
            found[-1].append([])
        elif token.type == "inline" and in_table:
            found[-1][-1].append(shown(token))
    return found


def test_a_healthy_run_is_little_more_than_its_verdicts(markdown):
    text = markdown(HEALTHY)
    assert text.startswith("## ✅ envlint: PASS for `sums`\n")
    ((_, *rows),) = tables(text)
    assert [row[:2] for row in rows] == [
        ["latency", "✅ PASS 10/10"],
        ["rollout_quality", "✅ PASS 10/10"],
    ]
    assert len(text.splitlines()) < 15


def test_a_finding_has_its_quote_its_fix_and_what_it_explains(cli, markdown):
    cause, *effects = cli("check", HIDDEN_FORMAT, "--format", "json").run["findings"]
    text = markdown(HIDDEN_FORMAT)
    assert text.count("\n#### ") == 1
    assert f"> `{cause['evidence'][0]['quote']}`\n" in text
    assert f"**Fix:** {cause['fix']}\n" in text
    assert effects
    assert all(f"- {each['severity'].title()} `{each['rule']}`: " in text for each in effects)


def test_many_runs_open_with_an_overview_worst_first(markdown):
    text = markdown(EXAMPLES)
    headings, *rows = tables(text)[0]
    assert headings == ["Environment", "latency", "rollout_quality", "training", "Rules", "Run"]
    assert [row[2].split()[1] for row in rows] == ["FAIL"] * 3 + ["WARN", "WARN", "PASS"]
    assert "**6 runs: 3 FAIL, 2 WARN, 1 PASS**" in text
    assert "**Most frequent:** `" in text
    assert "`rollout_quality/truncation` (1 run)" in text
    assert text.count("\n### ") == 5


def test_nothing_is_passed_over(markdown):
    one_of_everything()
    text = markdown()
    for words in (
        "**Not linted:**\n\n- `torn/rollouts.json",
        "dummy rollouts — no real timing",
        "**Not checked:** time in set-up",
        "**Because:** Long proofs (`@maths`, until 2999-01-01)",
        "expired on 2001-01-01",
        "is unused in the runs checked",
    ):
        assert words in text


def test_the_overview_says_why_a_run_with_no_verdict_failed(markdown):
    write(".envlint.yaml", "rules: {rollout_quality/truncation: {locked: true}}")
    worst = tables(markdown(HEALTHY, DUMMY))[0][1]
    assert worst[1:4] == ["⚪ N/A", "❌ FAIL 0/10", "1 locked and failed, 1 not checked"]


def test_a_baseline_shows_before_and_after_and_what_is_new(markdown):
    text = markdown(TRUNCATED, "--baseline", HEALTHY)
    assert ["truncated_frac", "0.0%", "72.5%"] in tables(text)[2]
    assert "**New:** `rollout_quality/truncation`" in text
    assert "#### Error `rollout_quality/truncation` (new)" in text


def test_a_baseline_shows_what_is_fixed_and_when_it_is_weak(markdown):
    before = write("before.json", cache(cut(4), model="small"))
    text = markdown(write("after.json", cache(model="large")), "--baseline", before)
    assert "**Fixed:** `rollout_quality/truncation`" in text
    assert "The model differs (small, now large)" in text


def test_a_huge_report_fits_a_comment_and_says_what_it_left_out():
    text = render_many("markdown", 500)
    assert len(text.encode()) < 65_536
    assert "And 450 more runs" in text
    assert f"the details of {500 - text.count('### ❌')} runs" in text
    assert text.count("<details>") == text.count("</details>") == 1


@pytest.mark.parametrize("escape", [code, prose])
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_comes_out_as_it_went_in_and_does_nothing(escape, text):
    for source in (f"**Found:** {escape(text)}", table(["h"], [[f"**Found:** {escape(text)}"]])):
        *_, inline = (token for token in PARSER.parse(source) if token.type == "inline")
        kinds = [child.type for child in inline.children]
        assert set(kinds[kinds.index("strong_close") + 1 :]) <= {"text", "code_inline"}
        # Setting a word that starts with `::` apart gives it a space.
        assert shown(inline).replace(" ", "") == f"Found:{one_line(text)}".replace(" ", "")


@pytest.mark.parametrize(
    "word", ["@team", "#12", "GH-12", "!12", ":tada:", "$x$", "https://a.invalid", "www.a.invalid"]
)
def test_what_only_a_forge_would_act_on_is_set_as_code(word):
    (inline,) = PARSER.parseInline(prose(f"See ({word})."))
    assert [child.type for child in inline.children] == ["text", "code_inline", "text"]
