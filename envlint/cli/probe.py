from pathlib import Path
from typing import Any

import click

from envlint.cli import generating
from envlint.cli.linting import deliver, prepare, ready_for
from envlint.cli.options import LintOptions, lint_options
from envlint.engine.batch import build_report
from envlint.engine.probes import lint_probes
from envlint.generate.caches import scripted_path


@click.command("probe")
@generating.environment_options
@generating.vf_eval_flags
@generating.samples_option
@generating.grader_timeout_option
@generating.out_option
@lint_options
def command(out: Path | None, **flags: Any) -> int:
    """Ask an environment's grader, with no model.

    Sends the gold, junk, wrong and hedged answers through the real parser, rubric and weights.
    ENV is the name of an installed environment, or the path of its file or folder.
    """
    from envlint.cli.probing import place_of, send_probes

    options = LintOptions(**{name: flags.pop(name) for name in LintOptions.__struct_fields__})
    request = generating.read_request(**flags)
    out = out or scripted_path(request, "probes")
    job = ready_for([str(out)], prepare(options), options)
    probes = send_probes(job, request, out, place_of(request, out))
    return deliver(build_report(job.policy, [lint_probes(job, probes, request.env)]), job, options)
