"""The formats by name. A format's module is imported only when it is asked for."""

from collections.abc import Iterable
from functools import partial
from importlib import import_module

from envlint.engine.lint import Collector
from envlint.engine.results import FailOn, Report
from envlint.policy.policy import Policy
from envlint.records import Record, plain
from envlint.safe_text import to_json

_RENDERERS = {
    "text": "envlint.reports.text:render",
    "json": "envlint.reports.formats:render_json",
    "verdicts": "envlint.reports.formats:render_verdicts",
    "sarif": "envlint.reports.sarif:render",
    "junit": "envlint.reports.junit:render",
    "github": "envlint.reports.annotations:render_github",
    "gitlab": "envlint.reports.annotations:render_gitlab",
    "markdown": "envlint.reports.markdown:render",
    "html": "envlint.reports.html:render",
    "rollouts": "envlint.reports.rollouts:render",
}
NAMES = tuple(_RENDERERS)
# Their modules also have `collect(runs, document, outcomes, baseline)`.
_NEED_THE_RUN = ("html", "rollouts")


class Context(Record):
    """What a format may need besides the report."""

    policy: Policy
    fail_on: FailOn = "fail"
    colour: bool = False
    width: int | None = None  # of the terminal; None leaves lines whole
    verbose: bool = False


def collectors(names: Iterable[str], runs: int) -> dict[str, Collector]:
    """What these formats must gather of each of so many runs, besides its report."""
    return {
        name: partial(import_module(f"envlint.reports.{name}").collect, runs)
        for name in names
        if name in _NEED_THE_RUN
    }


def render(name: str, report: Report, context: Context) -> str:
    module, function = _RENDERERS[name].split(":")
    content: str = getattr(import_module(module), function)(report, context)
    return content


def render_json(report: Report, _: Context) -> str:
    """The whole report, as `envlint schema report` describes it."""
    return to_json(report.to_dict())


def render_verdicts(report: Report, _: Context) -> str:
    """The verdict objects alone, one a line."""
    return "".join(to_json(plain(check), indent=None) for check in report.checks)
