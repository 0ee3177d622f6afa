import os
from pathlib import Path
from typing import Any

import click

from envlint.audit.caches import find_default_cache
from envlint.audit.request import GenerationRequest
from envlint.cli import targets
from envlint.cli.linting import deliver, prepare, ready_for
from envlint.cli.options import lint_options, take_lint_options
from envlint.engine.batch import build_report, with_baseline
from envlint.engine.lint import lint_cache, measured
from envlint.errors import EnvlintError, Location
from envlint.graders.caches import scored_path
from envlint.graders.protocol import NeedsModel, Target
from envlint.progress import showing_status
from envlint.readers.runs import find_one_run
from envlint.rescore import save_rescored


@click.command("rescore")
@click.argument("words", metavar="GRADER [RUN] [-- VF-EVAL FLAG...]", nargs=-1, required=True)
@targets.scripting_options
@targets.environment_options
@click.option("--model", metavar="NAME", help="With no RUN, the model whose cache to use.")
@targets.out_option
@lint_options
def command(words: tuple[str, ...], model: str | None, out: Path | None, **flags: Any) -> int:
    """Score a saved run again, with the grader as it is now.

    The saved replies are replayed turn by turn, with no model, into a new cache, which is reported
    against the old run. GRADER is as for `probe`. RUN is by default the cache that `envlint audit`
    would use.
    """
    options = take_lint_options(flags)
    if options.baseline:
        raise EnvlintError("--baseline: the run that is re-scored is the baseline")
    names, extra = targets.split_at_flags(words)
    if len(names) not in (1, 2):
        raise EnvlintError("name one grader and one run; flags for vf-eval go after --")
    named = targets.read_target(names[0], extra, options.maps, flags)
    target, job = named.target, prepare(options._replace(maps=tuple(named.maps)))
    run = find_one_run(names[1], job.policy.input) if names[1:] else _default_run(target, model)
    out = out or scored_path(target, "rescored", os.path.realpath(run))
    if os.path.realpath(out) == os.path.realpath(run):
        raise EnvlintError("--out must be a new file; the old run is never changed", Location(run))

    data = [target.data] if isinstance(target.data, str) else []
    job = with_baseline(job, run, [run])
    job = ready_for(
        [str(out)], job, options._replace(baseline=run), also_read=[*data, named.written]
    )
    measure = job.policy.measure(run)
    with (
        measured(run, measure, job.policy.input) as saved,
        showing_status() as listener,
    ):
        if saved["run"]["dummy"]:
            raise EnvlintError("these replies are made up; re-score a real run", Location(run))
        try:
            replay = save_rescored(target, saved, run, measure, out, listener)
        except NeedsModel as error:
            raise EnvlintError(f"{error}, so saved replies alone cannot be replayed") from None
        notes = list(replay.notes_on_changed_tasks())
    report = lint_cache(job, str(out), place=run)
    if report.baseline:
        compared = report.baseline._replace(moved=replay.moved(), left_out=replay.left_out())
        report = report._replace(baseline=compared, notes=[*report.notes, *notes])
    return deliver(build_report(job.policy, [report]), job, options)


def _default_run(target: Target, model: str | None) -> str:
    if cache := find_default_cache(GenerationRequest(model=model, **target._asdict())):
        return str(cache.path)
    raise EnvlintError(
        f"`envlint audit` has no cache of '{target.name}' with these arguments; name the run, "
        f"as in `envlint rescore {target.name} rollouts.json`"
    )
