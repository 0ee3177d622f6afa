"""A project with one of everything that a CI format must show."""

from envlint import lint, load_policy
from envlint.reports.formats import Context, render
from tests.support import DUMMY, TRUNCATED, cache, cut, write

POLICY = """\
version: 1
waivers:
  - {rule: rollout_quality/truncation, files: [waived/**], reason: Long proofs, owner: "@maths", expires: 2999-01-01}
  - {rule: latency/slow-mean, reason: Cold start, owner: "@infra", expires: 2001-01-01}
  - {rule: latency/heavy-tail, reason: Retries, owner: "@infra", expires: 2999-01-01}
"""  # noqa: E501


def one_of_everything():
    write(".envlint.yaml", POLICY)
    write("cut/rollouts.json", cache(cut(4)))
    write("dummy/rollouts.json", DUMMY.read_bytes())
    write("torn/rollouts.json", "{")
    write("waived/rollouts.json", cache(cut(4)))


def remarks_on_everything(error, warning, note):
    """The level, name and file of what must be shown of it, in a format's own levels."""
    return {
        (error, "unreadable", "torn/rollouts.json"),
        (error, "rollout_quality/truncation", "cut/rollouts.json"),
        (warning, "waiver", ".envlint.yaml"),
        (note, "waiver", ".envlint.yaml"),
        (note, "not-applicable", "dummy/rollouts.json"),
        (note, "not-checked", "cut/rollouts.json"),
        (note, "waived", "waived/rollouts.json"),
    }


def render_many(name, count):
    """A format's report on that many failed runs, without the wait of linting them."""
    report = lint(TRUNCATED)
    (error,) = report.findings
    findings = [error, error._replace(rule="rollout_quality/repetition", severity="warning")]
    runs = [
        report.runs[0]._replace(findings=findings, path=f"env{i}/results.jsonl")
        for i in range(count)
    ]
    return render(name, report._replace(runs=runs), Context(load_policy()))
