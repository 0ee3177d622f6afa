"""Each run's part of the page: its name, its findings and its addresses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from envlint.engine.results import (
    GRADER,
    WORST_FIRST,
    Accepted,
    Evidence,
    Finding,
    Report,
    RunReport,
    Verdict,
    Waived,
)
from envlint.facts.document import Stats
from envlint.policy.rules import RANK
from envlint.records import Record
from envlint.reports import overview, phrases
from envlint.reports.html import limits
from envlint.reports.html.page_data import Cited, PageData
from envlint.reports.html.reward_grid import Key

AnyFinding = Finding | Waived | Accepted


class Viewer(Record):
    """The rollouts of one file. A run with `audit --probe` has a second for its probes."""

    id: str
    path: str
    stats: Stats
    data: PageData

    def anchor(self, key: Key) -> str:
        return f"{self.id}-task{key[0]}-{key[1]}"

    def quote_anchor(self, evidence: Evidence) -> str:
        key = evidence.sample, evidence.rollout
        number = self.data.shown[key].quoted.get((evidence.source, evidence.quote))
        return self.anchor(key) + ("" if number is None else f"-message{number}")

    def cited(self, found: AnyFinding) -> Cited | None:
        return self.data.cited.get((found.rule, found.subject))

    def sortable_parts(self) -> list[str]:
        return list(self.data.weights)[: limits.SORTABLE_PARTS]

    def flags(self) -> list[str]:
        return sorted({flag for each in self.data.shown.values() for flag in each.flags()})

    def steps(self) -> Counter[int]:
        """How many rollouts the page has of each."""
        return Counter(each.step for each in self.data.shown.values() if each.step is not None)

    def around(self, onset: int) -> tuple[int, int]:
        """How many rollouts the page has from before a step, and from that step on."""
        before = sum(count for step, count in self.steps().items() if step < onset)
        return before, self.steps().total() - before

    def partners(self) -> dict[Key, Key]:
        """For each rollout, the one at the far end of the rewards: of its task, if there is one."""
        by_reward = sorted(self.data.shown, key=lambda key: self.data.shown[key].cell.reward or 0)
        tasks: dict[int, list[Key]] = {}
        for key in by_reward:
            tasks.setdefault(key[0], []).append(key)
        return {
            key: peers[-1] if 2 * peers.index(key) < len(peers) - 1 else peers[0]
            for key in by_reward
            if (peers := tasks[key[0]] if tasks[key[0]][1:] else by_reward)[1:]
        }


class Section(Record):
    id: str
    run: RunReport
    variant: str  # what tells it from other runs of the same name
    in_full: bool
    is_dummy: bool
    findings: Sequence[Finding]  # those that there is room for
    waived: Sequence[Waived]  # likewise
    accepted: Sequence[Accepted]
    rollouts: Viewer | None
    probes: Viewer | None

    def listed(self) -> list[AnyFinding]:
        return [*self.findings, *self.waived, *self.accepted]

    def viewer_of(self, found: AnyFinding) -> Viewer | None:
        return (found.rule.startswith(f"{GRADER}/") and self.probes) or self.rollouts

    def cited_in(self, viewer: Viewer) -> dict[str, AnyFinding]:
        """What its rollouts can be filtered by, under the names of the filters."""
        return {cited.name: each for each in self.listed() if (cited := viewer.cited(each))}

    def anchor(self, found: AnyFinding) -> str:
        """That of the run, for a finding that there is no room for."""
        places = (n for n, each in enumerate(self.listed(), 1) if each is found)
        return next((f"{self.id}-finding{place}" for place in places), self.id)

    def own_fix(self, finding: Finding) -> str | None:
        """That of an explained finding, unless its cause has the same."""
        viewer = self.viewer_of(finding)
        fix = viewer.data.own_fixes.get((finding.rule, finding.subject)) if viewer else None
        causes = (each for each in self.findings if each.rule == finding.explained_by)
        return None if any(each.fix == fix for each in causes) else fix


Links = Sequence[tuple[Section, Finding]]


def of_report(report: Report) -> list[Section]:
    runs = overview.worst_first(report)[: limits.LISTED_RUNS]
    room = limits.BRIEF_FINDINGS // max(len(runs) - limits.FULL_RUNS, 1)
    variants = _variants(runs)
    return [
        _section(f"run{n}", run, variants.get(run.path, ""), room if n > limits.FULL_RUNS else None)
        for n, run in enumerate(runs, 1)
    ]


def causes(report: Report, sections: Sequence[Section]) -> Iterator[tuple[overview.Cause, Links]]:
    """Those that fail a run come first. Each has links to its runs, if the page lists them."""
    for cause in sorted(overview.causes(report), key=lambda each: -RANK[each.severity]):
        found = {id(run): finding for run, finding in cause.places}
        yield cause, [(each, found[id(each.run)]) for each in sections if id(each.run) in found]


def verdicts(run: RunReport) -> list[Verdict]:
    return sorted(phrases.verdicts(run), key=lambda each: WORST_FIRST.index(each.status))


def _section(name: str, run: RunReport, variant: str, room: int | None) -> Section:
    own = _viewer(name, run)
    is_probes = own is not None and own.data.run["probes"]
    is_dummy = own is not None and own.data.run["dummy"] and not is_probes
    return Section(
        id=name,
        run=run,
        variant=variant,
        in_full=room is None,
        is_dummy=is_dummy,
        findings=run.findings[:room],
        waived=run.waived[:room],
        accepted=run.accepted[:room],
        rollouts=None if is_probes or is_dummy else own,
        probes=own if is_probes else _viewer(f"{name}-probes", run.collected.get(GRADER)),
    )


def _viewer(name: str, run: RunReport | None) -> Viewer | None:
    if run is None or run.stats is None or "html" not in run.collected:
        return None
    return Viewer(name, run.path, run.stats, run.collected["html"])


def _variants(runs: Sequence[RunReport]) -> dict[str, str]:
    """By path: of runs that share a name, the part of each one's path that tells it apart."""
    namesakes: dict[str, list[str]] = {}
    for run in runs:
        namesakes.setdefault(phrases.title(run), []).append(run.path)
    variants: dict[str, str] = {}
    for paths in (each for each in namesakes.values() if len(each) > 1):
        parts = [path.split("/") for path in paths]
        shared = list(takewhile(lambda names: len(set(names)) == 1, zip(*parts, strict=False)))
        tails = [each[len(shared) :] for each in parts]
        shortenings = (
            ["/".join(tail[:n]) for tail in tails] for n in range(1, max(map(len, parts)))
        )
        names = next((each for each in shortenings if len(set(each)) == len(each)), paths)
        variants.update(zip(paths, names, strict=True))
    return variants
