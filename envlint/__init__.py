"""A linter for reinforcement-learning environments."""

from typing import TYPE_CHECKING

from envlint.errors import EnvlintError
from envlint.version import __version__

if TYPE_CHECKING:
    from envlint.api import lint, lint_rows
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
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # On first use, so that the command is ready for Ctrl-C before its slow imports begin.
        if name not in __all__:
            raise AttributeError(f"module 'envlint' has no attribute '{name}'")
        from envlint import api

        return getattr(api, name)
