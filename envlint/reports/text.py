"""The report for a terminal: verdicts, then each finding with its evidence and its fix."""

import textwrap
from collections.abc import Iterator, Sequence

import click

from envlint.engine.results import GRADER, Comparison, Evidence, Finding, Report, Reward, RunReport
from envlint.readers.layout import path_of
from envlint.readers.transcript import place_in_words
from envlint.reports import overview, phrases
from envlint.reports.formats import Context
from envlint.safe_text import one_line, plural

_COLOURS = {
    **{"FAIL": "red", "WARN": "yellow", "PASS": "green", "N/A": "cyan"},
    **{"error": "red", "warning": "yellow", "note": "cyan", "waived": "cyan", "accepted": "cyan"},
}
_NARROWEST_TEXT = 30


def render(report: Report, context: Context) -> str:
    many = overview.has_many(report)
    # Among many, the overview says all there is to say of a run with nothing to report.
    shown = [r for r in report.runs if not many or phrases.has_news(r) or r.notes]
    blocks = [block for run in shown for block in _run(run, context.width, context.verbose)]
    if many:
        blocks += _overview(report, context.width)
    elif report.errors:
        blocks.append([overview.totals(report)])
    blocks.append([_wrap("", notice, context.width) for notice in overview.notices(report)])
    text = "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
    return text if context.colour else click.unstyle(text)


def _run(run: RunReport, width: int | None, verbose: bool) -> Iterator[list[str]]:
    is_faulty = any(each.severity != "note" for each in run.findings)
    heading = " · ".join(filter(None, (run.env_id, phrases.subtitle(run))))
    if _place_of_grader(run):
        lines = [f"{_bold(phrases.title(run))}  {_dim(phrases.subtitle(run))}"]
    elif run.stats:
        lines = [f"{_bold(one_line(run.path))}  {_dim(heading)}"]
    else:
        lines = [_bold(phrases.title(run))]
    longest = max(len(check.name) for check in phrases.verdicts(run))
    for check in phrases.verdicts(run):
        score = "" if check.score is None else f"{check.score}/10"
        lead = f"  {_level(check.status, 4)}  {check.name:<{longest}}  {score:>5}  "
        lines.append(_wrap(lead, check.justification, width))
    yield lines
    yield [_dim(_wrap("  read: ", line, width)) for line in phrases.reading(run)]
    yield _headed_table(overview.curve_rows(run.curves), indent="  ")
    yield _headed_table(phrases.probe_table(run), indent="  ")
    if run.reward:
        yield list(_reward(run.reward, width, verbose or is_faulty))
    if run.baseline:
        yield list(_comparison(run, run.baseline, width))
    quoted: list[Evidence] = []
    for finding in run.findings:
        if finding.explained_by is None:
            yield list(_finding(finding, run, width, verbose, quoted))
    for waived in run.waived:
        yield [
            f"  {_level('waived')} {_bold(phrases.label(waived))}",
            _wrap("    ", waived.message, width),
            _wrap(f"    {_bold('because:')} ", phrases.waiver_terms(waived), width),
        ]
    for each in run.accepted:
        heading = f"  {_level('accepted')} {each.severity} {_bold(phrases.label(each))}"
        yield [
            f"{heading}  {_dim(one_line(each.source))}",
            _wrap("    ", each.message, width),
            *([_wrap(f"    {_bold('because:')} ", each.reason, width)] if each.reason else []),
        ]
    # Why a judge that was called gave no answer is worth acting on.
    gaps = phrases.unchecked(run) if verbose or run.judge_usage else phrases.unchecked_in_brief(run)
    yield [_dim(_wrap("  not checked: ", line, width)) for line in gaps]
    if _place_of_grader(run) and is_faulty:
        yield [_dim(f"  grader: {run.defined_at}"), _dim(f"  probes: {one_line(run.path)}")]


def _place_of_grader(run: RunReport) -> str | None:
    """Where the grader is defined, if the run's own path is only that of a cache of probes."""
    return run.defined_at if phrases.is_probes(run) else None


def _reward(reward: Reward, width: int | None, with_success: bool) -> Iterator[str]:
    yield _wrap(f"  {_bold('teaches:')} ", reward.teaches, width)
    yield from _headed_table(phrases.part_table(reward), indent="    ")
    if with_success:
        yield _dim(_wrap("  success: ", reward.success, width))


