"""JUnit XML as GitLab reads it: a suite for each file, and a test for each rule."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from envlint.engine.results import FailOn, Report
from envlint.records import Record
from envlint.reports import annotations
from envlint.reports.annotations import UNREADABLE, Annotation
from envlint.reports.formats import Context
from envlint.safe_text import one_line, plural

# GitLab refuses 30 MB. The margin is for the suites' own tags.
_MOST_BYTES = 15_000_000
# The element inside a test, worst first. A finding that does not fail the run is only output.
_OUTCOMES = ("error", "failure", "system-out", "skipped", None)


class Case(Record):
    path: str
    name: str
    outcome: str | None = None
    lines: Sequence[str] = ()


def render(report: Report, context: Context) -> str:
    cases = _within_limit(list(_cases(report, context.fail_on)))
    by_file: dict[str, list[Case]] = {}
    for case in cases:
        by_file.setdefault(case.path, []).append(case)
    root = Element("testsuites", _attributes("envlint", cases))
    for path, own in by_file.items():
        SubElement(root, "testsuite", _attributes(path, own)).extend(map(_element, own))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _cases(report: Report, fail_on: FailOn) -> Iterator[Case]:
    yield from (_case(annotations.of_error(error), fail_on) for error in report.errors)
    for run in report.runs:
        path = annotations.in_repository(run.path)
        yield from (_case(each, fail_on) for each in annotations.of_run(run))
        yield from (Case(path, rule) for rule in run.passed)
    yield from (_case(each, fail_on) for each in annotations.of_policy(report))


def _case(annotation: Annotation, fail_on: FailOn) -> Case:
    first, *rest = annotations.in_full(annotation)
    if finding := annotation.finding:
        outcome = "failure" if finding.fails(fail_on) else "system-out"
        first = f"{finding.severity}: {first}"
    else:
        outcome = "error" if annotation.name == UNREADABLE else "skipped"
    name = f"{annotation.name} {annotation.subject}".strip()
    return Case(annotation.path, name, outcome, [first, *rest])


def _within_limit(cases: list[Case]) -> list[Case]:
    ranked = sorted(cases, key=lambda case: _OUTCOMES.index(case.outcome))
    sizes = accumulate(len(tostring(_element(case), encoding="utf-8")) for case in ranked)
    room = sum(size <= _MOST_BYTES for size in sizes)
    if room == len(cases):
        return cases
    message = f"Left out {plural(len(cases) - room, 'test')}, the least grave, to keep this small."
    return [*ranked[:room], Case("envlint", "left-out", "skipped", [message])]


def _element(case: Case) -> Element:
    path = one_line(case.path)
    # GitLab drops a test whose name it has seen, so the name holds the path too.
    test = Element("testcase", classname=path, name=f"{case.name} in {path}", file=path, time="0")
    if case.outcome:
        heading = {} if case.outcome == "system-out" else {"message": case.lines[0]}
        SubElement(test, case.outcome, heading).text = "\n".join(case.lines)
    return test


def _attributes(name: str, cases: Sequence[Case]) -> dict[str, str]:
    outcomes = Counter(case.outcome for case in cases)
    return {
        "name": one_line(name),
        "tests": str(len(cases)),
        "failures": str(outcomes["failure"]),
        "errors": str(outcomes["error"]),
        "skipped": str(outcomes["skipped"]),
    }
