"""Fuzz one of tests/targets.py with atheris: python -m tests.fuzz TARGET SECONDS"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["envlint"]):
    from envlint.policy.policy import default_policy
    from tests import targets
    from tests.readers import samples

ROOT = Path(__file__).parent.parent


def seeds(target):
    rules = default_policy().rules.values()
    if target == "run":
        rollout = {"text": "\\boxed{1}", "reward": 1, "latency_s": 1, "error": None}
        sample = {"index": 0, "prompt": "Q", "answer": "1", "rollouts": [rollout] * 2}
        rows = (path.read_text().partition("\n")[0] for path in ROOT.glob("tests/data/*/*.jsonl"))
        return [
            json.dumps({"timing": {"mean_s": 1}, "samples": [sample]}, indent=1),
            *rows,
            *(save(samples.table_rows(tasks=1)) for save in samples.CONTAINERS.values()),
            *(pack(b"prompt,completion,reward\nQ,A,1") for pack in samples.COMPRESSIONS.values()),
            samples.inspect_zip([samples.inspect_sample()]),
        ]
    if target == "producer":
        return [bytes([number, 0, 1, 0]) for number in range(16)]
    if target == "mapping":
        return [path.read_text() for path in ROOT.glob("formats/*.yaml")]
    if target == "accepted":
        return [
            "accepted: [{environment: a, rule: b/c, subject: 'd e', severity: error, reason: f}]"
        ]
    if target == "words":
        return [
            'So {"verdict": "pass", "reason": "R"}',
            "git@host:a/b.git",
            "a/step_1/b.csv",
            "-1/2",
        ]
    if target == "policy":
        return [path.read_text() for path in ROOT.glob("policies/*.yaml")]
    if target == "query":
        return [query for rule in rules for query in rule.names.lets.values()]
    if target == "expression":
        return [
            "share_at_least(rows) > 0.1 and s in ['a']",
            "{n / 2:.0%} {count(rows, 'a')} {clip(s, 2)}",
        ]
    return [
        "1/2\0So \\boxed{\\frac{1}{2}}",
        "B\0<answer>(B)</answer>",
        "[1]\0#### [1]",
        "Paris\0Answer: it is Paris.",
    ]


def main(target, seconds):
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds(target)):
            Path(corpus, str(number)).write_bytes(
                seed if isinstance(seed, bytes) else seed.encode()
            )
        limits = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=8000", "-verbosity=0"]
        findings = f"-artifact_prefix={ROOT}/.tools/{target}-"
        atheris.Setup(
            [sys.argv[0], *limits, findings, "-print_final_stats=1", corpus],
            getattr(targets, target),
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
