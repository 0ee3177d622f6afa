"""Bundled patterns run on Python's engine, so nothing but these tests keeps their time linear."""

import re
import time

import pytest

from envlint.engine.rule_tests import document_from
from envlint.facts.measure import Patterns
from envlint.policy.declarations import default_measure

MEASURE = default_measure()
LISTS = {name: value for name, value in vars(MEASURE).items() if isinstance(value, Patterns)}
SIZE = 50_000
# Linear work takes milliseconds at that size, and quadratic work takes seconds.
MOST_SECONDS = 0.5
PIECES = [
    *" \n1a\"'`{[<($#*\\",
    *("a ", "1,", "1.", "a_", "<a>", "</a", "<answer>", "<think>", "```a", "\\boxed{", "{name"),
    *('"a": ', '{"name": "', "answer: ", "answer is ", "#### 1", " tag", "json ", "- a.\n"),
]


def filled(piece):
    return piece * (SIZE // len(piece))


def seconds_for(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


@pytest.mark.slow
@pytest.mark.parametrize("name", LISTS)
def test_a_bundled_list_is_linear(name):
    patterns = LISTS[name]
    # A pattern is at its slowest on its own words, with the rest of the match missing.
    words = set(re.findall(r"(?<!\\)[a-z]{2,}", " ".join(patterns.bundled)))
    texts = [filled(piece) for piece in (*" 1a\"'`<", "a ")]
    texts += [filled(word + joint) for word in words for joint in " _"]
    texts += [word + filled(piece) for word in words for piece in " 1"]
    assert [t[:20] for t in texts if seconds_for(patterns.found_in, t) > MOST_SECONDS] == []


@pytest.mark.parametrize("piece", PIECES)
def test_measuring_is_linear(piece):
    text = filled(piece)
    call = {"id": "1", "name": text, "arguments": text}
    messages = [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": text},
        {"role": "assistant", "content": text},
    ]
    row = {"prompt": f"{{name}} {text}", "messages": messages, "stop_reason": text}
    boxed = {"text": f"\\boxed{{{text[:590]}!}}", "metrics": {text: 1}}
    given = {"rollouts": [row | {"gold": "1"}, row | {"gold": text}, boxed]}
    assert seconds_for(document_from, given, "run", MEASURE) < 4 * MOST_SECONDS


@pytest.mark.parametrize("material", ["<td>1</td> ", "this json has no \\boxed{} and no tags. "])
@pytest.mark.parametrize("order", [1, -1])
def test_a_request_is_found_on_either_side_of_much_that_looks_like_one(material, order):
    parts = ["Put it in <final></final>. Reply in JSON.", material * 500]
    given = {"system": "", "rollouts": [{"prompt": "\n".join(parts[::order])}]}
    (sample,) = document_from(given, "run", MEASURE)["samples"]
    assert {"JSON", "<final>"} <= set(sample.user_formats)
