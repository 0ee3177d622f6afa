"""SARIF 2.1.0, with every field that GitHub code scanning requires."""

import os
from typing import Any
from urllib.parse import quote

from envlint.engine.results import Evidence, Report
from envlint.policy.rules import Rule, Severity
from envlint.records import plain
from envlint.reports import annotations, phrases
from envlint.reports.annotations import UNREADABLE, Annotation
from envlint.reports.formats import Context
from envlint.safe_text import one_line, plural, start_of, to_json
from envlint.version import __version__

Json = dict[str, Any]

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_MOST = 5000  # GitHub keeps no more results, and refuses a file with five times as many.
_LONGEST_DESCRIPTION = 1024
_UNREADABLE_HELP = "None of the file's rollouts was checked. Repair it, or generate it again."


def render(report: Report, context: Context) -> str:
    everything = annotations.worst_first(report)
    # Every result becomes an open alert, so what needs no repair is a notification instead.
    alerts = [each for each in everything if each.finding or each.name == UNREADABLE]
    notices = [each for each in everything if each.finding is None]
    notifications = [_notification(each) for each in notices[:_MOST]]
    for noun, rest in (("result", alerts[_MOST:]), ("notification", notices[_MOST:])):
        if rest:
            message = f"Left out {plural(len(rest), noun)}, beyond the worst {_MOST:,}."
            notifications.append({"level": "warning", "message": _message(message)})
    rules = [_rule(rule) for rule in context.policy.rules.values()]
    rules.append(_descriptor(UNREADABLE, "A run could not be linted", _UNREADABLE_HELP, "error"))
    run = {
        "tool": {"driver": {"name": "envlint", "version": __version__, "rules": rules}},
        # GitHub rejects the whole file if this is false. An unreadable run is a result instead.
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(each) for each in alerts[:_MOST]],
        "properties": {"policy": plain(report.policy)},
    }
    return to_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> Json:
    summary = one_line(rule.summary) or rule.id
    return _descriptor(rule.id, summary, one_line(rule.source.get("help", "")), rule.worst)


def _descriptor(id_: str, summary: str, help_: str, level: Severity) -> Json:
    return {
        "id": id_,
        "shortDescription": {"text": start_of(summary, _LONGEST_DESCRIPTION)},
        "fullDescription": {"text": start_of(help_ or summary, _LONGEST_DESCRIPTION)},
        "help": {"text": help_ or summary},
        "defaultConfiguration": {"level": level},
    }


def _result(annotation: Annotation) -> Json:
    finding = annotation.finding
    fix = f" Fix: {finding.fix}" if finding and finding.fix else ""
    result = {
        "ruleId": annotation.name,
        "level": annotation.severity,
        "message": _message(annotation.message + fix),
        "locations": [_location(annotation.path, annotation.line)],
        "partialFingerprints": {"primaryLocationLineHash": annotation.fingerprint},
    }
    if finding and finding.evidence:
        result["relatedLocations"] = [
            _quoted_location(annotation, each)
            | {
                "id": id_,
                "message": _message(f"{phrases.describe(each, finding)}: {phrases.quote(each)}"),
            }
            for id_, each in enumerate(finding.evidence, start=1)
        ]
    return result


def _quoted_location(annotation: Annotation, evidence: Evidence) -> Json:
    if annotation.has_rollouts:
        return _location(*annotations.locate(annotation.run, evidence))
    return _location(annotation.path, annotation.line)


def _notification(annotation: Annotation) -> Json:
    return {
        "descriptor": {"id": annotation.name},
        "level": annotation.severity,
        "message": _message(annotation.message),
        "locations": [_location(annotation.path, annotation.line)],
    }


def _location(path: str, line: int) -> Json:
    # A rollout can be a line of megabytes, so its first character stands for it.
    region = {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2}
    artifact = {"uri": quote(os.fsencode(path))}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _message(text: str) -> Json:
    """Even in plain text, SARIF reads `[a](b)` as a link and `{0}` as a placeholder."""
    return {"text": one_line(text).replace("](", "] (").replace("{", "{{").replace("}", "}}")}
