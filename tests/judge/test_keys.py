import pytest

from envlint.judge.chat_api import openai_key_for


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("http://127.0.0.1:8000/v1", True),
        ("https://gateway.example/other", True),
        ("https://models.example/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://[broken/v1", False),
    ],
)
def test_openai_s_key_goes_only_where_it_was_set_for(monkeypatch, url, is_sent):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    assert openai_key_for(url) == ("made-up" if is_sent else "")
