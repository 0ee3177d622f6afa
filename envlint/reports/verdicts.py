"""The verdict objects alone, one a line."""

from envlint.engine.results import Report
from envlint.records import plain
from envlint.reports.formats import Context
from envlint.safe_text import to_json


def render(report: Report, _: Context) -> str:
    return "".join(to_json(plain(check), indent=None) for check in report.checks)
