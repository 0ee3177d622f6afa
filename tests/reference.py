"""Write the reference pages from the rules, the schemas, the commands and the readers: make docs"""

import ast
import inspect
import json
import re
from collections.abc import Iterator

import click
import yaml

import envlint
from envlint.cli.commands import NAMES, _envlint
from envlint.engine.results import Report
from envlint.facts.document import document_schema
from envlint.language.yaml_files import bundled_defaults, load_schema
from envlint.policy.policy import default_policy
from envlint.records import schema_of
from tests.support import ROOT

DOCS = ROOT / "docs" / "reference"
NOTICE = "<!-- Written by `make docs`. Edit {} instead. -->\n"
RULES_INTRODUCTION = """\
The first case of a rule that holds is its finding. `envlint explain RULE` adds each case's exact
condition, the queries behind it and your policy's values. The examples are sketches, mostly of a
reward function or a setting. Firing rates in public runs come from 614 unlabelled runs of 94
environments; the other figures are simulated.

| Term | Meaning |
|---|---|
| Paid | The rollout [counts as a success](concepts.md#success) |
| Gold | A task's reference answer. A right answer equals it |
| Probe | A [made-up reply](../probe-a-grader.md) that is sent to the grader |
| Credit | A probe's reward, on a scale from a plainly wrong answer's (0) to the right one's (1) |
| Accepted | A probe's credit is at least [`accepted_credit`](measure.md) |
| Flat group | One whose rewards are all equal, so that it teaches nothing |
| At `confidence` | The share's lower confidence bound must pass the limit too |
"""
MEASURE_INTRODUCTION = """\
A policy sets these to [say what a run means](../set-a-policy.md#say-what-a-run-means). Lists of
patterns are added to the defaults. They are RE2, and ignore letter case. A declared gold, answer or
sub-reward that a run lacks is exit 2. `envlint explain measure PATH` shows every value for a run.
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
        "The document that [rules](../write-a-rule.md) see, whatever the run's format. "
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
    lines = [NOTICE.format("policies/defaults/measure.yaml"), "# `measure`\n", MEASURE_INTRODUCTION]
    lines += ["| Key | Default | Meaning |", "|---|---|---|"]
    for name, spec in bundled_defaults("measure").items():
        default = spec["default"]
        is_words = isinstance(default, list | dict)
        shown = "patterns" if is_words else json.dumps(default).strip('"')
        lines.append(
            f"| `{name}` | {'unset' if default is None else shown} | {spec['description']} |"
        )
    return "\n".join(lines) + "\n"


def commands_page():
    lines, seen = [NOTICE.format("envlint/cli/, api.py and action.yml"), "# Commands"], set()
    for name in NAMES:
        command = _envlint.get_command(None, name)
        context = click.Context(command, info_name=f"envlint {name}", **_envlint.context_settings)
        usage = " ".join(context.get_usage().split()[1:])
        text = inspect.cleandoc(command.help).replace("\b\n", "").replace(":\n  ", ":\n\n  ")
        text = text.replace("\n  ", "\n    ")  # What is indented is code.
        lines += [f"\n## {name}\n\n    {usage}\n\n{text}"]
        flags = [each for each in command.params if isinstance(each, click.Option)]
        own = [each for each in flags if (each.name, each.help) not in seen]
        lines += _table(["Flag", "Does"], [_flag(each, context) for each in own])
        if shared := [f"`{max(each.opts, key=len)}`" for each in flags if each not in own]:
            lines.append(f"\nAs above: {', '.join(shared)}.")
        seen |= {(each.name, each.help) for each in flags}
    action = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
    lines.append("\n## The action")
    for kind in ("input", "output"):
        entries = action[f"{kind}s"].items()
        rows = [(f"`{key}`", str(v.get("default", "")), v["description"]) for key, v in entries]
        lines += _table([kind.title(), "Default", "Meaning"], rows)
    lines.append(f"\n## Python\n\n{inspect.getdoc(envlint)}")
    for each in filter(inspect.isfunction, (getattr(envlint, name) for name in envlint.__all__)):
        bare = inspect.signature(each)
        params = [param.replace(annotation=bare.empty) for param in bare.parameters.values()]
        lines.append(
            f"\n### `{each.__name__}{inspect.Signature(params)}`\n\n{inspect.getdoc(each)}"
        )
    return "\n".join(lines) + "\n"


def files_page():
    lines = [NOTICE.format("envlint/schemas/ and engine/results.py"), "# The keys of each file\n"]
    lines.append("`envlint schema NAME` prints a file's JSON Schema. A `*` is a name of your own.")
    schemas = {name: load_schema(name) for name in ("policy", "parts/probes", "rule", "check")}
    schemas |= {name: load_schema(name) for name in ("mapping", "parts/fields", "accepted")}
    links = {"rule": "#rule", "parts/probes": "#probes", "parts/fields": "#fields"}
    seen = {
        _shape(load_schema(name)): f"See [{name.removeprefix('parts/')}]({link})"
        for name, link in (links | {"parts/measure": "measure.md"}).items()
    }
    for name, schema in (schemas | {"report": schema_of(Report)}).items():
        lines.append(f"\n## {name.removeprefix('parts/')}")
        lines += _table(["Key", "Holds"], list(_keys(schema, "", dict(seen))))
    return "\n".join(lines) + "\n"


def producers_page():
    lines = [NOTICE.format("formats/ and envlint/readers/producers/"), "# Producers\n"]
    lines.append("Each heading is a name for `--input-format`. What a file lacks is not checked.")
    entries = {}
    for path in (ROOT / "envlint/readers/producers").glob("[a-z]*.py"):
        entries[path.stem.replace("_", "-")] = ast.get_docstring(ast.parse(path.read_bytes()))
    for path in (ROOT / "formats").glob("*.yaml"):
        comment = path.read_text(encoding="utf-8").partition("\n\n")[0]
        entries[path.stem] = re.sub(r"(?m)^# ?", "", comment)
    return "\n".join(lines + [f"\n## {name}\n\n{entries[name]}" for name in sorted(entries)]) + "\n"


PAGES = {
    "commands.md": commands_page,
    "facts.md": facts_page,
    "files.md": files_page,
    "measure.md": measure_page,
    "producers.md": producers_page,
    "rules.md": rules_page,
}


def _table(headings, rows):
    lines = [" | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) for row in rows]
    top = ["", f"| {' | '.join(headings)} |", "|" + "---|" * len(headings)]
    return [*top, *(f"| {each} |" for each in lines)] if rows else []


def _flag(option, context):
    flag, meaning = option.get_help_record(context)
    variable = f" Also `{option.envvar}`." if option.envvar else ""
    return f"`{flag}`", re.sub(r"; \S*x[<>]=\d+| +\[\S*x[<>]=\d+\]", "", meaning) + variable


def _shape(schema):
    return str(list(_keys(schema, "", {}))).replace("`*.", "`")


def _keys(schema, prefix, seen):
    """A part of a schema that recurs is written out only once."""
    inner, suffix = schema.get("items", schema), ""
    if "properties" not in inner and isinstance(inner.get("additionalProperties"), dict):
        inner, suffix = inner["additionalProperties"], "*."
    for name, field in inner.get("properties", {}).items():
        key, choices = f"{prefix}{suffix}{name}", field.get("items", field).get("enum", ())
        meaning = field.get("description", "").rstrip(".")
        one_of = (
            "One of " + ", ".join(f"`{each}`" for each in choices if each) if choices[1:] else ""
        )
        below = _shape(field)
        same = seen.get(below, "")
        yield f"`{key}`", ". ".join(filter(None, (meaning, one_of, same)))
        if not same and below != "[]":
            seen[below] = f"As `{key}`"
            yield from _keys(field, f"{key}.", seen)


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
