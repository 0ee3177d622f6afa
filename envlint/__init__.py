"""A linter for reinforcement-learning environments.

The functions are the whole API, with `EnvlintError` and the types `Policy`, `Report`, `RunReport`,
`Verdict`, `Finding` and `Evidence`. A `Report` has the JSON report's keys as attributes, and
`to_dict()` gives that JSON. Its `checks` and `findings` span all its runs. `policy` is a name, a
path or what `load_policy` gives. `fields` is `--map` as a dictionary.
"""

from typing import TYPE_CHECKING

from envlint.errors import EnvlintError
from envlint.version import __version__

if TYPE_CHECKING:
    from envlint.api import lint, lint_rows, probe_rows, score
    from envlint.engine.results import Evidence, Finding, Report, RunReport, Verdict
    from envlint.policy.policy import Policy, load_policy

__all__ = [
    "EnvlintError",
    "Evidence",
    "Finding",
    "Policy",
    "Report",
    "RunReport",
    "Verdict",
    "__version__",
    "lint",
    "lint_rows",
    "load_policy",
    "probe_rows",
    "score",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # On first use, so that the command is ready for Ctrl-C before its slow imports begin.
        if name not in __all__:
            raise AttributeError(f"module 'envlint' has no attribute '{name}'")
        from envlint import api

        return getattr(api, name)
