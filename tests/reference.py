"""Write the reference pages from the rule files, the facts and `measure`: make docs"""

import json
from collections.abc import Iterator
from pathlib import Path

from envlint.facts.document import document_schema
from envlint.language.validation import bundled_defaults
from envlint.policy.policy import default_policy

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- Written by `make docs`. Edit {} instead. -->\n"


def rules_page():
    policy = default_policy()
    lines = [NOTICE.format("the files in rules/"), "# Rules\n"]
    lines += [
        "`envlint explain RULE` shows the same with your policy's values, and the queries "
        "behind each\n"
        "name. The first case that holds is the finding. Firing rates in public runs come "
        "from 614\n"
        "unlabelled runs of 94 environments; the other figures are simulated.\n"
    ]
    lines += ["| Rule | Up to | Finds |", "|---|---|---|"]
    for rule in policy.rules.values():
        anchor = rule.id.replace("/", "")
        lines.append(f"| [{rule.id}](#{anchor}) | {rule.worst} | {rule.summary} |")
    for rule in policy.rules.values():
        lines += _rule(rule)
    return "\n".join(lines) + "\n"


def facts_page():
    lines = [NOTICE.format("envlint/facts/rows.py and document.py"), "# Facts\n"]
    lines += [
        "The document that [rules](writing-rules.md) see, whatever the run's format. "
        "`envlint facts PATH`\n"
        "prints it, and `envlint schema facts` its JSON Schema. A `?` marks a field that can "
        "be null."
    ]
    sections = document_schema()["properties"]
    alike = {"row_timing": "stats.timing", "evaluations": "steps"}
    for name, schema in sections.items():
        lines += [
            f"\n## {name}\n",
            *([f"{schema['description']}.\n"] if "description" in schema else []),
        ]
        # These repeat the fields of `stats` and `run`.
        repeated = {"baseline": [*sections["stats"]["properties"], "run"]}.get(name, ())
        rows = list(_fields(schema, repeated))
        if name in alike:
            lines.append(f"Its fields are those of `{alike[name]}`.")
        elif rows:
            lines += ["| Field | Type | Meaning |", "|---|---|---|", *rows]
    return "\n".join(lines) + "\n"


def measure_page():
    """The page's own text, with the table of keys written anew below its last heading."""
    text, heading, _ = (DOCS / "measure.md").read_text(encoding="utf-8").partition("## Keys\n")
    lines = [text + heading, NOTICE.format("policies/defaults/measure.yaml")]
    lines += ["| Key | Default | Meaning |", "|---|---|---|"]
    for name, spec in bundled_defaults("measure").items():
        default = spec["default"]
        shown = "patterns" if isinstance(default, list) else json.dumps(default).strip('"')
        lines.append(
            f"| `{name}` | {'unset' if default is None else shown} | {spec['description']} |"
        )
    return "\n".join(lines) + "\n"


PAGES = {"rules.md": rules_page, "facts.md": facts_page, "measure.md": measure_page}


def _rule(rule) -> Iterator[str]:
    yield f"\n## {rule.id}\n\n{rule.summary}.\n\n{rule.source['help'].strip()}\n"
    if rule.ask:
        yield "".join(f"> {line}\n" for line in rule.source["ask"].splitlines())
    if rule.for_each:
        yield f"- One finding for each `item` of ``{' '.join(rule.for_each.source.split())}``"
    if rule.when:
        yield f"- Applies when `{rule.when.source}`"
    yield from (
        f"- **{case.severity}** if `{' '.join(case.condition.source.split())}`"
        for case in rule.cases
    )
    if rule.params:
        yield "\n| Param | Default | Stricter | |\n|---|---|---|---|"
    for name, param in rule.params.items():
        default = str(param.default.value).replace("|", "\\|")
        yield f"| `{name}` | `{default}` | {param.stricter or ''} | {param.description} |"
    yield f"\n**Fix:** {rule.source['fix']}"


def _fields(schema, left_out, prefix="") -> Iterator[str]:
    for name, field in schema.get("items", schema).get("properties", {}).items():
        if name not in left_out:
            kinds = field.get("type", "any")
            kinds = [kinds] if isinstance(kinds, str) else kinds
            kind = " or ".join(each for each in kinds if each != "null") + "?" * ("null" in kinds)
            yield f"| `{prefix}{name}` | {kind} | {field.get('description', '')} |"
            yield from _fields(field, (), f"{prefix}{name}.")


if __name__ == "__main__":
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), encoding="utf-8")
