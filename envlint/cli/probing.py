"""What `probe` and `audit --probe` share."""

from contextlib import ExitStack
from pathlib import Path

from envlint.cli.progress import showing_progress
from envlint.engine.lint import Job, measured
from envlint.engine.probes import Probes
from envlint.generate.player import NeedsModel
from envlint.generate.request import GenerationRequest
from envlint.generate.scripted_runs import save_probes
from envlint.policy.probes import declared_probes


def send_probes(
    job: Job, request: GenerationRequest, out: Path, place: str, saved_run: str | None = None
) -> Probes:
    """`place` is the path by which the policy's overrides and waivers apply."""
    measure = job.policy.measure(place)
    with ExitStack() as stack:
        listener = stack.enter_context(showing_progress())
        saved = saved_run and stack.enter_context(measured(saved_run, measure, job.policy.input))
        rollouts = saved["rollouts"] if saved and not saved["run"]["dummy"] else []
        try:
            save_probes(
                request, declared_probes(job.policy.layers), rollouts, measure, out, listener
            )
        except NeedsModel as error:
            return Probes(None, place, f"{error}, and probes stand in for only one model")
    return Probes(str(out), place)


def place_of(request: GenerationRequest, out: Path) -> str:
    """Beside the environment's source, where a path named that, and otherwise the probes' file."""
    return str(Path(request.import_from, request.env, out.name) if request.import_from else out)
