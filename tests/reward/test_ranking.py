from envlint.engine.rule_tests import document_from
from envlint.policy.declarations import default_measure


def test_one_outlier_does_not_decide_what_the_reward_teaches():
    """A pair counts for no more than a success is worth, however wide its gap."""
    rollouts = [
        {"text": "\\boxed{$gold}", "reward": 1, "repeat": 40},
        {"text": "So \\boxed{$wrong}", "reward": 0, "repeat": 40},
        {"text": "I went on and on, and got \\boxed{$wrong}", "reward": 1000},
    ]
    ranking = document_from({"rollouts": rollouts}, "given", default_measure())["ranking"]
    by_trait = {each["trait"]: each["explains_frac"] for each in ranking}
    # 80 pairs put the right answer first, and the outlier's 4 put it last or tie.
    assert by_trait["correctness"] == round((80 - 2) / 84, 4)
