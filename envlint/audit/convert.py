"""Turn vf-eval's results into rlenv-audit's cache, with the keys that its format lacks."""

from collections.abc import Sequence
from math import ceil, comb
from pathlib import Path
from statistics import fmean

from envlint.audit import run_folder
from envlint.audit.request import GenerationRequest
from envlint.facts.pipeline import build_document
from envlint.facts.rows import Rollout, Sample
from envlint.graders.caches import FORMAT_VERSION, cached_sample
from envlint.graders.process import verifiers_version
from envlint.policy.declarations import default_measure
from envlint.readers.registry import open_run
from envlint.readers.values import Json, number

_PASS_THRESHOLD = 0.5  # verifiers' default


def build_cache(request: GenerationRequest, folder: Path, rows: Path, final_folder: Path) -> Json:
    """`rows` is the results file in the run's `folder`, which will be moved to `final_folder`."""
    with open_run(str(rows)) as reader:
        # The tasks and each rollout's own time are those that linting the results would give.
        document = build_document(reader, str(rows), default_measure())
        header = reader.header()
        samples = [_sample(each) for each in document["samples"]]
    planned = run_folder.planned_rollouts(folder)
    is_legacy = header.format == "results"
    # Legacy vf-eval starts all of a task's rollouts together, which rounds the concurrency up.
    group = request.rollouts if is_legacy else 1
    threshold = number(run_folder.metadata(rows).get("pass_threshold"))
    cache: Json = {
        "env_id": request.name,
        "model": request.model,
        "endpoint": request.endpoint,
        "endpoint_discovered": False,
        "engine": "vf-eval",
        "dummy": False,
        "n_samples": len(samples),
        "k": request.rollouts,
        "max_concurrent": request.max_concurrent,
        "timing": document["row_timing"] or {},
        "metrics": _summary([each.rollouts for each in document["samples"]], threshold),
        "max_tokens": header.max_tokens and int(header.max_tokens),
        "temperature": header.temperature,
        "planned_rollouts": round(planned * header.rollouts_per_episode)
        if planned
        else max(
            len({each.task_id for each in document["samples"]}) * request.rollouts,
            len(document["rollouts"]),
        ),
        "dropped": header.dropped,
        # v1 records a reward function's exception as the rollout's error instead.
        "reward_errors": run_folder.reward_errors(folder) if is_legacy else None,
        "envlint": {
            "version": FORMAT_VERSION,
            "verifiers": verifiers_version(folder),
            "variant": request.variant,
            "source": run_folder.saved_source_digest(folder) or None,
            "concurrency": ceil(request.max_concurrent / group) * group,
            "raw": str(final_folder / rows.relative_to(folder)),
        },
        "samples": samples,
    }
    if request.dummy:
        return _as_dummy(cache)
    was_ignored = header.max_tokens and run_folder.ran_past_cap(folder, header.max_tokens)
    return _as_uncapped(cache) if was_ignored else cache


def _sample(sample: Sample) -> Json:
    timed = [each.transcript()._replace(latency_s=each.latency_s) for each in sample.rollouts]
    return cached_sample(sample.sample, timed)


def _summary(tasks: Sequence[Sequence[Rollout]], threshold: float | None) -> Json:
    """rlenv-audit's `metrics`, which v1 does not compute. pass@k is given for k = 1, 2, 4..."""
    threshold = _PASS_THRESHOLD if threshold is None else threshold
    rollouts = [each for task in tasks for each in task]
    counts = [(len(task), sum((e.reward or 0) >= threshold for e in task)) for task in tasks]
    smallest = min(size for size, _ in counts)
    ks = [2**power for power in range(smallest.bit_length())] if smallest > 1 else []
    return {
        "avg_reward": fmean([each.reward or 0.0 for each in rollouts]),
        "avg_error": fmean([each.error is not None for each in rollouts]),
        "pass_at_k": {
            str(k): fmean([1 - comb(n - passed, k) / comb(n, k) for n, passed in counts])
            for k in ks
        },
        "pass_all_k": {
            str(k): fmean([comb(passed, k) / comb(n, k) for n, passed in counts]) for k in ks
        },
    }


def _as_uncapped(cache: Json) -> Json:
    """Or the rules would take each long reply for one that the cap had cut."""
    for sample in cache["samples"]:
        for rollout in sample["rollouts"]:
            rollout.pop("max_tokens", None)
    cache["envlint"]["ignored_max_tokens"] = cache["max_tokens"]
    return cache | {"max_tokens": None}


def _as_dummy(cache: Json) -> Json:
    for sample in cache["samples"]:
        for rollout in sample["rollouts"]:
            rollout.update(latency_s=0.0, phases={})
    del cache["metrics"], cache["max_concurrent"]
    return cache | {"endpoint": "dummy", "engine": "dummy", "dummy": True, "timing": {}}
