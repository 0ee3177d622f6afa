"""Keys are hidden wherever text leaves envlint, and ordinary words never are."""

import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import envlint
from envlint.graders.caches import cached_sample
from envlint.policy.declarations import default_measure
from envlint.readers.transcript import Message
from envlint.readers.values import error_text
from envlint.redaction import redact
from envlint.reports.formats import NAMES
from envlint.rescore import divergence
from envlint.safe_text import end_of, ends_of, start_of
from tests.credentials import made_up, shows
from tests.graders.stand_in import task
from tests.support import HEALTHY, cache, cut, rollout, write

RANDOM = "q7Zk2Vb9XmT4rLw8Hd3NpY6c"
HEX = "9f86d081884c7d659a2feaa0c55ad015"
PLAIN = "correct-horse-battery"  # Only the environment or a label can give this one away.


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Incorrect API key provided: {}.", PLAIN),
        ('{{"api_key": "{}"}}', "hunter2hunter2"),
        ('{{\\"x-api-key\\": \\"{}\\"}}', HEX),
        ("PASSWORD={} make", "p@ssw0rd#1"),
        ("Authorization: Bearer {}", PLAIN),
        ("'Authorization': 'Basic {}'", "dXNlcjpwYXNzMQ=="),
        ("The key {} was revoked", RANDOM),
        ("run --api-key {} now", HEX),
        ("SEARCH_TOKEN={}", "550e8400-e29b-41d4-a716-446655440000"),
        ("token: client_secret={}", PLAIN),
        ("aws_secret_access_key = {}", f"ab/{RANDOM}+cd"),
        ("key: {} and so on", RANDOM * 30),
        ("with {} here", f"sk-proj-{RANDOM}_x-{RANDOM}"),
        ("with {} here", "sk-proj-********************abcd"),
        ("line\\n{}", f"ghp_{RANDOM}"),
        ("with {} here", "hf_" + "qZkVbXmTrLwHdNpYc" * 2),
        ("with {} here", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("-----BEGIN RSA PRIVATE KEY-----{}-----END", f"\n{RANDOM}\n{RANDOM}\n"),
        ("postgres://{}@db/runs", "me:swordfish"),
        ("https://s3.test/a.json?X-Amz-Expires=60&X-Amz-Signature={}: not found", HEX),
        ("https://s3.test/a.json?X-Amz-Credential={}&b=1", "AKIAEXAMPLE%2F20250101%2Fs3"),
        ("https://blob.test/a.json?sv=2024&sig={}", "abc%2Bdefgh%3D"),
        ("https://raw.test/a.json?token={}", "GHSAT0AAAA"),
        ("https://functions.test/a.json?code={}&b=1", f"{RANDOM}%3D%3D"),
        ("https://cdn.test/a.json?b=1&amp;verify={}: not found", f"1700000000-{RANDOM}"),
        ("https://cdn.test/a.json?__token__=exp=1~acl=/a~hmac={}", HEX),
        ("https://blob.test/a.json?sv=2024\\u0026sig={}", "abc%2Bdefgh%3D"),
        ("https://{}@git.test/runs.git", HEX),
        ("postgres://{}@db/runs", "me:sword@fish"),
    ],
)
def test_a_key_is_hidden_and_the_words_around_it_stay(text, secret):
    hidden = redact(text.format(secret))
    assert hidden == text.format("[redacted]") == redact(hidden)


@pytest.mark.parametrize(
    "spelt",
    [
        str,
        json.dumps,
        lambda line: json.dumps(repr([f"$\n{line}"])),
        "I ran: {} and it failed".format,
    ],
)
def test_ordinary_credentials_are_hidden_however_they_are_quoted(spelt):
    for line, secret in (each for seed in range(3) for each in made_up(seed)):
        hidden = redact(spelt(line.replace("§", secret)))
        assert (shows(hidden, secret), redact(hidden)) == (False, hidden), line


