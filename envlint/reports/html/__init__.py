"""One page that works offline: verdicts, findings, plots and the rollouts behind them."""

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from envlint.engine.results import Report
from envlint.redaction import redact
from envlint.reports import overview, phrases
from envlint.reports.formats import Context
from envlint.reports.html import curves, plots, reward_grid, sections
from envlint.reports.html.page_data import collect
from envlint.safe_text import end_of, escape_unprintable, number, plural, seconds, start_of
from envlint.version import __version__

__all__ = ["collect", "render"]

_HERE = Path(__file__).parent
_STYLES = ("page", "findings", "overview", "plots", "probes", "rollouts")
_SCRIPTS = ("address", "search", "filters", "pair", "navigation", "place")
_MOST_ITEMS = 100  # of a list that grows with the input

_LONGEST = 2000
_CODE = re.compile(r"“[^”]*”|(?<!`)`([^`“]+)`(?!`)")
_COMMAND = re.compile(r"#(?=#(?:vso)?\[)|^[^\S\n]*:(?=:)", re.MULTILINE)


def render(report: Report, _: Context) -> str:
    style = _joined(f"styles/{name}.css" for name in _STYLES)
    script = '"use strict";\n' + _joined(f"scripts/{name}.js" for name in _SCRIPTS)
    template = _environment().get_template("page.html")
    page = template.render(
        report=report,
        many=overview.has_many(report),
        runs=sections.of_report(report),
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        security=Markup(
            f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
            "img-src data:; base-uri 'none'; form-action 'none'"
        ),
    )
    return _inert(page)


@cache  # Compiling the templates takes longer than filling them, and `watch` renders often.
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        finalize=_bounded,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        curves=curves,
        overview=overview,
        phrases=phrases,
        plots=plots,
        reward_grid=reward_grid,
        sections=sections,
        plural=plural,
        most_items=_MOST_ITEMS,
    )
    environment.filters.update(
        amount=overview.amount,
        end_of=end_of,
        number=number,
        prose=_prose,
        seconds=seconds,
        start_of=start_of,
    )
    return environment


def _joined(names: Iterable[str]) -> str:
    return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    """The security policy allows this very text, and no other script or style."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _bounded(value: object) -> object:
    """Every value that a template prints. Markup is ours, or was bounded and escaped before."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return start_of(redact(value), _LONGEST)
    return value


def _prose(text: str) -> Markup:
    """A sentence of a rule, with its code set as code. What it quotes stays as it was written."""
    safe = str(escape(_bounded(text)))
    return Markup(
        _CODE.sub(lambda found: f"<code>{found[1]}</code>" if found[1] else found[0], safe)
    )


def _inert(page: str) -> str:
    """The page with control characters spelt out, and nothing that a CI log would obey."""
    page = escape_unprintable(page.replace("\r\n", "\n"))
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", page)
