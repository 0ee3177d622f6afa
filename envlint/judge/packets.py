"""What a judge is shown of a run: which rollouts, and how much of each."""

import json
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from heapq import nsmallest
from typing import Any

from envlint.facts.document import Document, Pay
from envlint.facts.rows import Rollout, in_turn, one_per_task
from envlint.judge.protocol import Peer, ReviewRequest, ShownRollout
from envlint.judge.turns import shortened
from envlint.language.yaml_files import bundled_defaults
from envlint.readers import values
from envlint.readers.transcript import Message, Transcript
from envlint.records import Record, plain
from envlint.redaction import redact, redact_field
from envlint.safe_text import ends_of, start_of, to_json

_SETTINGS = plain(bundled_defaults("judge"))
_SHOWN, _CHARS = _SETTINGS["shown"], _SETTINGS["chars"]


class Briefing(Record):
    """What all the requests about one run have in common."""

    run: dict[str, Any]
    findings: list[str]
    varied: list[Rollout]  # flagged, paid, unpaid and cut ones
    first: list[Rollout]  # the same, from the head of the run, as stored answers were shown


class Packet(Record):
    request: ReviewRequest
    rollouts: Sequence[Rollout]  # those of its samples


def brief(document: Document, findings: Sequence[str], flagged: Sequence[Rollout]) -> Briefing:
    rollouts = document["rollouts"]
    kinds = [
        [each for each in rollouts if each.paid],
        [each for each in rollouts if each.paid is False and not each.truncated],
        [each for each in rollouts if each.truncated],
        rollouts,
    ]
    return Briefing(
        _figures(document),
        [start_of(redact(each), _CHARS["finding"]) for each in findings[: _SHOWN["findings"]]],
        _varied([flagged, *(_drawn(each, _SHOWN["rollouts"] ** 2) for each in kinds)]),
        _varied([flagged, *kinds]),
    )


def _varied(kinds: Sequence[Sequence[Rollout]]) -> list[Rollout]:
    """Some of each kind in turn. The last only fills up."""
    most = _SHOWN["rollouts"]
    chosen = [*in_turn(one_per_task(kind, most) for kind in kinds[:-1]), *kinds[-1][:most]]
    return list(dict.fromkeys(chosen))[:most]


def _drawn(rollouts: Sequence[Rollout], size: int) -> list[Rollout]:
    """A sample that depends neither on the findings nor on the order of the tasks."""

    def lot(rollout: Rollout) -> int:
        # Not `checksum`, whose CRC would keep a pattern among names that differ in one digit.
        name = f"{rollout.task.digest} {rollout.step} {rollout.rollout}"
        return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)

    return nsmallest(size, rollouts, key=lot)


def _figures(document: Document) -> dict[str, Any]:
    run, stats, pay = document["run"], document["stats"], document["pay"]
    parts = {
        each["name"]: {"weight": each["weight"], "mean": each["mean"]}
        for each in document["rewards"]
    }
    figures = {
        "environment": run["env_id"],
        "rollouts": stats["rollouts"],
        "tasks": stats["samples"],
        "paid": sum(bool(each.paid) for each in document["rollouts"]),
        "paid_if": _paid_if(pay),
        "errors": stats["errors"],
        "truncated": stats["truncated"],
        "max_tokens": run["max_tokens"],
        "mean_reward": stats["mean_reward"],
        "lowest_reward": pay["lowest"],
        "highest_reward": pay["highest"],
        "sub_rewards": parts or None,
    }
    # Rounded, so that a committed answer still fits on a machine that adds up differently.
    text = to_json({name: each for name, each in figures.items() if each is not None})
    rounded: dict[str, Any] = json.loads(text, parse_float=lambda each: round(float(each), 4) + 0.0)
    return rounded


def _paid_if(pay: Pay) -> dict[str, float | None]:
    if pay["at_least"] is None:
        return {"reward above": pay["above"]}
    return {f"{pay['metric'] or 'reward'} at least": pay["at_least"]}


def packet_for(rule: str, question: str, briefing: Briefing) -> Packet:
    """Each rollout comes beside one of its task that earned otherwise, the higher first."""
    pairs = (
        sorted(filter(None, (each, _peer_of(each))), key=lambda r: -(r.reward or 0))
        for each in briefing.varied
    )
    chosen: list[Rollout] = []
    for pair in pairs:
        if set(pair).isdisjoint(chosen) and len(chosen) + len(pair) <= _SHOWN["rollouts"]:
            chosen += pair
    return _packet(rule, question, briefing, chosen)


def packets_for_each(
    rule: str, question: str, briefing: Briefing, among: Sequence[Rollout], size: int | None
) -> Iterator[Packet]:
    drawn = _drawn(among, _SHOWN["sample_size"] if size is None else size)
    drawn.sort(key=lambda each: (each.sample, each.rollout))
    for start in range(0, len(drawn), _SHOWN["batch_size"]):
        packet = _packet(rule, question, briefing, drawn[start : start + _SHOWN["batch_size"]])
        packet.request["each"] = True
        for shown, rollout in zip(packet.request["samples"], packet.rollouts, strict=True):
            if peer := _peer_of(rollout):
                said = _bounded(peer.transcript().said().replace("\0", "\n"), _CHARS["peer"])
                shown["peer"] = Peer(reward=peer.reward, text=said)
        yield packet


