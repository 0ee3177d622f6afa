"""A pattern is tried only where one of its cues is, so no match may be without one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envlint.facts.measure import Patterns, cues_of
from envlint.policy.declarations import default_measure

LISTS = {name: each for name, each in vars(default_measure()).items() if isinstance(each, Patterns)}


@pytest.mark.parametrize(
    ("source", "cues"),
    [
        (r" (?:xml )?tags?\b", ["tag"]),
        (r"[<\[](?:image|audio)", ["image", "audio"]),
        (r"ab(?:longer|words)?", ["ab"]),
        (r"one|(?!never)two*", ["one", "tw"]),
        (r"\bno|\d[a-z]{2}", ["no", ""]),
        (r"(?:outer(?:inner|most))*", [""]),
    ],
)
def test_the_cues_of_a_pattern(source, cues):
    assert cues_of(source) == cues


@pytest.mark.parametrize("name", LISTS)
@settings(max_examples=5)
@given(data=st.data())
def test_every_match_of_a_bundled_pattern_holds_a_cue(name, data):
    for source in LISTS[name].bundled:
        if "" not in (cues := cues_of(source)):
            match = data.draw(st.from_regex(source.replace(r"\b", "").replace(r"(?<=\w.)", "")))
            assert any(cue in match for cue in cues), source
