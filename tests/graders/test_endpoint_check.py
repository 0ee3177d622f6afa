import re
import socket

import pytest

from envlint.audit import endpoint_check
from envlint.audit.endpoint_check import Checked, check_endpoint, first_model
from envlint.audit.request import GenerationRequest
from envlint.errors import EnvlintError
from tests.graders.endpoint import HANG_UP, KEY, MODEL
from tests.support import HOSTILE


def request_to(url, model=MODEL, key=""):
    return GenerationRequest(name="sums", python="python", endpoint=url, api_key=key, model=model)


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
    monkeypatch.setattr(endpoint_check, "_REPLY_TIMEOUT_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        assert "did not answer in time" in error_of(request_to(url))


def test_a_list_that_never_comes_does_not_stop_the_run(endpoint, monkeypatch):
    monkeypatch.setattr(endpoint_check, "_LIST_TIMEOUT_S", 0.05)
    monkeypatch.setattr(endpoint.RequestHandlerClass, "do_GET", lambda _: endpoint.released.wait())
    assert check_endpoint(request_to(endpoint.url)) == Checked("max_tokens", None, None)


def test_a_wrong_key_is_not_echoed(endpoint):
    endpoint.key = "another"
    assert error_of(request_to(endpoint.url, key=KEY)).endswith(
        "refused the API key (HTTP 401: Incorrect API key provided: [redacted])"
    )
    assert "needs an API key" in error_of(request_to(endpoint.url))


def test_the_flag_that_is_advised_exists(cli, endpoint):
    advice = re.search(r"\((\S+) skips this check\)", error_of(request_to(endpoint.url, "scriptd")))
    assert advice[1] in cli("audit", "--help").out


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
    assert "failed a one-token request" in check_endpoint(request_to(endpoint.url)).warning
    endpoint.models = None
    assert error_of(request_to(endpoint.url))


@pytest.mark.parametrize("listed", [None, [MODEL]])
@pytest.mark.parametrize(
    "refusal", [(429, "Slow down"), (200, {"error": {"message": "Slow down", "code": 429}})]
)
def test_a_busy_endpoint_is_alive(endpoint, refusal, listed):
    endpoint.refuse, endpoint.models = lambda _: refusal, listed
    assert "(HTTP 429: Slow down); going on" in check_endpoint(request_to(endpoint.url)).notice


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        ((400, "Your credit balance is too low."), "credit balance"),
        ((400, {"object": "error", "message": "There is no chat template"}), ": There is no chat"),
        ((400, {"error": '"embed" does not support chat'}), "does not support chat"),
        ((400, [{"error": {"message": "Location is not supported"}}]), ": Location is not"),
        ((422, {"detail": "Field required"}), "HTTP 422: Field required"),
        ((400, "Unsupported: 'max_tokens'"), "Unsupported: 'max_tokens'"),
        ((429, {"error": {"message": "Pay", "code": "insufficient_quota"}}), "HTTP 429: Pay"),
        ((200, {"error": {"message": "No credits", "code": 402}}), "HTTP 402: No credits"),
        ((501, "This server has only embeddings"), "only embeddings"),
        ((404, "The API deployment for this resource does not exist"), "does not serve the model"),
    ],
)
def test_a_request_that_is_refused_in_every_form_stops_the_run(endpoint, refusal, cause):
    endpoint.refuse = lambda _: refusal
    assert cause in error_of(request_to(endpoint.url))


def test_the_cause_is_not_hidden_behind_a_refused_cap(endpoint):
    endpoint.refuse = lambda body: (400, "No max_tokens" if "max_tokens" in body else "No credit")
    assert "No credit" in error_of(request_to(endpoint.url))


@pytest.mark.parametrize(
    ("takes", "name"),
    [
        (lambda body: "max_completion_tokens" not in body, "max_tokens"),
        (lambda body: "max_tokens" not in body, "max_completion_tokens"),
        (lambda body: body.get("max_tokens", 0) >= 16, "max_tokens"),
        (lambda body: body.get("max_completion_tokens", 0) >= 16, "max_completion_tokens"),
        (lambda body: body.keys() == {"model", "messages"}, None),
    ],
)
def test_the_form_of_cap_that_works_is_found(endpoint, takes, name):
    endpoint.refuse = lambda body: not takes(body) and (400, "Bad request")
    assert check_endpoint(request_to(endpoint.url)) == Checked(name, None, None)


@pytest.mark.parametrize(
    ("flag", "refused"), [({"max_tokens": 64}, "tokens"), ({"temperature": 0.0}, "temperature")]
)
def test_a_flag_that_the_endpoint_refuses_stops_the_run(endpoint, flag, refused):
    endpoint.refuse = lambda body: refused in " ".join(body) and (400, f"No {refused} here")
    assert f"No {refused} here" in error_of(request_to(endpoint.url)._replace(**flag))


@pytest.mark.parametrize(
    "listing",
    [
        (401, {"type": "error", "error": {"message": "Invalid bearer token"}}),
        (403, {}),
        (200, {"data": [{"id": "other"}], "has_more": True}),
        (200, {"data": [{"id": "one"}, {"id": "two"}], "next_page_token": "2"}),
        (200, "Welcome"),
    ],
)
def test_a_list_that_is_refused_or_paged_leaves_it_to_the_request(endpoint, listing):
    endpoint.list_reply = listing
    assert check_endpoint(request_to(endpoint.url)) == Checked("max_tokens", None, None)
    endpoint.key = "another"
    assert "refused the API key" in error_of(request_to(endpoint.url, key=KEY))


def test_an_alias_or_a_deployment_need_not_be_listed(endpoint):
    endpoint.models = ["scripted-2025", "other"]
    assert "does not list the model 'scripted'" in check_endpoint(request_to(endpoint.url)).notice
    endpoint.refuse = lambda _: (404, "The model does not exist.")
    assert "did you mean 'scripted-2025'?" in error_of(request_to(endpoint.url))


def test_the_endpoint_cannot_write_to_the_terminal(cli, endpoint):
    endpoint.refuse = lambda _: (403, HOSTILE * 50)
    err = cli("rollouts", "sums", "--endpoint", endpoint.url).err
    assert err.removesuffix("\n").isprintable()
    assert len(err) < 600


def test_the_default_model_is_the_first_listed(endpoint):
    endpoint.models = ["one", "two"]
    assert first_model(request_to(endpoint.url)) == "one"
    endpoint.list_reply = (200, [{"id": "bare"}])
    assert first_model(request_to(endpoint.url)) == "bare"
    endpoint.list_reply = (401, {})
    with pytest.raises(EnvlintError, match=r"needs an API key.*name one with --model"):
        first_model(request_to(endpoint.url))
    endpoint.list_reply = endpoint.models = None
    with pytest.raises(EnvlintError, match="name one with --model"):
        first_model(request_to(endpoint.url))


def test_the_check_can_be_skipped(cli, endpoint, imitation):
    flags = ["--endpoint", endpoint.url, "--model", "unlisted", "-k", 1, "--no-endpoint-check"]
    assert (cli("rollouts", "sums", *flags).code, endpoint.checks) == (0, [])