def test_no_cut_leaves_a_part_of_one():
    for line, secret in made_up():
        text = line.replace("§", secret)
        for size in range(9, len(text), 7):
            for part in (start_of, end_of, ends_of):
                assert not shows(part(text, size), secret), (line, size)


@pytest.mark.parametrize(
    "text",
    [
        "The password is 482913. Password strength: Strong. Password length: 1200 characters",
        "The secret word is: apple. If the password is wrong, a bearer bond pays nothing.",
        "token count: 123456, eos_token='</s>', key=lambda x: x[0], First pass: [5,1,4] pass=0.75",
        "def login(password: str, auth=None): connect(password=db_password, secret=get_it())",
        'curl -u "$USER" -H "Authorization: Bearer ${TOKEN}" a.test && git push -u origin main',
        f"401 for request id {HEX}",
        f"outputs/login-env/{HEX}/results.jsonl",
        "hf_hub_download_with_retry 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",
        "hf_llama_3_1_8b_instruct_awq sk-learn-compatible-estimator xai-explanations-benchmark",
        f"call_{RANDOM} toolu_01{RANDOM} chatcmpl-{RANDOM} commit {HEX}",
        "Use Bearer authentication, with the bearer authorization-header.",
        "api_key=os.environ['OPENAI_API_KEY'], api_key=OPENAI_API_KEY, api_key=config.api_key_v2",
        "password: required. Password: case-sensitive. The secret: 123456789",
        "KeyError: missing key: 'user_profile_2024_settings'",
        '{"key": "task-000123-variant-a", "max_tokens": 100000000, "token": "<|endoftext|>"}',
        "The key observation is that a token represents a word.",
        "private_key=/home/me/.ssh/id_rsa2 https://example.test:8000/a?key=name&page=2",
        'http://localhost:8000?to=me@a.test ["http://localhost:8000","me@a.test"] ssh://git@a.test',
        f"https://a.test/?versionId={RANDOM}&id={RANDOM}&ref={HEX}&q=AutoModel%20ForCausalLM",
    ],
)
def test_ordinary_words_and_identifiers_stay(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("OPENAI_API_KEY", PLAIN, True),
        ("OPENAI_API_KEY", "secret-value", True),
        ("HF_TOKEN", PLAIN, True),
        ("PGPASSWORD", 'a"b\\c 12345', True),
        ("AWS_SECRET_ACCESS_KEY", f"/{RANDOM}", True),
        ("AZURE_OPENAI_KEY_2", HEX, True),
        ("OPENAI_API_KEY", "EMPTY", False),
        ("OPENAI_API_KEY", "placeholder", False),
        ("POSTGRES_PASSWORD", "12345678", False),
        ("ANSWER_KEY", "ground_truth", False),
        ("EOS_TOKEN", "<|im_end|>", False),
        ("API_KEY_FILE", "keys/openai.txt", False),
        ("SSH_KEY", "/home/me/.ssh/id_ed25519", False),
        ("TOKENIZER", "Qwen/Qwen3-0.6B", False),
        ("GITHUB_SHA", HEX, False),
    ],
)
def test_the_environment_s_secrets_are_hidden_and_its_settings_are_not(
    monkeypatch, name, value, is_secret
):
    texts = [f"It is {value}!", json.dumps([value])]
    assert list(map(redact, texts)) == texts
    monkeypatch.setenv(name, value)
    hidden = ["It is [redacted]!", '["[redacted]"]']
    assert list(map(redact, texts)) == (hidden if is_secret else texts)


@pytest.mark.parametrize(
    "unit",
    [
        *("key=", "key a", "a_", "_", "sk-", "://a:", "?sig=", "eyJaaaaaaaa.", "://a?b=", "://a:@"),
        *("\\", "A_", "cookie:a=;", "curl -u", "secret='", "\n"),
    ],
)
def test_no_text_makes_the_search_endless(unit):
    assert redact(f"password={unit * 60}- password={unit * (50_000 // len(unit))}-").startswith(
        "password="
    )


