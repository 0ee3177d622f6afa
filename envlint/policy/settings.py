"""Settings and waivers, and the fold that gives a rule its effective values."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from envlint.errors import EnvlintError, Location, unknown
from envlint.language.yaml_values import Map
from envlint.policy.globs import Globs
from envlint.policy.layers import Layer, sections
from envlint.policy.repository import Repository, is_for
from envlint.policy.rules import Rule, Value, param_values
from envlint.records import Record


class Setting(Record):
    """One entry of `rules`, at the top of a file or inside an override."""

    layer: int
    rule: str
    files: Globs | None
    severity: Value | None
    params: Mapping[str, Value]
    locked: Value | None


class Waiver(Record):
    layers: frozenset[int]
    rule: str
    files: Globs | None
    reason: str
    owner: str
    expires: date
    cap: Mapping[str, Value]
    where: Location

    @property
    def check(self) -> str:
        return self.rule.partition("/")[0]

    def expired(self) -> bool:
        return date.today() > self.expires


class Configured(Record):
    """A rule as it applies to one run."""

    rule: Rule
    params: Mapping[str, Value]
    severity: Value | None = None
    lock: Location | None = None
    lock_trusts: Sequence[frozenset[int]] = ()  # for each of its locks, the layers that it trusts
    lock_params: Sequence[Mapping[str, Value]] = ()  # the locks' own, where `params` are tighter
    waivers: Sequence[Waiver] = ()

    @property
    def ignored(self) -> bool:
        return self.severity is not None and self.severity.value == "ignore"

    def with_params(self, params: Mapping[str, Value]) -> "Configured":
        own, *locks = (
            {name: params.get(name, old) for name, old in each.items()}
            for each in (self.params, *self.lock_params)
        )
        return self._replace(params=own, lock_params=locks)

    def values(self) -> dict[str, Any]:
        return {name: each.value for name, each in self.params.items()}


def fold(rule: Rule, settings: Sequence[Setting] = ()) -> Configured:
    """Later wins, field by field."""
    result = Configured(rule, {name: param.default for name, param in rule.params.items()})
    for setting in settings:
        result = result.with_params(setting.params)
        result = result._replace(severity=setting.severity or result.severity)
    return result


def find_rule(rules: Mapping[str, Rule], written: str, where: Location | None) -> Rule:
    if (id_ := written.strip().lower()) not in rules:
        raise EnvlintError(unknown("rule", written, rules), where)
    return rules[id_]


def read_settings(
    index: int, layer: Layer, rules: Mapping[str, Rule], repository: Repository | None
) -> Iterator[Setting]:
    """Those for other repositories are left out, though a mistake in one is still an error."""
    for files, section in sections(layer):
        for id_, entry in section.get("rules", {}).items():
            if not layer.decides(id_):
                continue
            rule = find_rule(rules, id_, section["rules"].at(id_))
            severity, locked = _value(entry, "severity"), _value(entry, "locked")
            params = param_values(rule, entry)
            if is_for(section, repository):
                yield Setting(index, rule.id, files, severity, params, locked)


def read_waivers(
    index: int, layer: Layer, rules: Mapping[str, Rule], repository: Repository | None
) -> Iterator[Waiver]:
    for entry in layer.content.get("waivers", ()):
        if not layer.decides(entry["rule"]):
            continue
        rule = find_rule(rules, entry["rule"], entry.at("rule"))
        try:
            expires = date.fromisoformat(entry["expires"].strip().replace("/", "-"))
        except ValueError:
            message = f"'expires' must be a real date written YYYY-MM-DD, not '{entry['expires']}'"
            raise EnvlintError(message, entry.at("expires")) from None
        files, cap = layer.globs(entry), param_values(rule, entry)
        reason, owner = entry["reason"].strip(), entry["owner"].strip()
        if is_for(entry, repository):
            yield Waiver(
                frozenset({index}), rule.id, files, reason, owner, expires, cap, entry.where
            )


def merge_alike(waivers: Sequence[Waiver]) -> list[Waiver]:
    merged: dict[str, Waiver] = {}
    for each in waivers:
        cap = {name: value.value for name, value in each.cap.items()}
        files = each.files and (each.files.patterns, each.files.root)
        terms = repr((each.rule, files, each.expires, cap))
        first = merged.get(terms, each)
        merged[terms] = first._replace(layers=first.layers | each.layers)
    return list(merged.values())


def _value(entry: Map, key: str) -> Value | None:
    return Value(entry[key], entry.at(key)) if key in entry else None