def _peer_of(rollout: Rollout) -> Rollout | None:
    own = rollout.reward or 0
    others = (each for each in rollout.task.rollouts if each.reward not in (None, rollout.reward))
    return max(others, key=lambda each: abs((each.reward or 0) - own), default=None)


def _packet(rule: str, question: str, briefing: Briefing, rollouts: Sequence[Rollout]) -> Packet:
    first = rollouts[0].transcript()
    system, tools = _system_prompt(first), _tools(first)
    request = ReviewRequest(
        rule=rule,
        question=question,
        system_prompt=system,
        samples=[_show(each, system, tools) for each in rollouts],
        run=briefing.run | ({"tools": tools} if tools else {}),
        findings=briefing.findings,
    )
    return Packet(request, rollouts)


def _show(rollout: Rollout, system: str, tools: list[str]) -> ShownRollout:
    row, measure = rollout.transcript(), rollout.source.measure
    asked = [each for each in row.prompt if each.role != "system"]
    shown = ShownRollout(
        id=f"t{rollout.sample}r{rollout.rollout}",
        sample=rollout.sample,
        rollout=rollout.rollout,
        prompt=shortened(asked, _CHARS["prompt"], measure),
        text=shortened(row.messages, _CHARS["text"], measure),
        answer=_bounded(row.gold, _CHARS["gold"]),
        reward=rollout.reward,
        truncated=rollout.truncated,
        error=redact(rollout.error_message or rollout.error) if rollout.error else None,
    )
    if (own := _system_prompt(row)) != system:
        shown["system_prompt"] = own
    if (offered := _tools(row)) != tools:
        shown["tools"] = offered
    if info := {key: each for key, each in row.info.items() if not values.tools_in({key: each})}:
        shown["info"] = _bounded(_as_text(info), _CHARS["info"])
    if rollout.metrics:
        shown["sub_rewards"] = {redact(name): each for name, each in rollout.metrics.items()}
    if rollout.step is not None:
        shown["step"] = rollout.step
    if rollout.output_tokens:
        shown["output_tokens"] = rollout.output_tokens
    if (rollout.turns or 0) > 1:
        shown["turns"] = rollout.turns or 0
    if reason := rollout.stop_reason or rollout.stop:
        shown["stop_reason"] = redact(reason)
    return shown


def _as_text(info: Mapping[str, Any]) -> str:
    return "\n".join(f"{key}: {redact_field(key, values.text(each))}" for key, each in info.items())


def _system_prompt(row: Transcript) -> str:
    return _bounded("\n".join(m.text for m in row.prompt if m.role == "system"), _CHARS["system"])


def _tools(row: Transcript) -> list[str]:
    """Each as `name(parameters): description`."""
    offered = values.decoded(row.tools or values.tools_in(dict(row.info)))
    lines = []
    for each in map(values.decoded, offered if isinstance(offered, list) else ()):
        tool = each.get("function", each) if isinstance(each, dict) else each
        if isinstance(tool, dict):
            fields = values.info(values.dig(tool, "parameters", "properties"))
            # A data set gives every tool the parameters of all, as nulls.
            names = ", ".join(name for name, each in fields.items() if each is not None)
            tool = f"{tool.get('name')}({names}): {values.text(tool.get('description'))}"
        lines.append(start_of(redact(str(tool)), _CHARS["tool"]))
    return lines[: _SHOWN["tools"]]


def _bounded(text: str, size: int) -> str:
    return ends_of(redact(text), size)  # In this order, or the cut could split a key.


def first_version(request: ReviewRequest, briefing: Briefing) -> Packet:
    """The request as it was when version 1 of the cache was written, to find its answer by."""

    def script(messages: Sequence[Message]) -> str:
        if len(messages) == 1 and not messages[0].calls:
            return messages[0].text
        return "\n".join(f"[{message.role}] {message.with_calls}" for message in messages)

    rows = [each.transcript() for each in briefing.first]
    system = [each for each in rows[0].prompt if each.role == "system"]
    samples = [
        ShownRollout(
            sample=rollout.sample,
            rollout=rollout.rollout,
            prompt=_bounded(script([m for m in row.prompt if m not in system]), 1500),
            text=_bounded(script(row.messages), 2000),
            answer=_bounded(row.gold, 400),
            reward=rollout.reward,
            truncated=rollout.truncated,
            error=rollout.error_message if rollout.error else None,
        )
        for rollout, row in zip(briefing.first, rows, strict=True)
    ]
    earlier = ReviewRequest(
        rule=request["rule"],
        question=request["question"],
        system_prompt=_bounded("\n".join(each.text for each in system), 6000),
        samples=samples,
    )
    return Packet(earlier, briefing.first)