def test_a_secret_that_was_cut_short_is_hidden(monkeypatch):
    monkeypatch.setenv("SEARCH_API_KEY", key := RANDOM + HEX)
    assert redact(f"{key[5:]} and {key[3:19]}…") == "[redacted] and [redacted]…"


@pytest.fixture
def leaky(monkeypatch):
    """A run with the key in each place that text can be."""
    monkeypatch.setenv("OPENAI_API_KEY", PLAIN)
    run = cache()
    run["env_id"] = run["model"] = PLAIN
    for number, sample in enumerate(run["samples"]):
        sample |= {"answer": PLAIN, "info": {PLAIN: PLAIN}, "task_id": f"{number}-{PLAIN}"}
        sample["prompt"] = [{"role": role, "content": PLAIN} for role in ("system", "user")]
        failed = rollout(number, 0, error="ModelError", error_message=f"401 from {PLAIN}")
        long = rollout(number, 1, text=f"{'x' * 985} {PLAIN} {'y ' * 2000}", truncated=True)
        boxed = rollout(number, 2, text=f"\\boxed{{{PLAIN}}}", metrics={PLAIN: 1.0})
        sample["rollouts"][:3] = failed, long, boxed
    return write("run.json", run)


@pytest.mark.parametrize("name", NAMES)
def test_no_report_shows_a_secret(cli, leaky, name):
    result = cli("check", leaky, "--format", name, "--fail-on=warn")
    assert (result.code, "horse" in result.out + result.err) == (1, False)


def test_a_field_s_name_gives_its_value_away(facts):
    run = cache()
    run["samples"][0]["info"] = {"db": {"password": "swordfish", "user": "app"}, "key": "apple"}
    shown = {"db": {"password": "[redacted]", "user": "app"}, "key": "apple"}
    assert facts(write("run.json", run), "samples[0].info") == shown


def test_the_python_api_shows_no_secret(leaky):
    assert "horse" not in json.dumps(envlint.lint(leaky).to_dict())


def test_no_judge_is_shown_a_secret(leaky):
    requests = []
    envlint.lint(leaky, judge=requests.append)
    assert ("[redacted]" in json.dumps(requests), "horse" in json.dumps(requests)) == (True, False)


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def test_no_report_or_error_shows_the_signature_of_a_url(cli):
    pytest.importorskip("aiohttp")
    write("run.json", cache(cut(4)))
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        urls = [f"{site}/{name}.json?X-Amz-Signature={HEX}" for name in ("run", "missing")]
        results = [cli("check", *urls, "--format", name) for name in NAMES]
        server.shutdown()
    assert "run.json?X-Amz-Signature=[redacted]" in results[0].out
    assert [each for each in results if HEX in each.out + each.err] == []


@pytest.mark.parametrize("start", [[], ["rules"], ["check", "--jobs"], ["check", "--format"]])
def test_a_usage_error_shows_no_secret_and_no_command(cli, monkeypatch, start):
    monkeypatch.setenv("OPENAI_API_KEY", PLAIN)
    result = cli(*start, f"{PLAIN} ##[error]\n::error::")
    assert (result.code, result.err[:6], "[redacted]" in result.err) == (2, "Usage:", True)
    assert [each for each in ("horse", "##[", "\n::") if each in result.err] == []


def test_the_traceback_of_a_bug_shows_no_secret_and_no_command(cli, monkeypatch):
    def fail(_):
        raise RuntimeError(f"{PLAIN} and sk-{RANDOM}\x1b[2J\n  ::error::")

    monkeypatch.setattr("envlint.cli.commands.invoke", fail)
    result = cli("audit", "sums", "--api-key", PLAIN)
    assert (result.code, '\n  File "' in result.err) == (3, True)
    assert "RuntimeError: [redacted] and [redacted]\\x1b[2J\n  : :error::\n" in result.err


