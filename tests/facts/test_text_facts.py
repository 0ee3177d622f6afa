import pytest

from envlint.facts import endings, markers
from envlint.facts.prompts import placeholder_in
from envlint.facts.tools import failure_in

PROSE = (
    "I read the question first. "
    + "Then I look at each of the numbers in turn, and add it on. " * 2
)


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        ("<think>a</think><Answer>\\boxed{1}</Answer>", ["\\boxed{}", "<think>", "<answer>"]),
        ("Working\n#### 4\n", ["####"]),
        ("#### Heading\nText", []),
        ("**Answer**: 4", ["Answer:"]),
        ('```json\n{"a": 1}\n```', ["code fence", "JSON"]),
        ('{"a": 1}', ["JSON"]),
        ("1 < 2 and 3 > 2", []),
    ],
)
def test_markers_in_a_reply(reply, found):
    assert markers.markers_in(reply) == found


@pytest.mark.parametrize(
    ("prompt", "asked"),
    [
        ("Put the final answer in a box.", ["\\boxed{}"]),
        ("Think in <think></think>, then answer in <answer></answer>.", ["<answer>"]),
        ("Put your reply in <reversed> tags.", ["<reversed>"]),
        ("End with 'Answer: <letter>'.", ["Answer:"]),
        ("Write the result after ####.", ["####"]),
        ("Respond with a JSON object.", ["JSON"]),
        ("<policy>Be kind.</policy> A box holds 3 pens.\n#### Notes\nQuestion: 1?\nAnswer:", []),
        ("Do not use \\boxed{}. Return the sum of the values in this JSON.", []),
        ("Here is a JSON file. How many keys has it?", []),
    ],
)
def test_markers_that_a_prompt_asks_for(prompt, asked):
    assert markers.request_in(prompt).asked == asked


@pytest.mark.parametrize(
    ("prompt", "states"),
    [
        ("Reply with one word.", True),
        ("Output only the letter.", True),
        ("Only walls block you.", False),
    ],
)
def test_a_format_in_words(prompt, states):
    assert markers.asks_in_words(prompt) is states


@pytest.mark.parametrize(
    ("reply", "abrupt"),
    [
        (PROSE + "After that I would like to check each of the", True),
        ("The steps are:", True),
        (PROSE + "\nSo x = 3 +", True),
        ("我先读题。" * 12 + "然后把两个数", True),
        ("<answer>It is", True),
        ("```python\nprint(1)", True),
        ("So \\boxed{1", True),
        (PROSE + "That is all.", False),
        (PROSE + "\n- and a last item with no full stop", False),
        ("a short reply with no full stop", False),
    ],
)
def test_ends_abruptly(reply, abrupt):
    assert endings.ends_abruptly(reply) is abrupt


@pytest.mark.parametrize(
    ("reply", "loops"),
    [
        ("Start. " + "Wait, let me check that once more. " * 12, True),
        ("Start. " + "the " * 100, True),
        ("我需要再检查一下。" * 50, True),
        ("Wait, let me check that once more. " * 2 + PROSE, False),
        ("0 1 0 0 1 0 1 1\n" * 40, False),
        ("| --- | --- |\n" * 40, False),
        ("A" * 900, False),
        (
            "".join(f"Step {n}: add the next number to the total so far.\n" for n in range(40)),
            False,
        ),
    ],
    ids=range(8),
)
def test_loops(reply, loops):
    assert endings.loops(reply) is loops


@pytest.mark.parametrize(
    ("prompt", "placeholder"),
    [
        ("Solve: {question} Give your answer in a box.", "{question}"),
        ("Who wrote {{ title }}?", "{{ title }}"),
        ("It costs ${price} today.", "${price}"),
        ("Greet %(name)s.", "%(name)s"),
        ("Find $\\frac{area}{side}$ and \\text{name}.", None),
        ("The set {x} and the set {a, b}.", None),
        ("Fix this:\n```\nprint(f' {name}')\n```", None),
        ("End with Answer: {letter}", None),
    ],
)
def test_placeholder(prompt, placeholder):
    assert placeholder_in(prompt) == placeholder


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("Error executing tool search: 503 Service Unavailable", "outage"),
        (
            (
                "Traceback (most recent call last):\n  File x\nModuleNotFoundError: No "
                "module named 'a'"
            ),
            "outage",
        ),
        ('{"error": "Invalid API key"}', "outage"),
        (
            "Traceback (most recent call last):\n  File x\nNameError: name 'a' is not defined",
            "failure",
        ),
        ("'NoneType' object has no attribute 'get'", "failure"),
        ("Error: user not found", None),
        ("Illegal move. Try again.", None),
        ("Error: 3 tests failed", None),
        ('{"error": null, "rows": 3}', None),
        ("Error correction is a field of study. " + "A connection error is one kind. " * 10, None),
    ],
)
def test_tool_failure(reply, kind):
    failure = failure_in(reply)
    assert (failure and ("outage" if failure.is_outage else "failure")) == kind
