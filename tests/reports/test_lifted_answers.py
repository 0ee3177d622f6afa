"""An answer is shown without its tag, which may be all that marks it as a secret."""

import pytest

from tests.support import write


@pytest.mark.parametrize("format_", ["json", "html"])
def test_a_password_is_hidden_as_an_answer_too(cli, format_):
    reply = {"response": "<password>Mav3nPw41</password>", "gold": "5", "reward": 0}
    rows = [{"prompt": f"q{n // 2}"} | reply for n in range(40)]
    shown = cli("check", write("run.jsonl", rows), "--format", format_).out
    assert ("[redacted]" in shown, "Mav3nPw41" in shown) == (True, False)
