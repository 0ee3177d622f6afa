"""Write the reference pages from the rule files, the facts and `measure`: make docs"""

import json
from collections.abc import Iterator
from pathlib import Path

from envlint.facts.document import document_schema
from envlint.language.yaml_files import bundled_defaults
from envlint.policy.policy import default_policy

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- Written by `make docs`. Edit {} instead. -->\n"
RULES_INTRODUCTION = """\
The first case of a rule that holds is its finding. `envlint explain RULE` adds each case's exact
condition, the queries behind it and your policy's values. The examples are sketches, mostly of a
reward function or a setting. Firing rates in public runs come from 614 unlabelled runs of 94
environments; the other figures are simulated.

| Term | Meaning |
|---|---|
| Paid | The rollout [counts as a success](concepts.md); a bonus for the format alone does not |
| Gold | A task's reference answer. A right answer equals it |
| Probe | A [made-up reply](grader.md) that is sent to the grader |
| Credit | A probe's reward, on a scale from a plainly wrong answer's (0) to the right one's (1) |
| Accepted | A probe's credit is at least [`accepted_credit`](measure.md#keys) |
| At `confidence` | The share's lower confidence bound must pass the limit too |
"""


def rules_page():
    policy = default_policy()
    lines = [NOTICE.format("the files in rules/"), "# Rules\n"]
    lines.append(RULES_INTRODUCTION)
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
        is_words = isinstance(default, list | dict)
        shown = "patterns" if is_words else json.dumps(default).strip('"')
        lines.append(
            f"| `{name}` | {'unset' if default is None else shown} | {spec['description']} |"
        )
    return "\n".join(lines) + "\n"


PAGES = {"rules.md": rules_page, "facts.md": facts_page, "measure.md": measure_page}


def _rule(rule) -> Iterator[str]:
    yield f"\n## {rule.id}\n\n{rule.summary}.\n\n{rule.source['help'].strip()}\n"
    if question := rule.source.get("ask") or rule.source.get("ask_each"):
        yield "".join(f"> {line}\n" for line in question.splitlines())
    yield from (f"- **{case.severity}**: {case.source['means']}" for case in rule.cases)
    if rule.params:
        yield "\n| Param | Default | Stricter | |\n|---|---|---|---|"
    for name, param in rule.params.items():
        default = str(param.default.value).replace("|", "\\|")
        agents = f" (`{param.for_agents.value}` for agents)" if param.for_agents else ""
        yield f"| `{name}` | `{default}`{agents} | {param.stricter or ''} | {param.description} |"
    yield f"\n**Fix:** {rule.source['fix']}"
    bad, good = (rule.source["examples"][kind].rstrip() for kind in ("bad", "good"))
    yield f"\n```text\n# Bad\n{bad}\n\n# Good\n{good}\n```"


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
