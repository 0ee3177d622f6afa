"""What is known of a training run: a tally of each step, and a bounded sample of its rollouts.

`check` brings a history up to date once and `watch` again and again. What a history holds depends
only on the files as they now are, so the two give the same report.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from envlint.engine.sharing import Spread, in_this_process
from envlint.errors import EnvlintError
from envlint.facts.document import Measured
from envlint.facts.limits import KEPT_ROLLOUTS, KEPT_TEXT_CHARS, KEPT_TOGETHER
from envlint.facts.settings import Measure
from envlint.facts.training.documents import training_documents
from envlint.facts.training.tallies import Tally, tally_step
from envlint.record import Record
from envlint.runs.joined import merge_headers
from envlint.runs.layout import in_order
from envlint.runs.records import Transcript
from envlint.runs.steps import Index, Opener, Span, StepKey, Whereabouts, index_of, read_steps

_GOLDEN = (5**0.5 - 1) / 2  # Its multiples fall evenly between 0 and 1.


class _Plan(Record):
    whereabouts: Whereabouts
    share: float  # of the step's groups, to keep


class _Summary(Record):
    plan: _Plan
    tallies: Sequence[Tally]  # one for each measure
    kept: Sequence[tuple[float, Transcript]]  # each stays while the share is above its number


class History:
    def __init__(
        self,
        open_file: Opener,
        measures: Sequence[Measure],
        spread: Spread = in_this_process,
        keeps_all: bool = False,
    ) -> None:
        self.open_file, self.measures = open_file, measures
        self.spread, self.keeps_all = spread, keeps_all
        self.indexes: dict[str, Index] = {}
        self.failures: dict[str, EnvlintError] = {}
        self.summaries: dict[StepKey, _Summary] = {}

    def read(self, files: Sequence[str], gone: Collection[str] = ()) -> None:
        """Take in files that are new, changed or gone, and measure the steps that differ for it."""
        asked = [(file, self.indexes.get(file)) for file in files]
        found = dict(self.spread(partial(_index, self.open_file), asked))
        known = {**self.indexes, **self.failures, **found}
        ordered = [(file, known[file]) for file in sorted(known, key=in_order) if file not in gone]
        self.indexes = {file: each for file, each in ordered if isinstance(each, Index)}
        self.failures = {file: each for file, each in ordered if isinstance(each, EnvlintError)}
        plans = self._plans()
        self.summaries = {
            key: old._replace(plan=plan, kept=[each for each in old.kept if each[0] < plan.share])
            for key, plan in plans.items()
            if (old := self.summaries.get(key))
            and old.plan.whereabouts == plan.whereabouts
            and old.plan.share >= plan.share
        }
        stale = [(key, plan) for key, plan in plans.items() if key not in self.summaries]
        self.summaries |= self.spread(partial(_summarise, self.open_file, self.measures), stale)

    def unfinished(self) -> list[str]:
        """The files that cannot be read to their end, as one that is half written cannot."""
        torn = [file for file, index in self.indexes.items() if index.is_torn()]
        return [*self.failures, *torn]

    def measured(self, path: str, is_final: bool = True) -> dict[Measure, Measured]:
        """Until the run is final, an unfinished file is waited for, and is no fault."""
        headers = {
            f: i.header if is_final else i.without_torn_end() for f, i in self.indexes.items()
        }
        header = headers.get("") or merge_headers(headers, self.failures if is_final else {})
        keys = sorted(self.summaries, key=_by_step)
        kept = {key: [row for _, row in self.summaries[key].kept] for key in _trained_on(keys)}
        return {
            measure: training_documents(
                header, path, {key: self.summaries[key].tallies[n] for key in keys}, kept, measure
            )
            for n, measure in enumerate(self.measures)
        }

    def _plans(self) -> dict[StepKey, _Plan]:
        steps: dict[StepKey, dict[str, Span]] = {}
        for file, index in self.indexes.items():
            for key, span in index.spans.items():
                steps.setdefault(key, {})[file] = span
        if not steps or next(iter(steps)).step is None:
            return {}  # As in `measure_run`, the first rollout tells.
        shares = self._shares({key: steps[key] for key in _trained_on(list(steps))})
        return {key: _Plan(whereabouts, shares.get(key, 0.0)) for key, whereabouts in steps.items()}

    def _shares(self, steps: Mapping[StepKey, Whereabouts]) -> dict[StepKey, float]:
        """Environments get equal room. A share only falls as a run grows, so nothing is reread."""
        rollouts, chars = Counter[str](), Counter[str]()
        for key, whereabouts in steps.items():
            rollouts[key.env] += sum(span.rollouts for span in whereabouts.values())
            chars[key.env] += sum(span.chars for span in whereabouts.values())
        excess = {
            env: len(rollouts) * max(rollouts[env] / KEPT_ROLLOUTS, chars[env] / KEPT_TEXT_CHARS)
            for env in rollouts
        }
        return {key: 1.0 if self.keeps_all else 1 / max(excess[key.env], 1) for key in steps}


def _index(
    open_file: Opener, files: Sequence[tuple[str, Index | None]]
) -> Iterator[tuple[str, Index | EnvlintError]]:
    for file, earlier in files:
        try:
            with open_file(file) as reader:
                index = index_of(reader, earlier)
        except EnvlintError as error:
            yield file, error.with_traceback(None)
        else:
            yield file, index


def _summarise(
    open_file: Opener, measures: Sequence[Measure], steps: Sequence[tuple[StepKey, _Plan]]
) -> Iterator[tuple[StepKey, _Summary]]:
    plans = dict(steps)
    for key, rows in read_steps(open_file, {key: plan.whereabouts for key, plan in steps}):
        tallies, groups = zip(*(tally_step(rows, each) for each in measures), strict=True)
        numbers = _numbered(groups[0], key.step or 0)
        kept = [(numbers[at], row) for at, row in enumerate(rows) if numbers[at] < plans[key].share]
        yield key, _Summary(plans[key], tallies, kept)


def _numbered(groups: Sequence[Sequence[int]], step: int) -> dict[int, float]:
    """A number below 1 for each rollout, such that any share keeps whole groups, evenly spread."""
    pieces = [g[at : at + KEPT_TOGETHER] for g in groups for at in range(0, len(g), KEPT_TOGETHER)]
    offset = step * _GOLDEN % 1
    return {at: (n + offset) / len(pieces) for n, piece in enumerate(pieces) for at in piece}


def _trained_on(keys: Sequence[StepKey]) -> Sequence[StepKey]:
    """Where a run saved nothing but its evaluations, they are what is followed."""
    return [key for key in keys if not key.evaluation] or keys


def _by_step(key: StepKey) -> tuple[bool, int, str, bool]:
    return key.step is not None, key.step or 0, key.env, key.evaluation
