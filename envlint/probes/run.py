"""Probe a grader under a policy, with or without a saved run to take right replies from."""

from contextlib import ExitStack
from pathlib import Path

from envlint.engine.lint import Job, measured
from envlint.engine.probes import Probes
from envlint.graders.matching import with_tasks_of
from envlint.graders.protocol import NeedsModel, Target
from envlint.policy.probes import declared_probes
from envlint.probes.pipeline import Settings, save_probes
from envlint.progress import Listener


def send_probes(
    job: Job,
    target: Target,
    settings: Settings,
    out: Path,
    place: str,
    saved_run: str | None,
    listener: Listener,
) -> Probes:
    """`place` is the path by which the policy's overrides and waivers apply."""
    measure, specs = job.policy.measure(place), declared_probes(job.policy.layers)
    with ExitStack() as stack:
        saved = saved_run and stack.enter_context(measured(saved_run, measure, job.policy.input))
        rollouts = saved["rollouts"] if saved and not saved["run"]["dummy"] else []
        target = with_tasks_of(saved, saved_run, target) if saved and saved_run else target
        try:
            save_probes(target, settings, specs, rollouts, measure, out, listener)
        except NeedsModel as error:
            return Probes(None, place, f"{error}, and probes stand in for only one model")
    return Probes(str(out), place)


def place_of(target: Target, out: Path) -> str:
    """Beside the grader's source, where a path named that, and otherwise the probes' file."""
    return str(Path(target.home, Path(target.name).name, out.name) if target.home else out)
