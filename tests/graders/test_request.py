import pytest

from envlint.audit.request import GenerationRequest


def test_a_run_that_an_earlier_release_left_unfinished_keeps_its_folder():
    request = GenerationRequest(name="sums", python="python", vf_eval_flags=("--timeout", "5"))
    same_run = request._replace(api_key="another", check_endpoint=False, allow_remote=True)
    assert request.resume_key == same_run.resume_key == "5a06fa686b1f"


SECRET = "correct-horse-battery"


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key": SECRET},
        {"env_args": {"search_api_key": SECRET}},
        {"env_args": {"judges": [{"headers": {"X-Api-Key": SECRET}}]}},
        {"env_args": {"search.token": SECRET}},
        {"env_args": {"api_keys": [SECRET]}},
        {"env_args": {"headers": {"Authorization": f"Bearer {SECRET}"}}},
        {"vf_eval_flags": ("--env.taskset.search-api-key", SECRET)},
        {"vf_eval_flags": (f"--env.taskset.password={SECRET}",)},
        {"vf_eval_flags": ("--header", f"X-Api-Key: {SECRET}")},
        {"vf_eval_flags": ("--client.headers", f'{{"Authorization": "Bearer {SECRET}"}}')},
    ],
)
def test_a_secret_is_hidden_however_the_run_was_given_it(settings):
    request = GenerationRequest(name="sums", python="python", **settings)
    assert request.redact_key(f"It is {SECRET}.") == "It is [redacted]."


@pytest.mark.parametrize(
    ("word", "settings"),
    [
        ("anything", {"api_key": "anything"}),
        ("ground_truth", {"env_args": {"columns": {"answer_key": "ground_truth"}}}),
        ("question_v2", {"env_args": {"columns": {"keys": ["question_v2"]}}}),
        ("--independent-scoring", {"vf_eval_flags": ("--no-api-key", "--independent-scoring")}),
        ("MY_JUDGE_KEY", {"vf_eval_flags": ("--env.judge.api-key-var", "MY_JUDGE_KEY")}),
    ],
)
def test_a_placeholder_or_a_setting_stays_in_the_rollouts(word, settings):
    request = GenerationRequest(name="sums", python="python", **settings)
    assert request.redact_key(f"Say {word}.") == f"Say {word}."
