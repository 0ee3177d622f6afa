"""Whatever a run holds stays plain text. The HTML report has a test of its own, in a browser."""

import json
import re
import unicodedata
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from envlint.reports.formats import NAMES
from tests.support import HOSTILE, cache, cut, write

FORMATS = [name for name in NAMES if name != "html"]
FOLDER = "::error::a\n##[b] \x1b[31m|`<i>*c*]]>"
ECHO = {
    "summary": "Puts a reply in its message",
    "let": {"said": "rollouts[0].text"},
    "cases": [{"if": "len(rollouts) > 0", "severity": "error", "message": "{said}"}],
    "fix": "{said}",
}


@pytest.fixture(params=["one run", "many runs"])
def output(cli, request):
    """The report on a run that is hostile in its replies, errors, answers, names and path."""
    run = cache(
        lambda task, place: {"error": HOSTILE} if place == 7 else cut(4, text=HOSTILE)(task, place),
        env_id=HOSTILE,
        model=HOSTILE,
    )
    for sample in run["samples"]:
        sample["answer"] = HOSTILE
    write(".envlint.yaml", {"define": {"own/echo": ECHO}})
    write(f"{FOLDER}/rollouts.json", run)
    flags = ["--baseline", write(f"{FOLDER}/old.json", run | {"model": f"old {HOSTILE}"})]
    if request.param == "many runs":
        write(f"{FOLDER}/results.jsonl", "torn")
    return lambda name: cli("check", "--format", name, *flags)


@pytest.mark.parametrize("name", FORMATS)
def test_no_terminal_or_runner_finds_a_command(output, name):
    result = output(name)
    assert result.code in (1, 2)
    assert name in ("verdicts", "rollouts") or "boom" in result.out
    text = result.out + result.err
    assert {c for c in text if unicodedata.category(c) in ("Cc", "Cf", "Cs")} == {"\n"}
    assert "##[" not in text
    ours = re.compile(r"::(error|warning|notice) file=[^:,]+,line=\d+,title=[\w/-]+::")
    for line in text.splitlines():
        assert not line.lstrip().startswith("::") or (name == "github" and ours.match(line))


@pytest.mark.parametrize("name", FORMATS)
def test_the_same_input_gives_the_same_bytes(output, name):
    assert output(name) == output(name)


def test_xml_gains_no_element(output):
    text = output("junit").out
    root = ElementTree.fromstring(text)
    ours = {"testsuites", "testsuite", "testcase", "failure", "error", "skipped", "system-out"}
    assert {element.tag for element in root.iter()} <= ours
    assert "]]>" not in text
    assert any("]]> </script><img" in failure.text for failure in root.iter("failure"))


def test_sarif_gains_no_link(output):
    results = json.dumps(output("sarif").json["runs"][0]["results"])
    assert "[link] (http" in results
    assert "](" not in results


def test_markdown_gains_no_markup(output):
    blocks = MarkdownIt("commonmark").enable("table").parse(output("markdown").out)
    assert not {token.type for token in blocks} & {"html_block", "fence", "code_block"}
    spans = [child for token in blocks for child in token.children or ()]
    ours = {"text", "code_inline", "strong_open", "strong_close", "hardbreak"}
    assert {span.type for span in spans} <= ours
    as_code = " ".join(span.content for span in spans if span.type == "code_inline")
    as_text = " ".join(span.content for span in spans if span.type == "text")
    for active in ("<img", "http:", "bold", "`code`", "@team", "|"):
        assert active in as_code
        assert active not in as_text
