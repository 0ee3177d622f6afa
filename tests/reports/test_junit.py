from xml.etree import ElementTree

import pytest

from envlint.reports import junit
from tests.reports.ci_cases import one_of_everything, render_many
from tests.support import BROKEN_TOOL, DUMMY, HEALTHY, write


@pytest.fixture
def xml(cli):
    return lambda *flags: ElementTree.fromstring(cli("check", "--format", "junit", *flags).out)


def outcomes(root):
    return {test.get("name"): [child.tag for child in test] for test in root.iter("testcase")}


def test_each_state_has_its_element(xml):
    one_of_everything()
    expected = {
        "unreadable in torn/rollouts.json": ["error"],
        "rollout_quality/truncation in cut/rollouts.json": ["failure"],
        "latency/slow-mean in cut/rollouts.json": [],
        "not-checked in cut/rollouts.json": ["skipped"],
        "not-applicable latency in dummy/rollouts.json": ["skipped"],
        "waived rollout_quality/truncation in waived/rollouts.json": ["skipped"],
        "waiver latency/slow-mean at line 4 in .envlint.yaml": ["skipped"],
        "waiver latency/heavy-tail at line 5 in .envlint.yaml": ["skipped"],
    }
    assert outcomes(xml()).items() >= expected.items()


def test_it_is_what_gitlab_reads(xml):
    one_of_everything()
    root = xml()
    tests = root.findall("testsuite/testcase")
    assert root.tag == "testsuites"
    assert len(outcomes(root)) == len(tests)
    assert all(test.keys() == ["classname", "name", "file", "time"] for test in tests)
    assert all(child.text for test in tests for child in test)
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for suite in (root, *root):
        assert {key: int(suite.get(key)) for key in tags} == {
            key: len(list(suite.iter(tag))) for key, tag in tags.items()
        }


@pytest.mark.parametrize(("fail_on", "tag"), [("fail", "system-out"), ("warn", "failure")])
def test_a_warning_is_a_failure_only_if_it_fails_the_run(xml, fail_on, tag):
    body = xml(BROKEN_TOOL, "--fail-on", fail_on).find(f".//{tag}").text
    assert body.startswith("warning: ")
    assert "calculator backend unavailable\nFix: " in body


def test_a_locked_rule_that_was_not_checked_fails_whatever_the_flag(xml):
    write(".envlint.yaml", "rules: {rollout_quality/truncation: {locked: true}}")
    (failure,) = xml(DUMMY, "--fail-on", "never").iter("failure")
    assert "locked at .envlint.yaml:1" in failure.text


def test_a_healthy_run_has_tests_and_no_failures(xml):
    root = xml(HEALTHY)
    assert int(root.get("tests")) > 10
    assert (root.get("failures"), root.get("errors")) == ("0", "0")


def test_a_huge_report_gives_up_its_passes_first(monkeypatch):
    monkeypatch.setattr(junit, "_MOST_BYTES", 50_000)
    text = render_many("junit", 20)
    root = ElementTree.fromstring(text)
    assert len(text.encode()) < 2 * 50_000
    assert root.get("failures") == "20"
    assert root.find("testsuite[@name='envlint']/testcase/skipped").text.startswith("Left out ")
