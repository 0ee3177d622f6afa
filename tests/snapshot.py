"""What envlint finds in each run that the project holds. `make snapshot` writes it again."""

from pathlib import Path

import envlint
from envlint.readers.search import find_runs

ROOT = Path(__file__).parent.parent
FILE = ROOT / "tests" / "snapshot.txt"


def describe(path):
    (run,) = envlint.lint(path, "envlint:recommended").runs
    lines = [f"{Path(path).parent.relative_to(ROOT).as_posix()}: {run.status}"]
    for finding in run.findings:
        cause = f", explained by {finding.explained_by}" if finding.explained_by else ""
        lines.append(f"  {finding.severity} {finding.rule}{cause}")
    return "\n".join(lines) + "\n"


def current():
    folders = (ROOT / "envlint" / "examples", ROOT / "tests" / "data")
    return "".join(describe(path) for folder in folders for path in find_runs(str(folder)))


if __name__ == "__main__":
    FILE.write_text(current(), encoding="utf-8")
