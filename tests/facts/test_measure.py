import random

import pytest

from envlint.facts.statistics import percentile, share_lower_bound
from tests.support import BROKEN_TOOL, DATA, TRUNCATED, cache, write


@pytest.fixture
def query(cli):
    return lambda path, text: cli("facts", path, "--query", text).json


def test_stats_of_a_real_run(query):
    stats = query(TRUNCATED, "stats")
    assert (stats["rollouts"], stats["samples"], stats["errors"]) == (160, 20, 0)
    assert (stats["truncated"], stats["truncated_frac"]) == (116, 0.725)


def test_what_a_file_does_not_record_is_null(query):
    stats = query(DATA / "verifiers-0.1.5-truncated" / "results.jsonl", "stats")
    assert [stats[key] for key in ("errors", "error_frac", "truncated", "truncated_frac")] == [
        None
    ] * 4


def test_a_caches_timing_is_its_own_block(query):
    block = {"calls": 160, "mean_s": 9, "p50_s": 2, "p90_s": 8, "max_s": 99, "total_s": 1440}
    path = write("run.json", cache(timing=block))
    assert query(path, "[stats.timing, stats.tail_ratio, row_timing.mean_s]") == [block, 4, 1]


def test_tool_facts(query):
    (tool,) = query(BROKEN_TOOL, "tools")
    assert (tool["name"], tool["replies"], tool["failures"]) == ("add", 160, 120)


@pytest.mark.parametrize(
    ("right", "wrong", "metrics", "paid"),
    [
        (1, 0, False, 80),
        (1.2, 0.2, False, 80),
        (0, -1, False, 80),
        (10, 7, False, 80),
        (0.1, 0, False, 80),
        (0.2, 0.2, False, 0),
        (0, 0, False, 0),
        (1, 1, False, 160),
        (1, 0.5, True, 80),
    ],
)
def test_paid_means_better_than_a_wrong_answer(query, right, wrong, metrics, paid):
    def change(task, place):
        is_right = (task + place) % 2
        return {
            "reward": right if is_right else wrong,
            "metrics": {"correct": is_right} if metrics else {},
        }

    found = query(write("run.json", cache(change)), "[length(rollouts[?paid]), pay.metric]")
    assert found == [paid, "correct" if metrics else None]


def test_percentiles_are_not_interpolated():
    assert [percentile(range(10), share) for share in (0, 0.5, 0.9, 1)] == [0, 5, 9, 9]


def test_the_bound_counts_tasks_when_rollouts_agree_and_rollouts_when_they_do_not():
    clustered = share_lower_bound([(8, 8)] * 10 + [(0, 8)] * 10, 0.95)
    mixed = share_lower_bound([(3, 8), (5, 8)] * 10, 0.95)
    assert (round(clustered, 3), round(mixed, 3)) == (0.327, 0.436)
    assert share_lower_bound([(3, 8), (5, 8)], 0.5) == 0.5


def test_a_small_run_below_the_line_rarely_trips_the_bound():
    draw = random.Random(0)
    runs = [
        [(sum(draw.random() < 0.15 for _ in range(3)), 3) for _ in range(5)] for _ in range(2000)
    ]
    assert sum(share_lower_bound(run, 0.95) > 0.25 for run in runs) / len(runs) < 0.02
