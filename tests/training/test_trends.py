import pytest

from envlint.facts.document import Point
from envlint.facts.training.trends import compare_at
from envlint.policy.declarations import default_measure


def error_of(noise):
    values = [*noise, *(each + 1 for each in noise)]
    measure = default_measure()
    points = [Point(measure=measure, step=n, groups=4, value=v) for n, v in enumerate(values)]
    return compare_at(points, len(noise), len(noise))["error"]


def test_steps_that_drift_together_tell_less_than_the_same_steps_shuffled():
    drifting, alternating = [0.1] * 4 + [-0.1] * 4, [0.1, -0.1] * 4
    # Of 15 pairs of neighbours, 12 agree and 3 differ, beside 16 squares.
    assert error_of(drifting) / error_of(alternating) == pytest.approx((34 / 16) ** 0.5, abs=1e-4)
