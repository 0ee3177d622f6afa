"""The formats by name. A format's module is imported only when it is asked for."""

from importlib import import_module
from typing import NamedTuple

from envlint.engine.results import FailOn, Report
from envlint.policy.policy import Policy

NAMES = ("text", "json", "verdicts", "sarif", "junit", "github", "gitlab", "markdown", "html")


class Context(NamedTuple):
    """What a format may need besides the report."""

    policy: Policy
    fail_on: FailOn = "fail"
    colour: bool = False
    width: int | None = None  # of the terminal; None leaves lines whole


def render(name: str, report: Report, context: Context) -> str:
    content: str = import_module(f"envlint.reports.{name}").render(report, context)
    return content