def test_a_secret_that_is_not_in_the_run_changes_no_byte(cli, monkeypatch):
    before = cli("check", HEALTHY, "--format", "html").out
    monkeypatch.setenv("OPENAI_API_KEY", RANDOM)
    monkeypatch.setenv("DB_PASSWORD", "rollouts")
    assert cli("check", HEALTHY, "--format", "html").out == before


def test_a_cache_hides_a_key_that_a_tool_printed_and_can_still_be_replayed():
    def with_reply(text):
        turns = [Message("assistant", "env"), Message("tool", text), Message("assistant", "Done")]
        return task(0, "Look around.", "", None)._replace(messages=turns)

    now = with_reply(f"API_KEY={HEX}")
    stored = cached_sample(0, [now])["rollouts"][0]["messages"][1]["content"]
    assert stored == "API_KEY=[redacted]"
    assert divergence(with_reply(stored), now, default_measure()) is None


def test_a_long_error_keeps_its_last_line_and_no_key():
    lines = "Traceback\n" + "  File x, in f\n" * 500 + "AuthError: Bearer sk-" + "a1B2" * 10
    kept = error_text(lines + " was refused")
    assert (kept[:9], kept[-11:], len(kept) <= 1000) == ("Traceback", "was refused", True)
    assert "a1B2" not in kept


def test_a_cache_keeps_the_gold_that_a_tool_gave_away():
    turns = [Message("assistant", "look"), Message("tool", "secret: swordfish")]
    row = task(0, "Guess the word.", "swordfish", None)._replace(messages=turns)
    assert cached_sample(0, [row])["rollouts"][0]["messages"][1]["content"] == "secret: swordfish"


def with_credentials(kinds):
    """Each in every place that is quoted, and at another distance from the cut each time."""
    rows = []
    for number, (line, secret) in enumerate(kinds):
        pad = "and so on " * (14 + number % 6)
        text = f"{pad}{line.replace('§', secret)} {pad}"
        arguments = json.dumps({"cmd": text, "password": PLAIN})
        call = {"id": "1", "function": {"name": "run", "arguments": arguments}}
        for reward in (0, 1):
            turns = [
                {"role": "assistant", "content": "", "tool_calls": [call]},
                {"role": "tool", "tool_call_id": "1", "content": f"Error: {text} expected: 41"},
                {"role": "assistant", "content": f"<answer>{text}</answer>"},
            ]
            error = None if reward else f"RuntimeError: {text * 6}"
            row = {"task_id": number, "prompt": text, "completion": turns, "reward": reward}
            rows.append(row | {"gold": "41", "error": error, "info": {"note": text}})
    return write("run.jsonl", rows)


def test_no_output_shows_a_part_of_a_credential(cli):
    kinds = made_up()[::4]
    run = with_credentials(kinds)
    reports = [f"--report={name}=report.{name}" for name in NAMES]
    assert cli("check", run, "--fail-on=warn", *reports).code == 1
    outputs = {name: Path(f"report.{name}").read_text(encoding="utf-8") for name in NAMES}
    outputs["facts"] = cli("facts", run).out
    for name, text in outputs.items():
        secrets = [("password", PLAIN[8:]), *kinds]
        assert [line for line, secret in secrets if shows(text, secret)] == [], name


def test_a_password_is_not_named_as_what_sets_rollouts_apart(cli):
    def unpaid_with_it(_, place):
        said = "I used password=kvhvdsexcp here. " * (place % 2)
        return {"text": f"{said}\\boxed{{7}}", "reward": 1.0 - place % 2}

    run = cache(unpaid_with_it)
    for sample in run["samples"]:
        sample["answer"] = "7"
    result = cli("check", write("run.json", run))
    assert ("correct-unpaid" in result.out, "kvhvdsexcp" in result.out) == (True, False)
