"""What each tool replied over a whole run: how often it failed, and whether it ever varied."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct, field

from envlint.facts.document import Tool
from envlint.facts.limits import DISTINCT_VALUES, KEPT_CHARS
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout
from envlint.facts.tools.replies import Reply, reads_logs
from envlint.readers.transcript import checksum
from envlint.redaction import redact


class _SameReply(Struct):
    text: str | None = None  # the first of them, if it is short
    arguments: set[int] = field(default_factory=set)
    rollouts: list[Rollout] = []  # once for each time it was given


class _Usage(Struct):
    replies: int = 0
    failures: Counter[str] = field(default_factory=Counter)  # by cause
    first_failure: str | None = None
    first_arguments: str = ""  # of that call
    rollouts: list[Rollout] = []
    by_text: dict[int, _SameReply] = {}  # by its hash


class ToolLog:
    def __init__(self) -> None:
        self.usage: dict[str | None, _Usage] = {}

    def add(self, rollout: Rollout, replies: Sequence[Reply]) -> None:
        for reply in replies:
            tool, text, failure = reply.tool, reply.text, reply.failure
            usage = self.usage.get(tool) or self.usage.setdefault(tool, _Usage())
            usage.replies += 1
            if usage.rollouts[-1:] != [rollout]:
                usage.rollouts.append(rollout)
            if failure:
                usage.failures[failure.cause] += 1
                if usage.first_failure is None:
                    usage.first_failure, usage.first_arguments = failure.words, reply.arguments
            short = text.strip() if len(text) <= KEPT_CHARS else None
            # Two results may differ only by an id, but two such failures are the same failure.
            key = checksum(text if short is None else failure.masked if failure else short)
            if tool and (key in usage.by_text or len(usage.by_text) < DISTINCT_VALUES):
                same = usage.by_text.setdefault(key, _SameReply(short))
                same.rollouts.append(rollout)
                if len(same.arguments) < DISTINCT_VALUES:
                    same.arguments.add(checksum(reply.arguments))

    def extend(self, later: "ToolLog") -> None:
        """Take over the log of a later step."""
        for tool, more in later.usage.items():
            usage = self.usage.setdefault(tool, _Usage())
            usage.replies += more.replies
            usage.failures += more.failures
            usage.rollouts += more.rollouts
            if usage.first_failure is None:
                usage.first_failure = more.first_failure
                usage.first_arguments = more.first_arguments
            for key, same in more.by_text.items():
                if known := usage.by_text.get(key):
                    known.rollouts += same.rollouts
                    known.arguments = set(
                        sorted(known.arguments | same.arguments)[:DISTINCT_VALUES]
                    )
                elif len(usage.by_text) < DISTINCT_VALUES:
                    usage.by_text[key] = same

    def summarise(self, measure: Measure) -> list[Tool]:
        """It also records each rollout's `repeated_reply`."""
        names = sorted(self.usage, key=lambda name: name or "")
        return [_summarise(name, self.usage[name], measure) for name in names]


def _summarise(name: str | None, usage: _Usage, measure: Measure) -> Tool:
    def paid_share(rollouts: Sequence[Rollout]) -> float:
        return len([each for each in set(rollouts) if each.paid]) / max(len(set(rollouts)), 1)

    texts = {each.text: each for each in usage.by_text.values() if each.text is not None}
    # Feedback on a wrong move rightly repeats.
    short = [text for text in sorted(texts) if not measure.feedback_patterns.found_in(text.lower())]
    text = max(short, key=lambda each: len(texts[each].rollouts), default=None)
    same = _SameReply() if text is None else texts[text]
    spared_frac = paid_share(list(set(usage.rollouts).difference(same.rollouts)))
    repeated = text and redact(text)
    for rollout in same.rollouts:
        rollout.repeated_reply = repeated
    return Tool(
        name=name,
        replies=usage.replies,
        failures=usage.failures.total(),
        failure_frac=usage.failures.total() / usage.replies,
        argument_failures=usage.failures["arguments"],
        argument_failure_frac=usage.failures["arguments"] / usage.replies,
        rollouts=len(usage.rollouts),
        tasks=len({each.sample for each in usage.rollouts}),
        paid_frac=paid_share(usage.rollouts),
        first_failure=usage.first_failure,
        reads_logs=reads_logs(name or "", usage.first_arguments, measure),
        distinct_replies=len(usage.by_text),
        repeated_reply=repeated,
        repeated_frac=len(same.rollouts) / usage.replies,
        repeated_arguments=len(same.arguments),
        repeated_paid_frac=paid_share(same.rollouts),
        spared_paid_frac=spared_frac,
        repeated_paid_ratio=paid_share(same.rollouts) / spared_frac if spared_frac else None,
        should_vary=text is not None and _should_vary((name or "").lower(), text.lower(), measure),
    )


def _should_vary(name: str, reply: str, measure: Measure) -> bool:
    """A tool that stores something may rightly always say the same; one that looks up may not."""
    is_failure = measure.failure_patterns.found_in(reply) or measure.exception_patterns.found_in(
        reply
    )
    return is_failure or (
        measure.lookup_names.found_in(name) and not measure.acknowledgements.found_in(reply)
    )
