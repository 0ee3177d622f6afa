"""The flags that name a grader, and say how to run it."""

import json
import math
from collections.abc import Sequence
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from envlint.cli.options import SECONDS, combined, input_of
from envlint.errors import EnvlintError, Location, unknown
from envlint.graders.protocol import DEFAULT_MEMORY_GB, DEFAULT_TIMEOUT_S, Target
from envlint.graders.registry import interpreter, is_grader_file, locate
from envlint.language.yaml_files import Map, read_yaml
from envlint.paths import PACKAGE
from envlint.probes.pipeline import DEFAULT_BUDGET_S, Settings
from envlint.readers.datasets import TASK_FIELDS
from envlint.readers.values import Json
from envlint.records import Record

COUNT = click.IntRange(min=1)
_EXAMPLE = "envlint:example"
_IN_A_FILE = (*Target.__struct_fields__, "maps", *Settings.__struct_fields__, "replies", "out")


def _json_object(_: object, __: object, text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise click.BadParameter('write a JSON object, as in \'{"level": "hard"}\'')
    return value


environment_options = combined(
    click.option(
        "--python",
        metavar="PATH",
        envvar="ENVLINT_PYTHON",
        help="The venv that holds the grader, or its Python.  [default: envlint's own]",
    ),
    click.option(
        "-a",
        "--env-args",
        metavar="JSON",
        default="{}",
        callback=_json_object,
        help="Arguments for the environment, the task or the function.",
    ),
    click.option(
        "--allow-remote",
        is_flag=True,
        help="Let the grader use the hosted judges and sandboxes that it names.",
    ),
    click.option(
        "--max-concurrent",
        metavar="N",
        type=COUNT,
        default=8,
        show_default=True,
        help="Rollouts to run at once.",
    ),
)

samples_option = click.option(
    "-n", "--samples", metavar="N", type=COUNT, default=20, show_default=True, help="Tasks."
)

scripting_options = combined(
    click.option(
        "--data",
        metavar="PATH",
        help="A function's tasks: a table, or a folder that `datasets` saved.",
    ),
    click.option(
        "--grader-timeout",
        "timeout_s",
        metavar="SECONDS",
        type=SECONDS,
        default=DEFAULT_TIMEOUT_S,
        show_default=True,
        help="How long the grader may take over a scripted reply.",
    ),
    click.option(
        "--grader-memory",
        "memory_gb",
        metavar="GB",
        type=click.FloatRange(0, 1 << 20, min_open=True),
        default=DEFAULT_MEMORY_GB,
        show_default=True,
        help="How much more memory it may take, once it is loaded.",
    ),
)

probing_options = combined(
    click.option(
        "--right", metavar="COLUMN", help="The column that holds a whole right reply for each task."
    ),
    click.option(
        "--budget",
        "budget_s",
        metavar="SECONDS",
        type=click.FloatRange(0, 86400),
        help="The most time that the search may take; 0 sends only the listed probes.  "
        f"[default: {DEFAULT_BUDGET_S:g}, or 0 with a hosted judge]",
    ),
    click.option("--seed", metavar="N", type=int, default=0, help="The order of the search."),
)

out_option = click.option(
    "--out",
    "--cache",
    metavar="PATH",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to save the scored replies.  [default: in envlint's cache folder]",
)


class Named(Record):
    """A grader, with all that its file and the command line say of it."""

    target: Target
    maps: Sequence[str]  # the `--map` flags that are not for its table of tasks
    flags: Json  # the rest of the command's own
    written: str  # as the command line has it, which may be a file's path

    @property
    def settings(self) -> Settings:
        return Settings(**{k: v for k, v in self.flags.items() if k in Settings.__struct_fields__})


def split_at_flags(words: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """The command's own arguments, and those for vf-eval that followed `--`."""
    own = list(takewhile(lambda each: not each.startswith(("-", "@")), words))
    return own, tuple(words[len(own) :])


def read_target(name: str, extra: tuple[str, ...], maps: Sequence[str], flags: Json) -> Named:
    written, folder, flags = name, Path(), flags | {"maps": maps}
    name = str(PACKAGE / "examples" / "sums.grader.yaml") if name == _EXAMPLE else name
    if is_grader_file(name):
        folder, (name, flags) = Path(name).parent, _with_file(name, flags)
    if any(math.isnan(flags.get(each) or 0) for each in ("timeout_s", "memory_gb", "budget_s")):
        raise EnvlintError("--grader-timeout, --grader-memory and --budget must be numbers")
    maps = flags.pop("maps")
    of_tasks = [m for m in maps if flags.get("data") and m.partition("=")[0].lower() in TASK_FIELDS]
    own = {key: flags.pop(key) for key in Target.__struct_fields__ if key in flags}
    own |= {"python": interpreter(own["python"]), "columns": input_of(None, of_tasks).fields}
    target = locate(Target(name=name, vf_eval_flags=extra, **own), folder)
    if extra and target.kind != "verifiers":
        raise EnvlintError(
            f"flags after -- are for vf-eval, and {name} is no verifiers environment"
        )
    return Named(target, [each for each in maps if each not in of_tasks], flags, written)


def _with_file(path: str, flags: Json) -> tuple[str, Json]:
    """The target that a file names, and its flags under any that the command line gives."""
    content, context = read_yaml(Path(path), path), click.get_current_context()
    if not isinstance(content, Map):
        raise EnvlintError("write `target: rewards.py:accuracy`, and then flags", Location(path))
    # A file is written for `probe`, and the other commands take what they have a flag for.
    probe = import_module("envlint.cli.probe").command
    options = {o.opts[-1].lstrip("-"): o for o in probe.params if o.name in _IN_A_FILE}
    options["out"] = options.pop("cache")
    flags, target = dict(flags), None
    for written, value in content.items():
        key, where = written.lower().lstrip("-").replace("_", "-"), content.at(written)
        if key == "target":
            target = str(value)
        elif key not in options:
            raise EnvlintError(unknown("key", written, ["target", *options]), where)
        elif (name := options[key].name) in flags and value is not None:
            try:
                value = options[key].process_value(
                    context, _as_typed(name, value, Path(path).parent)
                )
            except click.BadParameter as error:
                raise EnvlintError(f"'{written}': {error.message}", where) from None
            if name == "maps":
                flags[name] = flags[name] or value
            elif context.get_parameter_source(name) is not ParameterSource.COMMANDLINE:
                flags[name] = value
    if target is None:
        raise EnvlintError("missing key 'target', such as rewards.py:accuracy", content.where)
    return target, flags


def _as_typed(name: str, value: Any, folder: Path) -> Any:
    """A file's value as a command line would have it. Its paths start from its own folder."""
    if name == "maps":
        pairs = map("{0[0]}={0[1]}".format, value.items()) if isinstance(value, Map) else None
        return list(map(str, pairs or (value if isinstance(value, list) else [value])))
    text = json.dumps(value) if isinstance(value, Map | list) else str(value)
    is_path = name in ("data", "replies", "out") or (name == "python" and (folder / text).exists())
    return str(folder / Path(text).expanduser()) if is_path and "://" not in text else text
