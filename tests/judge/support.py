"""For tests of how one answer travels, which need only the rules that ask for a verdict."""

from tests.support import write

JUDGED = [f"rollout_quality/{name}" for name in ("output-sense", "system-prompt", "task-clarity")]
_COUNTED = ("wrong-paid", "right-unpaid", "gaming", "environment-fault")
_OTHERS = ["rollout_quality/overlooked", *(f"rollout_quality/judged-{name}" for name in _COUNTED)]


def only_judging(*rules):
    ignored = {each: {"severity": "ignore"} for each in (*JUDGED, *_OTHERS) if each not in rules}
    return write(".envlint.yaml", {"rules": ignored})
