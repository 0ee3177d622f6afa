"""One page that works offline: verdicts, findings, plots and the rollouts behind them."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from envlint.engine.results import Report
from envlint.formatting import plural, seconds
from envlint.reports import overview, phrases
from envlint.reports.formats import Context
from envlint.reports.html import plots, safety
from envlint.reports.html.page_data import MOST_RUNS, collect
from envlint.version import __version__

__all__ = ["collect", "render"]

_HERE = Path(__file__).parent
_MOST_ROWS = 1000  # of the overview
_MOST_ITEMS = 100  # of any other list that grows with the input


def render(report: Report, _: Context) -> str:
    style, script = _read("page.css") + _read("plots.css"), _read("viewer.js")
    runs = overview.worst_first(report)
    template = _environment().get_template("page.html")
    page = template.render(
        report=report,
        many=len(runs) + len(report.errors) > 1,
        rows=runs[:_MOST_ROWS],
        in_full=runs[:MOST_RUNS],
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        security=Markup(
            f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
            "img-src data:; base-uri 'none'; form-action 'none'"
        ),
    )
    return safety.inert(page)


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        finalize=safety.bounded,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        overview=overview, phrases=phrases, plots=plots, plural=plural, most_items=_MOST_ITEMS
    )
    environment.filters.update(seconds=seconds, number=plots.number)
    return environment


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    """The security policy allows this very text, and no other script or style."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
