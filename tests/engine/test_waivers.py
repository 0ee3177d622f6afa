import pytest

from tests.support import cache, cut, write

WAIVER = {
    "rule": "rollout_quality/truncation",
    "reason": "R",
    "owner": "O",
    "expires": "2099-01-01",
}


def capped(*caps):
    """A run of which half is truncated, and a waiver for each of these shares."""
    write(".envlint.yaml", {"waivers": [WAIVER | {"params": {"fail_frac": each}} for each in caps]})
    return write("rollouts.json", cache(cut(4)))


def states(cli, path):
    return [each["state"] for each in cli("check", path, "--format", "json").json["waivers"]]


@pytest.mark.parametrize("is_accepted", [False, True])
def test_a_waiver_that_a_finding_exceeds_is_not_called_unused(cli, is_accepted):
    path = capped(0.3)
    assert "beyond the cap" in " ".join(cli("check", path).out.split())
    if is_accepted:
        cli("accept", path)
    result = cli("check", path)
    assert (result.code, "unused" in result.out) == (int(not is_accepted), False)
    assert states(cli, path) == ["used"]


def test_a_waiver_is_unused_beside_another_that_lowers_the_finding(cli):
    assert states(cli, capped(0.3, 0.6)) == ["unused", "used"]
