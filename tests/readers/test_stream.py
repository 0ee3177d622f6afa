"""The stream guesses where an object ends. It must still read what the standard library does."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envlint.readers.containers import json_values
from envlint.readers.values import parse_json

scalars = st.sampled_from(
    [None, 1.5, 2**70 + 1, float("inf"), "", "é☕😀", "\ud800", '}, {"id"', "}, {", "a\nb"]
)
keys = st.sampled_from(["id", "text", "é"])
# Lists of objects inside objects open as those do, and so invite a wrong guess.
objects = st.recursive(
    st.dictionaries(keys, scalars),
    lambda inner: st.dictionaries(keys, scalars | inner | st.lists(inner, max_size=3)),
    max_leaves=8,
)
LAYOUTS = [{}, {"separators": (",", ":")}, {"indent": 0}, {"indent": 2}, {"indent": "\t"}]


def elements(data):
    return list(json_values.JsonStream(io.BytesIO(data), "run.json").elements())


@settings(max_examples=300)
@given(
    rows=st.lists(objects, max_size=6),
    layout=st.sampled_from(LAYOUTS),
    newline=st.sampled_from(["\n", "\r\n"]),
    ensure_ascii=st.booleans(),
    chunk=st.sampled_from([7, 64, 4096]),
)
def test_each_value_and_its_place(rows, layout, newline, ensure_ascii, chunk):
    text = json.dumps(rows, ensure_ascii=ensure_ascii, **layout).replace("\n", newline)
    data = text.encode(errors="backslashreplace")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "_CHUNK", chunk)
        found = elements(data)
    assert [value for value, _ in found] == rows
    for value, at in found:
        assert json.loads(data[at.offset : at.offset + at.size]) == value
        assert at.line == 1 + data.count(b"\n", 0, at.offset)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_first_and_last_objects_need_the_slower_parser(layout, monkeypatch):
    guessed = []
    monkeypatch.setattr(json_values, "parse_json", lambda data: guessed.append(parse_json(data)))
    elements(json.dumps([{"id": n} for n in range(5)], **layout).encode())
    assert guessed == [{"id": 1}, {"id": 2}, {"id": 3}]


def test_an_id_beyond_64_bits_keeps_its_digits():
    assert parse_json(b'{"id": 1180591620717411303425}') == {"id": 2**70 + 1}
