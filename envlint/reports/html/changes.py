"""The table of a run against its baseline: each figure's change, and whether that is better."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from envlint.engine.results import WORST_FIRST, Comparison, RunReport, Verdict
from envlint.reports import phrases

# The others are neither better nor worse: a higher reward may be a hack, and a lower one its fix.
_LOWER_IS_BETTER = ("mean latency", "p90 latency", "errors", "truncated_frac")


class Row(NamedTuple):
    name: str
    before: str
    after: str
    change: str = ""
    sense: Literal["better", "worse", "higher", "lower"] | None = None


def rows(run: RunReport, baseline: Comparison) -> Iterator[Row]:
    old, new = ({each.name: each for each in side.checks} for side in (baseline, run))
    for place, (name, before, after) in enumerate(phrases.changes(run, baseline)):
        row = Row(name, before, after)
        if before == after:
            yield row._replace(change="same")
        elif place < len(run.checks):
            yield _of_verdict(row, old.get(name), new[name])
        else:
            yield _of_figure(row, run, baseline)


def _of_verdict(row: Row, old: Verdict | None, new: Verdict) -> Row:
    if old is None or old.score is None or new.score is None:
        return row
    before, after = ((WORST_FIRST.index(each.status), each.score) for each in (old, new))
    change = f"by {abs(new.score - old.score)}" if new.score != old.score else ""
    return row._replace(change=change, sense="better" if after > before else "worse")


def _of_figure(row: Row, run: RunReport, baseline: Comparison) -> Row:
    read, show = phrases.FIGURES[row.name]
    before, after = read(baseline.stats), read(run.stats) if run.stats else None
    if before is None or after is None:
        return row
    size = show(abs(after - before)).replace("%", " points")
    row = row._replace(change=f"by {size}")
    if row.name not in _LOWER_IS_BETTER:
        return row._replace(sense="lower" if after < before else "higher")
    return row._replace(sense="better" if after < before else "worse")
