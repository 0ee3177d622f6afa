"""Describe the installed envlint's interface, one fact a line, by its CLI and public API alone.

Run as a script with a release of envlint on the path, it writes interface/*.txt. Do that only when
a release is made, and check that the diff only adds lines.
"""

import contextlib
import inspect
import io
import json
import re
import tempfile
from pathlib import Path

import envlint
from envlint.cli.main import run

HERE = Path(__file__).parent
STORED_RUN = HERE / "cache" / "rollouts"
_KINDS = {bool: "boolean", int: "number", float: "number", str: "string", list: "list"}


def output_of(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert run(list(arguments)) == 0, arguments
    return out.getvalue()


def commands():
    yield from _flags("envlint", output_of("--help"))
    for name in re.findall(r"(?m)^  (\w+)", output_of("--help").partition("\nCommands:")[2]):
        yield f"envlint {name}"
        yield from _flags(f"envlint {name}", output_of(name, "--help"))


def _flags(command, help_text):
    entries = re.findall(r"(?m)^  (-[\w-]+(?:, -[\w-]+)*)( \S+)?(.*(?:\n   .*)*)", help_text)
    for spellings, value, description in entries:
        names = spellings.split(", ")
        yield from (f"{command} {name}{' VALUE' if value else ''}" for name in names)
        flag = f"{command} {next(name for name in names if name.startswith('--'))}"
        if value.startswith(" ["):
            yield from (f"{flag} accepts {choice}" for choice in value.strip(" []").split("|"))
        # A default of several words describes it, and may be reworded.
        if default := re.search(r"\[default:\s+([^\s;\]]+)[;\]]", description):
            yield f"{flag} defaults to {default[1]}"


def rule_ids():
    return re.findall(r"(?m)^(\S+/\S+) ", output_of("rules", "--policy", "envlint:recommended"))


def rules():
    for rule in rule_ids():
        yield rule
        explained = output_of("explain", rule, "--policy", "envlint:recommended")
        for name, value in re.findall(r"(?m)^  (\w+) = (.*) \(set at ", explained):
            if name == "severity":
                continue
            kind = _KINDS[type(json.loads(value))]
            yield f"{rule} {name}: {kind}"
            if kind == "number" and (side := _stricter_side(rule, name)):
                yield f"{rule} {name} is stricter when {side}"


def _stricter_side(rule, param):
    """The one direction in which a team may move a locked value, if there is one."""
    allowed = []
    with tempfile.TemporaryDirectory() as folder:
        lock, team = Path(folder, "lock.yaml"), Path(folder, "team.yaml")
        lock.write_text(json.dumps({"rules": {rule: {"params": {param: 0.6}, "locked": True}}}))
        for side, value in {"lower": 0.5, "higher": 0.7}.items():
            team.write_text(json.dumps({"rules": {rule: {"params": {param: value}}}}))
            with contextlib.suppress(envlint.EnvlintError):
                envlint.load_policy(team, enforce=[lock])
                allowed.append(side)
    return allowed[0] if len(allowed) == 1 else None


def report():
    return _fields(json.loads(output_of("schema", "report")), "")


def facts():
    return _fields(json.loads(output_of("schema", "facts")), "")


def _fields(schema, path):
    if path:
        types = schema.get("type", "any")
        yield f"{path}: {types if isinstance(types, str) else ' or '.join(sorted(types))}"
    yield from (f"{path} can be {json.dumps(value)}" for value in schema.get("enum", ()))
    for name, field in schema.get("properties", {}).items():
        yield from _fields(field, f"{path}.{name}".lstrip("."))
    for key, suffix in {"items": "[]", "additionalProperties": ".*"}.items():
        if isinstance(schema.get(key), dict):
            yield from _fields(schema[key], path + suffix)


def api():
    for name in envlint.__all__:
        yield f"envlint.{name}"
        if inspect.isfunction(function := getattr(envlint, name)):
            yield from _parameters(f"envlint.{name}", function)
    # A Policy is only passed back to lint(), so its attributes are not part of the interface.
    linted = envlint.lint(STORED_RUN, HERE / "project" / "flag-unpaid.yaml")
    finding = next(each for each in linted.findings if each.rule == "review/unpaid")
    records = (linted, linted.runs[0], linted.checks[0], finding, finding.evidence[0])
    for record in (*records, envlint.EnvlintError("message")):
        for name in sorted(set(dir(record)) - {*dir(tuple), *dir(Exception)}):
            if name.startswith("_"):
                continue
            yield f"{type(record).__name__}.{name}"
            if inspect.ismethod(method := getattr(record, name)):
                yield from _parameters(f"{type(record).__name__}.{name}", method)


def _parameters(name, function):
    parameters = inspect.signature(function).parameters.values()
    required = [each.name for each in parameters if each.default is each.empty]
    yield f"{name}() requires {', '.join(required) or 'nothing'}"
    for position, each in enumerate(parameters, start=1):
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{name}() takes {each.name} in position {position}"
        if each.kind is not each.POSITIONAL_ONLY:
            default = "" if each.default is each.empty else repr(each.default)
            yield f"{name}() takes {each.name}={default}"


AREAS = {each.__name__: each for each in (commands, rules, report, facts, api)}

if __name__ == "__main__":
    for area, describe in AREAS.items():
        lines = "".join(f"{line}\n" for line in describe())
        (HERE / "interface" / f"{area}.txt").write_text(lines, encoding="utf-8")
