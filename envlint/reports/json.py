"""The whole report, as `envlint schema report` describes it."""

from envlint.engine.results import Report
from envlint.reports.formats import Context
from envlint.safe_text import to_json


def render(report: Report, _: Context) -> str:
    return to_json(report.to_dict())
