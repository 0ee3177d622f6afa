import socket

import pytest

from envlint.errors import EnvlintError
from envlint.generate import endpoint_check
from envlint.generate.endpoint_check import check_endpoint, first_model
from envlint.generate.request import GenerationRequest
from tests.generate.endpoint import HANG_UP, KEY, MODEL
from tests.support import HOSTILE


def request_to(url, model=MODEL, key=""):
    return GenerationRequest(env="sums", python="python", endpoint=url, api_key=key, model=model)


def error_of(request):
    with pytest.raises(EnvlintError) as raised:
        check_endpoint(request)
    return str(raised.value)


def test_a_dead_endpoint(cli, dead_url, tmp_path):
    result = cli("audit", "sums", "--endpoint", dead_url, "--model", MODEL, "--cache", "c.json")
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert f"{dead_url} cannot be reached" in result.err
    assert not (tmp_path / "c.json").exists()


def test_an_endpoint_that_never_answers(monkeypatch):
    monkeypatch.setattr(endpoint_check, "_LIST_TIMEOUT_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        assert "did not answer in time" in error_of(request_to(url))


def test_a_wrong_key_is_not_echoed(endpoint):
    endpoint.key = "another"
    assert error_of(request_to(endpoint.url, key=KEY)).endswith(
        "refused the API key (HTTP 401: Incorrect API key provided: [redacted])"
    )
    assert "needs an API key" in error_of(request_to(endpoint.url))


def test_a_model_that_is_not_listed(endpoint):
    assert "unknown model 'scriptd'; did you mean 'scripted'?" in error_of(
        request_to(endpoint.url, "scriptd")
    )


@pytest.mark.parametrize("listed", [None, [], ["models/scripted"], ["other", "scripted:latest"]])
def test_a_model_may_be_listed_in_other_ways_or_not_at_all(endpoint, listed):
    endpoint.models = listed
    check_endpoint(request_to(endpoint.url))
    assert [each["max_tokens"] for each in endpoint.checks] == [1]


@pytest.mark.parametrize(
    ("status", "message", "cause"),
    [
        (404, "The model `scripted` does not exist.", "does not serve the model 'scripted'"),
        (400, "Invalid model name", "does not serve the model 'scripted'"),
        (400, "API key not valid", "needs an API key"),
        (404, "Not Found", "a base URL usually ends in /v1"),
        (402, "Out of credit", "failed a one-token request (HTTP 402: Out of credit)"),
    ],
)
def test_a_refusal_gives_its_cause(endpoint, status, message, cause):
    endpoint.refuse = lambda _: (status, message)
    assert cause in error_of(request_to(endpoint.url))


@pytest.mark.parametrize("refusal", [HANG_UP, (500, "Out of memory"), (200, "Not a completion")])
def test_other_failures_stop_the_run_only_if_the_model_is_not_listed(endpoint, refusal):
    endpoint.refuse = lambda _: refusal
    assert "failed a one-token request" in check_endpoint(request_to(endpoint.url))
    endpoint.models = None
    assert error_of(request_to(endpoint.url))


@pytest.mark.parametrize("refusal", [(429, "Slow down"), (400, "Unsupported: 'max_tokens'")])
def test_a_busy_or_fussy_endpoint_is_alive(endpoint, refusal):
    endpoint.refuse = lambda _: refusal
    assert check_endpoint(request_to(endpoint.url)) is None
    assert endpoint.checks


def test_the_endpoint_cannot_write_to_the_terminal(cli, endpoint):
    endpoint.refuse = lambda _: (403, HOSTILE * 50)
    err = cli("rollouts", "sums", "--endpoint", endpoint.url).err
    assert err.removesuffix("\n").isprintable()
    assert len(err) < 600


def test_the_default_model_is_the_first_listed(endpoint):
    endpoint.models = ["one", "two"]
    assert first_model(request_to(endpoint.url)) == "one"
    endpoint.models = None
    with pytest.raises(EnvlintError, match="name one with --model"):
        first_model(request_to(endpoint.url))


def test_the_check_can_be_skipped(cli, endpoint, imitation):
    flags = ["--endpoint", endpoint.url, "--model", "unlisted", "-k", 1, "--no-probe"]
    assert (cli("rollouts", "sums", *flags).code, endpoint.checks) == (0, [])
