"""A fingerprint of the effective policy, for an auditor to compare."""

import hashlib
import json
from collections.abc import Mapping, Sequence

from msgspec.structs import astuple

from envlint.language.yaml_files import bundled_defaults
from envlint.policy.globs import Globs
from envlint.policy.policy import Policy
from envlint.policy.rules import Value, logic_of


def digest(policy: Policy) -> str:
    """Changes with what is enforced, and not with comments, layout or file names."""

    def patterns(files: Globs | None) -> Sequence[str] | None:
        return files.patterns if files else None

    def bare(values: Mapping[str, Value | None]) -> dict[str, object]:
        return {name: each.value for name, each in values.items() if each}

    overridden = {each.rule for each in policy.settings if each.files}
    effective = {
        "rules": {
            each.rule.id: [
                logic_of(each.rule),
                each.rule.names.shared_sources(),
                each.values(),
                each.severity and each.severity.value,
                each.lock is not None,
            ]
            for each in policy.configured()
        },
        "checks": {name: check.source for name, check in policy.checks.items()},
        # Where a rule has an override, the order of all its settings decides.
        "overrides": [
            [
                s.rule,
                patterns(s.files),
                bare({"severity": s.severity, "locked": s.locked}),
                bare(s.params),
            ]
            for s in policy.settings
            if s.rule in overridden
        ],
        "waivers": [
            [w.rule, patterns(w.files), str(w.expires), bare(w.cap)] for w in policy.waivers
        ],
        "measure": [
            {name: spec["default"] for name, spec in bundled_defaults("measure").items()},
            *([patterns(each.files), each.values] for each in policy.declarations),
        ],
        "files": patterns(policy.files),
        "probes": [
            bundled_defaults("probes"),
            *(e.content["probes"] for e in policy.layers if "probes" in e.content),
        ],
    }
    if policy.inputs:
        effective["inputs"] = [[patterns(each.files), each.input] for each in policy.inputs]
    if policy.accepted and policy.accepted.entries:
        effective["accepted"] = sorted((k, e.severity) for k, e in policy.accepted.entries.items())
    content = json.dumps(effective, sort_keys=True, default=astuple)
    return "sha256:" + hashlib.sha256(content.encode()).hexdigest()
