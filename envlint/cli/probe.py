from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from envlint.cli import targets
from envlint.cli.linting import deliver, prepare, ready_for
from envlint.cli.options import lint_options, take_lint_options
from envlint.engine.batch import build_report
from envlint.engine.lint import Job, measured
from envlint.engine.probes import Probes, lint_probes
from envlint.graders.caches import scored_path
from envlint.graders.protocol import NeedsModel, Target
from envlint.policy.probes import declared_probes
from envlint.probes.pipeline import save_probes
from envlint.progress import showing_progress


@click.command("probe")
@targets.environment_options
@targets.vf_eval_flags
@targets.samples_option
@targets.grader_timeout_option
@targets.out_option
@lint_options
def command(samples: int, out: Path | None, **flags: Any) -> int:
    """Ask an environment's grader, with no model.

    Sends the gold, junk, wrong and hedged answers through the real parser, rubric and weights.
    ENV is the name of an installed environment, or the path of its file or folder.
    """
    options = take_lint_options(flags)
    target = targets.read_target(**flags)
    out = out or scored_path(target, "probes")
    job = ready_for([str(out)], prepare(options), options)
    probes = send_probes(job, target, samples, out, place_of(target, out))
    return deliver(build_report(job.policy, [lint_probes(job, probes, target.name)]), job, options)


def send_probes(
    job: Job, target: Target, samples: int, out: Path, place: str, saved_run: str | None = None
) -> Probes:
    """`place` is the path by which the policy's overrides and waivers apply."""
    measure = job.policy.measure(place)
    with ExitStack() as stack:
        listener = stack.enter_context(showing_progress())
        saved = saved_run and stack.enter_context(measured(saved_run, measure, job.policy.input))
        rollouts = saved["rollouts"] if saved and not saved["run"]["dummy"] else []
        try:
            save_probes(
                target,
                samples,
                declared_probes(job.policy.layers),
                rollouts,
                measure,
                out,
                listener,
            )
        except NeedsModel as error:
            return Probes(None, place, f"{error}, and probes stand in for only one model")
    return Probes(str(out), place)


def place_of(target: Target, out: Path) -> str:
    """Beside the environment's source, where a path named that, and otherwise the probes' file."""
    return str(Path(target.import_from, target.name, out.name) if target.import_from else out)
