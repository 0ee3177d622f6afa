"""The report for a pull-request comment or a step summary.

A backslash does not stop GitHub from making a mention or a link of a word. A code span does.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from envlint.engine.results import Comparison, Evidence, Finding, Report, RunReport, Verdict
from envlint.reports import overview, phrases
from envlint.reports.formats import Context
from envlint.safe_text import one_line, plural

_WORD = re.compile(r"([(\"']*)(\S+?)([)\"'.,;:]{0,3})(?!\S)")
_ACTIVE = re.compile(
    r"[\\`*\[\]<>&|~$@#^{}]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore, except inside a word
    r"|:\S|www\.|gh-\d|[!%][\w\"]",  # addresses, emoji, and references to issues
    re.IGNORECASE,
)

_MARKS = {"FAIL": "❌", "WARN": "⚠️", "PASS": "✅", "N/A": "⚪"}
_MOST_BYTES = 60_000  # A comment on GitHub holds 65,536 characters, and a step summary more.
_MOST_ROWS = 50
_MOST_ITEMS = 20
_UNFOLDED_RUNS = 3


def render(report: Report, _: Context) -> str:
    many = overview.has_many(report)
    env_id = report.runs[0].env_id if report.runs and not many else None
    blocks = [f"## {_MARKS[report.status]} envlint: {report.status}"]
    blocks[0] += f" for {code(env_id)}" if env_id else ""
    blocks += [f"**{overview.totals(report)}**"] if many else []
    blocks += _bullets(
        "Not linted", [code(error.message) for error in (*report.errors, *report.skipped)]
    )
    blocks += _overview(report) if many and report.runs else []
    blocks += _bullets("In the policy", [prose(notice) for notice in overview.notices(report)])
    if many:
        details = [_section(run) for run in overview.worst_first(report) if _has_news(run)]
    else:
        details = [block for run in report.runs for block in _run(run)]

    sizes = accumulate(len(block.encode()) + 2 for block in (*blocks, *details))
    room = sum(size <= _MOST_BYTES for size in sizes)
    shown = details[: max(room - len(blocks), 0)]
    ending = [_policy(report)]
    if room < len(blocks) + len(details):
        what = f"the details of {plural(len(details) - len(shown), 'run')}" if many else "the rest"
        ending.insert(0, f"**Left out for size:** {what}. The `json` report has everything.")
    return "\n\n".join([*blocks[:room], *(_folded(shown) if many else shown), *ending]) + "\n"


def _overview(report: Report) -> Iterator[str]:
    names = overview.check_names(report)
    runs = overview.worst_first(report)

    def row(run: RunReport) -> list[str]:
        verdicts = {check.name: _verdict(check) for check in run.checks}
        counts = {
            "locked and failed": sum(finding.fails("never") for finding in run.findings),
            "waived": len(run.waived),
            "accepted": len(run.accepted),
            "not checked": len(run.not_checked),
        }
        return [
            code(run.env_id) if run.env_id else "",
            *(verdicts.get(name, "") for name in names),
            ", ".join(f"{count} {what}" for what, count in counts.items() if count),
            code(run.path),
        ]

    yield table(["Environment", *map(prose, names), "Rules", "Run"], map(row, runs[:_MOST_ROWS]))
    if rest := runs[_MOST_ROWS:]:
        yield f"And {plural(len(rest), 'more run')}, none worse than these."
    if frequent := overview.most_frequent(report, lambda r, n: f"{code(r)} ({plural(n, 'run')})"):
        yield f"**Most frequent:** {frequent}"


def _has_news(run: RunReport) -> bool:
    """Of any other run, the overview says all there is to say."""
    is_partial = any(check.status == "N/A" for check in phrases.verdicts(run))
    return phrases.has_news(run) or is_partial


def _section(run: RunReport) -> str:
    heading = f"### {_MARKS[run.status]} {run.status}: {code(phrases.title(run))}"
    return "\n\n".join([heading, *_run(run)])


def _folded(sections: list[str]) -> list[str]:
    first, rest = sections[:_UNFOLDED_RUNS], sections[_UNFOLDED_RUNS:]
    opening = f"<details><summary>{plural(len(rest), 'more run')}</summary>"
    return [*first, opening, *rest, "</details>"] if rest else first


def _run(run: RunReport) -> Iterator[str]:
    if run.stats:
        yield f"{code(run.path)} · {prose(phrases.subtitle(run))}"
    rows = ([prose(c.name), _verdict(c), prose(c.justification)] for c in phrases.verdicts(run))
    yield table(["Check", "Verdict", "Why"], rows)
    yield from (f"**Read:** {prose(line)}" for line in phrases.reading(run))
    if probes := phrases.probe_table(run):
        yield table(list(map(prose, probes[0])), (list(map(prose, row)) for row in probes[1:]))
    if run.reward:
        success = prose(run.reward.success)
        yield f"**The reward teaches:** {prose(run.reward.teaches)} **Success:** {success}."
    if run.reward and (parts := phrases.part_table(run.reward)):
        rows = ([code(name), *rest] for name, *rest in parts[1:])
        yield table([each.capitalize() for each in parts[0]], rows)
    if run.baseline:
        yield from _comparison(run, run.baseline)
    quoted: list[Sequence[Evidence]] = []
    for finding in run.findings:
        if finding.explained_by is None:
            yield "\n\n".join(_finding(finding, run, show_evidence=finding.evidence not in quoted))
            quoted.append(finding.evidence)
    waived = [
        f"{code(phrases.label(each))}: {prose(each.message)} "
        f"**Because:** {prose(phrases.waiver_terms(each))}"
        for each in run.waived
    ]
    yield from _bullets("Waived", waived)
    accepted = [
        f"{each.severity.capitalize()} {code(phrases.label(each))}: {prose(each.message)} "
        f"({prose(phrases.accepted_terms(each))})"
        for each in run.accepted
    ]
    yield from _bullets("Accepted", accepted)
    if run.not_checked:
        yield f"**Not checked:** {prose('; '.join(phrases.unchecked(run)))}"


def _finding(finding: Finding, run: RunReport, show_evidence: bool) -> Iterator[str]:
    yield f"#### {_label(finding, run)}"
    # Only a line's start can open a list or a heading, or be a command to GitLab.
    yield f"**Found:** {prose(finding.message)}"
    for evidence in phrases.telling_evidence(finding) if show_evidence else ():
        lead = "Compare" if evidence.contrast else "At"
        about = prose(phrases.describe(evidence, finding, brackets="()"))
        quote = code(phrases.quote(evidence)) if evidence.quote else "(no text)"
        yield f"> {lead} {prose(phrases.place_in_run(evidence))} ({about}):\\\n> {quote}"
    if finding.fix:
        yield f"**Fix:** {prose(finding.fix)}"
    effects = phrases.explained_by(finding, run)
    yield from _bullets("This explains", [f"{_label(e, run)}: {prose(e.message)}" for e in effects])


def _label(finding: Finding, run: RunReport) -> str:
    tags = ", ".join(phrases.tags(finding, run))
    return f"{finding.severity.capitalize()} {code(phrases.label(finding))}" + (
        f" ({tags})" if tags else ""
    )


def _comparison(run: RunReport, baseline: Comparison) -> Iterator[str]:
    yield f"#### Since {code(baseline.path)}"
    rows = (
        [prose(each.name), each.before, each.after if each.is_same else f"**{each.after}**"]
        for each in phrases.changes(run, baseline)
    )
    yield table(["", "Before", "After"], rows)
    for label, rules in (("New", baseline.new), ("Fixed", baseline.fixed)):
        yield f"**{label}:** {', '.join(map(code, rules)) or 'none'}"
    for weakness in phrases.weaknesses(run, baseline):
        yield f"{_MARKS['WARN']} {prose(weakness)}"


def _verdict(verdict: Verdict) -> str:
    # A narrow column must not break it over lines.
    return f"{_MARKS[verdict.status]} {phrases.status_and_score(verdict)}".replace(" ", "\xa0")


def _bullets(heading: str, items: list[str]) -> list[str]:
    shown, rest = items[:_MOST_ITEMS], items[_MOST_ITEMS:]
    shown += [f"and {len(rest):,} more"] if rest else []
    return ["\n".join([f"**{heading}:**\n", *(f"- {item}" for item in shown)])] if items else []


def _policy(report: Report) -> str:
    sources = (
        code(each.name) + (f" at {code(each.commit[:12])}" if each.commit else "")
        for each in report.policy.sources
    )
    return f"Policy: {', '.join(sources)}"


def code(text: str) -> str:
    text = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text or ' '}{padding}{fence}"


def prose(text: str) -> str:
    """A sentence, with any word that could act set as code. It must not start a line."""

    def calm(word: re.Match[str]) -> str:
        return word[1] + code(word[2]) + word[3] if _ACTIVE.search(word[2]) else word[0]

    return _WORD.sub(calm, one_line(text))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    # A bar ends a cell even inside a code span.
    cells = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(
        f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *cells)
    )
