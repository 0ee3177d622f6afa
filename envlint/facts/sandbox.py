"""Which rollouts lost their sandbox. Their rewards say nothing of the model, so do not count."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile

from envlint.facts.code.snippets import blocks_in, calls_of
from envlint.facts.limits import KEPT_CHARS, TOOL_REPLY_CHARS
from envlint.facts.measure import Measure
from envlint.facts.rows import Rollout
from envlint.facts.tool_calls import failure_in, values_of
from envlint.readers import values
from envlint.readers.transcript import Message, Transcript


def record_sandbox(rollout: Rollout, row: Transcript, measure: Measure) -> None:
    """What the rollout shows by itself. Where the file has a column for it, that decides."""
    flags = _flag_names((*row.metrics, *row.info), measure)
    if flags and any(_says_dead(n, row.metrics.get(n, row.info.get(n)), measure) for n in flags):
        rollout.sandbox_failure = "flagged"
    elif rollout.has_code and _may_be_dead(rollout, flags, measure) and not row.error:
        if _every_command_fails(row.messages, measure):
            rollout.sandbox_failure = "commands_fail"
        elif rollout.ends_on == "call" and not (rollout.interrupted or row.truncated):
            rollout.awaits_reply = _awaits_reply(row, measure)
    rollout.reward_counts &= not rollout.sandbox_failure


def _may_be_dead(rollout: Rollout, flags: Sequence[str], measure: Measure) -> bool:
    is_unpaid = (rollout.reward or 0) <= measure.pass_level
    return is_unpaid and all(measure.single_causes.found_in(each.lower()) for each in flags)


def record_unanswered(rollouts: Sequence[Rollout]) -> None:
    """A rollout also ends on a call at the limit of turns, or where that call hands in the work."""
    if not (waiting := [each for each in rollouts if each.awaits_reply]):
        return
    # Without a reply in the whole run, the calls themselves are what is graded.
    limit = max((each.turns or 0 for each in rollouts if each.tool_replies), default=0)
    floor = min((each.reward for each in rollouts if each.reward is not None), default=0)
    on_calls = [each for each in rollouts if each.ends_on == "call" and each.turns]
    # A limit shows as the length of most rollouts, or of the longest, give or take a last reply.
    lengths = Counter(each.turns for each in on_calls if each.tool_replies)
    limit = min([limit, *(n for n, count in lengths.items() if n and count > len(rollouts) / 2)])
    early = [each for each in on_calls if (each.turns or 0) + 1 < limit]
    earns = {each.tools_called[-1] for each in early if (each.reward or 0) > floor}
    for each in set(waiting).intersection(early):
        if each.tools_called[-1] not in earns:
            each.sandbox_failure, each.reward_counts = "unanswered", False


@lru_cache(maxsize=256)
def _flag_names(names: tuple[str, ...], measure: Measure) -> list[str]:
    return [each for each in names if measure.sandbox_flags.found_in(str(each).lower())]


def _says_dead(name: str, value: object, measure: Measure) -> bool:
    """As in `docker_error: 1`, `sandbox_ok: false` or `container_status: crashed`."""
    is_named_dead = measure.dead_words.found_in(name.lower())
    try:
        number = values.score(value)
    except values.MALFORMED:
        return bool(value) and (is_named_dead or measure.dead_words.found_in(str(value).lower()))
    if is_named_dead:  # `sandbox_timeout: 600` is a setting.
        return number == 1 if measure.single_causes.found_in(name.lower()) else bool(number)
    return number == 0 and measure.healthy_words.found_in(name.lower())


def _awaits_reply(row: Transcript, measure: Measure) -> bool:
    """An environment that names its own reason for stopping has not died."""
    call = row.messages[-1].calls[-1]
    words = call.name if len(call.arguments) > KEPT_CHARS else f"{call.name} {call.arguments}"
    is_closing = measure.closing_tools.found_in(words.lower()) or measure.handover_tools.found_in(
        call.name.lower()
    )
    return not is_closing and (row.stop_reason is None or values.was_cut(row.stop_reason) is False)


def _every_command_fails(chat: Sequence[Message], measure: Measure) -> bool:
    """Whether the last commands got one failure, although they ran different programs."""

    def steady(reply: str) -> str:
        return measure.volatile_patterns.masked_in(reply[: 2 * TOOL_REPLY_CHARS].strip().lower())

    exchanges = _last_first(chat, measure)
    if not (last := next(exchanges, None)):
        return False
    command, reply = last
    words = steady(reply)
    if measure.own_failures.found_in(words):
        return False
    is_gone = measure.dead_sandbox_patterns.found_in(words)
    if is_gone and not measure.container_commands.found_in(command):
        return True
    is_lost = is_gone or measure.lost_connection_patterns.found_in(words)
    # A harness may put its own words, or a tag, in front.
    lines = reply[:TOOL_REPLY_CHARS].split("\n")
    if not is_lost and not any(failure_in(each, measure) for each in lines):
        return False
    alike = [command, *(each for each, _ in takewhile(lambda e: steady(e[1]) == words, exchanges))]
    programs = {"".join(each.split()[:1]) for each in alike}
    is_not_own = is_lost or any(map(measure.plain_commands.found_in, alike))
    return is_not_own and len(programs) + is_lost >= measure.failing_programs


def _last_first(chat: Sequence[Message], measure: Measure) -> Iterator[tuple[str, str]]:
    """The start of each command, and its reply. That may come in a user's turn."""
    for reply, turn in pairwise(reversed(chat)):
        if turn.role == "assistant" and reply.role != "assistant":
            calls = [c for c in calls_of(turn)[:1] if measure.shell_tools.found_in(c.name.lower())]
            commands = [" ".join(values_of(each)) for each in calls]
            for each in (commands or [block.text for block in blocks_in(turn.text)])[-1:]:
                yield each.strip()[:KEPT_CHARS].lower(), reply.text
