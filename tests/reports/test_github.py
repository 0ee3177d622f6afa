from collections import Counter
from urllib.parse import unquote

from tests.reports.ci_cases import one_of_everything, remarks_on_everything, render_many
from tests.support import HEALTHY, cache, cut, write


def commands(output):
    """Each workflow command's name, properties and message, read as the runner reads them."""
    for line in output.splitlines():
        if line.startswith("::"):
            head, _, message = line[2:].partition("::")
            name, _, properties = head.partition(" ")
            pairs = (each.split("=", 1) for each in properties.split(","))
            yield name, {key: unquote(value) for key, value in pairs}, unquote(message)


def test_a_finding_marks_its_evidence_and_survives_escaping(cli):
    path = write("a,b::c%0A/rollouts.json", cache(cut(4, text="100%0A sure")))
    finding = cli("check", path, "--format", "json").run["findings"][0]
    name, properties, message = next(commands(cli("check", path, "--format", "github").out))
    line = str(finding["evidence"][0]["line"])
    assert (name, properties) == (
        "error",
        {"file": str(path), "line": line, "title": finding["rule"]},
    )
    first, quoted, *_, last = message.split("\n")
    assert (first, last) == (finding["message"], f"Fix: {finding['fix']}")
    assert quoted.endswith("100%0A sure")


def test_nothing_is_passed_over(cli):
    one_of_everything()
    out = cli("check", "--format", "github").out
    shown = {(name, each["title"], each["file"]) for name, each, _ in commands(out)}
    assert shown >= remarks_on_everything("error", "warning", "notice")


def test_a_healthy_run_has_no_error_or_warning(cli):
    out = cli("check", HEALTHY, "--format", "github").out
    assert [(name, each["title"]) for name, each, _ in commands(out)] == [("notice", "not-checked")]
    assert out.endswith("\n1 run: 1 PASS\n")


def test_ten_of_a_kind_are_shown_and_the_rest_are_counted():
    out = render_many("github", 13)
    assert Counter(name for name, _, _ in commands(out)) == {"error": 10, "warning": 10}
    assert "Left out, as GitHub shows 10 of each kind: 3 errors, 3 warnings.\n" in out


def test_a_long_message_is_cut_to_the_limit(cli):
    case = {"if": "len(rollouts) > 0", "severity": "error", "message": "long " * 1000}
    write(".envlint.yaml", {"define": {"own/long": {"summary": "Long", "cases": [case]}}})
    _, _, message = next(commands(cli("check", HEALTHY, "--format", "github").out))
    assert 4000 < len(message) <= 4096
