from envlint.graders.matching import match_tasks
from tests.graders.stand_in import task


def game(number, **info):
    return task(number, "Guess my number.", "", "", info)


def test_tasks_that_share_a_prompt_are_told_apart_by_their_metadata():
    saved = [game(0, secret=7), game(1, secret=3, guesses=4)]
    assert match_tasks(saved, [game(0, secret=3), game(1, secret=5), game(2, secret=7)]) == [2, 0]


def test_with_no_metadata_saved_they_go_by_their_ids():
    assert match_tasks([game(1)], [game(0, secret=3), game(1, secret=5)]) == [1]


def test_a_prompt_that_no_task_has_matches_none():
    assert match_tasks([task(0, "Who?", "", "")], [game(0)]) == [None]
