from dataclasses import replace

from envlint.generate.request import GenerationRequest


def test_a_run_that_an_earlier_release_left_unfinished_keeps_its_folder():
    request = GenerationRequest(env="sums", python="python", vf_eval_flags=("--timeout", "5"))
    same_run = replace(request, api_key="another", check_endpoint=False, allow_remote=True)
    assert request.resume_key == same_run.resume_key == "5a06fa686b1f"
