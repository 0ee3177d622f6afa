"""Times that a file holds, and that are not those of its rollouts."""

import pytest

from tests.support import cache, results, write

BLOCK = {"calls": 160, "mean_s": 90, "p50_s": 80, "p90_s": 99, "max_s": 99, "total_s": 14400}
PHASES = "rollouts[0].[latency_s, setup_s, generation_s, model_s, env_s, scoring_s]"


def table(seconds):
    return [{"prompt": "Q", "completion": "A", "reward": 1, "latency_s": each} for each in seconds]


def legacy(**timing):
    return results(lambda *_: {"timing": timing}, tasks=2)


def spans(**seconds):
    return legacy(**{phase: {"duration": each} for phase, each in seconds.items()})


def trace(**timing):
    nodes = [{"message": {"role": "assistant", "content": "A"}, "sampled": True}]
    timing = {"start": 100, "agent": {"start": 100, "end": 102}} | timing
    return [{"task": {"data": {}}, "nodes": nodes, "ok": True, "rewards": {}, "timing": timing}]


@pytest.mark.parametrize(
    ("run", "times"),
    [
        (table([-3, 2]), [None] * 6),
        (table([0, 2]), [None] * 6),
        (legacy(generation_ms=1000, scoring_ms=-5000), [1, None, 1, None, None, None]),
        (spans(setup=-1, generation=2, model=-1, env=-1, scoring=-9), [2, None, 2, *[None] * 3]),
        (trace(scoring={"start": 102, "end": 50}), [2, 0, 2, None, None, None]),
        (cache(lambda *_: {"phases": {"env_s": -1}}), [1, *[None] * 5]),
    ],
)
def test_a_negative_time_was_not_measured(cli, facts, run, times):
    path = write("run.json", run)
    assert facts(path, PHASES) == times
    assert cli("check", path, "--baseline", path).code in (0, 1)


def test_a_negative_figure_of_a_timing_block_is_taken_from_the_rows(facts):
    path = write("run.json", cache(timing=BLOCK | {"p90_s": -4}))
    assert facts(path, "stats.timing") == BLOCK | {"p90_s": 1}


@pytest.mark.parametrize("tasks", [5, 19, 40])
def test_a_cache_that_was_trimmed_or_merged_is_timed_by_its_rows(cli, tasks):
    path = write("run.json", cache(tasks=tasks, timing=BLOCK))
    run = cli("check", path, "--check", "latency", "--format", "json").run
    assert (run["stats"]["timing"]["calls"], run["stats"]["timing"]["mean_s"]) == (8 * tasks, 1)
    (finding,) = run["findings"]
    assert finding["rule"] == "latency/timing-mismatch"
    assert "160 calls" in finding["message"]
    assert "The rows' figures are the ones reported." in finding["message"]


def test_a_block_alone_times_a_cache_only_until_it_is_trimmed(facts):
    def mean_of(tasks):
        untimed = cache(lambda *_: {"latency_s": None}, tasks=tasks, timing=BLOCK)
        return facts(write("run.json", untimed), "stats.timing.mean_s")

    assert (mean_of(20), mean_of(5)) == (90, None)
