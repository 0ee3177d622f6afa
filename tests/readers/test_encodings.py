"""A file has one encoding, and a bad byte spoils only itself."""

import gzip
import io
import json

import pytest

from envlint.readers.files import decode, encoding_of
from tests.readers.samples import delimited, jsonl
from tests.support import write

SAVERS = {
    "csv": delimited,
    "jsonl": lambda rows: jsonl(rows, ensure_ascii=False).decode(),
    "json": lambda rows: json.dumps(rows, ensure_ascii=False),
}
TEXTS = "rollouts[].text"


def replying(*replies):
    return [{"prompt": "Q", "completion": each, "reward": 1} for each in replies]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", ["a: plain text\n", "é: “你好” 😀 and more\n" * 2000], ids=len)
def test_unicode_in_any_width(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("text", ["café", "5 €", "“so”", "Größe", "„Spaß“ für", "3 ÷ 4", "ÿþ"])
def test_a_few_letters_are_enough(encoding, text):
    assert decode(f"a: {text}".encode(encoding)) == f"a: {text}"


@pytest.mark.parametrize("bad", [b"\xff", b"\xe9", b"\x81", b"\x92", b"\xc3"])
@pytest.mark.parametrize("text", ["é", "Café ☕", "你好世界", "😀"])
def test_a_bad_byte_leaves_a_file_in_utf_8(bad, text):
    assert decode(bad + f" {text}".encode()) == f"\ufffd {text}"
    assert decode(f"{text} ".encode() + bad) == f"{text} \ufffd"


@pytest.mark.parametrize("kind", SAVERS)
def test_a_bad_byte_in_a_run_spoils_only_itself(facts, kind):
    data = SAVERS[kind](replying("Café ~ ☕", "Thé")).encode().replace(b"~", b"\xff")
    assert facts(write("run", data), TEXTS) == ["Café \ufffd ☕", "Thé"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", SAVERS)
def test_one_accent_far_down_a_file_of_windows(facts, kind, pack):
    data = SAVERS[kind](replying("so " * 400_000, "Café")).encode("cp1252")
    assert facts(write("run", pack(data)), "rollouts[-1].text") == "Café"


def test_what_a_reply_says_of_its_charset_is_not_the_files():
    assert encoding_of(io.BytesIO('<meta charset="windows-1252"> é'.encode())) == "utf-8"


def test_a_mark_outweighs_any_bad_bytes():
    assert decode(b"\xef\xbb\xbfa: \xe9 \xe9 \xe9") == "a: \ufffd \ufffd \ufffd"