def _finding(
    finding: Finding, run: RunReport, width: int | None, verbose: bool, quoted: list[Evidence]
) -> Iterator[str]:
    tags = "".join(f" [{each}]" for each in phrases.tags(finding, run))
    yield f"  {_level(finding.severity)} {_bold(phrases.label(finding))}{tags}"
    yield _wrap("    ", finding.message, width)
    if verbose or finding.judge or finding.severity != "note":
        yield from _evidence_and_fix(finding, run, width, quoted)
    for effect in phrases.explained_by(finding, run):
        yield f"    ↳ explains {_level(effect.severity)} {phrases.label(effect)}"
        yield _dim(_wrap("      ", effect.message, width))


def _evidence_and_fix(
    finding: Finding, run: RunReport, width: int | None, quoted: list[Evidence]
) -> Iterator[str]:
    """`quoted` has what earlier findings have shown, and gains what this one does."""
    telling = phrases.telling_evidence(finding)
    is_repeat = all(each in quoted for each in telling)  # Half of a pair is no use alone.
    quoted += telling
    for evidence in telling:
        lead = "    compare " if evidence.contrast else "    at "
        file = path_of(run.path, evidence.file or "")
        place = one_line(place_in_words(evidence.line, evidence.part, file))
        about = phrases.describe(evidence, finding)
        is_made_up = run.defined_at and finding.check == GRADER
        heading = f"{lead}{about}" if is_made_up else f"{lead}{place} ({about})"
        yield _dim(f"{heading}, quoted above" if is_repeat else heading)
        if is_repeat:
            continue
        if evidence.quote == one_line(evidence.quote):
            yield _wrap("    │ ", evidence.quote or "(no text)", width, hanging="    │ ")
        else:
            yield from (f"    │ {line}" for line in evidence.quote.split("\n"))
    if finding.fix:
        yield _wrap(f"    {_bold('fix:')} ", finding.fix, width)
    if finding.snippet:
        yield f"    {_bold('test:')}"
        yield from (f"      {line}" for line in finding.snippet.split("\n"))


def _comparison(run: RunReport, baseline: Comparison, width: int | None) -> Iterator[str]:
    yield f"  {_bold('since')} {one_line(baseline.path)}"
    rows = [(c.name, c.before, f"→ {c.after}") for c in phrases.changes(run, baseline)]
    yield from _table(rows, indent="    ")
    for label, rules in (("new", baseline.new), ("fixed", baseline.fixed)):
        yield _wrap(f"    {label}: ", ", ".join(rules) or "none", width)
    for weakness in phrases.weaknesses(run, baseline):
        yield _wrap("    ", weakness, width)


def _overview(report: Report, width: int | None) -> Iterator[list[str]]:
    names = overview.check_names(report)
    has_accepted = any(run.accepted for run in report.runs)
    counts = ["accepted", "not checked"] if has_accepted else ["not checked"]
    rows = [[_bold(heading) for heading in (*names, *counts, "environment", "run")]]
    for run in overview.worst_first(report):
        verdicts = {
            c.name: _level(c.status) + phrases.status_and_score(c).removeprefix(c.status)
            for c in run.checks
        }
        cells = verdicts | {
            "accepted": plural(len(run.accepted), "finding") if run.accepted else "",
            "not checked": plural(len(run.not_checked), "rule") if run.not_checked else "",
        }
        rows.append(
            [
                *(cells.get(name, "") for name in (*names, *counts)),
                run.env_id or "",
                _place_of_grader(run) or one_line(run.path),
            ]
        )
    yield list(_table(rows)) if report.runs else []
    frequent = overview.most_frequent(report, "{} ({})".format)
    totals = _bold(overview.totals(report))
    yield [_wrap("Most frequent: ", frequent, width), totals] if frequent else [totals]


def _headed_table(rows: Sequence[Sequence[str]], indent: str) -> list[str]:
    return list(_table([list(map(_dim, rows[0])), *rows[1:]], indent)) if rows else []


def _table(rows: Sequence[Sequence[str]], indent: str = "") -> Iterator[str]:
    widths = [max(map(_length, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (w - _length(cell)) for cell, w in zip(row, widths, strict=True))
        yield (indent + "  ".join(cells)).rstrip()


def _wrap(lead: str, text: str, width: int | None, hanging: str | None = None) -> str:
    if width is None:
        return lead + text
    room = max(width - _length(lead), _NARROWEST_TEXT)
    lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
    # Wrapping can move `::` to the start of a line, where a CI runner reads commands.
    return lead + f"\n{hanging or ' ' * _length(lead)}".join(map(one_line, lines))


def _length(text: str) -> int:
    return len(click.unstyle(text))


def _level(word: str, width: int = 0) -> str:
    return click.style(word.ljust(width), fg=_COLOURS[word], bold=True)


def _bold(text: str) -> str:
    return click.style(text, bold=True)


def _dim(text: str) -> str:
    return click.style(text, dim=True)
