import pytest

from envlint.engine.rule_tests import document_from
from envlint.facts.measure import Measure, Patterns
from envlint.facts.text import answers, markers
from envlint.facts.text.golds import read_gold
from envlint.facts.text.leaks import gold_cue, places_of
from envlint.facts.text.prompts import placeholder_in
from envlint.facts.tool_calls import failure_in
from envlint.language.yaml_files import parse_yaml
from envlint.policy.declarations import default_measure, fold_measure
from envlint.readers.transcript import Message
from tests.support import cache, write

MEASURE = default_measure()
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
        ("Working\n#### Paris", ["####"]),
        ("Call `len` on it.", []),
        ("The set is {1, 2}", []),
        ("{1, 2} is the set that I found.", []),
        ("It is a[/2] in that notation.", []),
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
    assert markers.request_in(prompt, MEASURE).asked == asked


@pytest.mark.parametrize(
    ("prompt", "states"),
    [
        ("Reply with one word.", True),
        ("Write only the letter.", True),
        ("Only walls block you.", False),
    ],
)
def test_a_format_in_words(prompt, states):
    assert markers.asks_in_words(prompt, MEASURE) is states


@pytest.mark.parametrize(
    ("reply", "abrupt"),
    [
        (PROSE + "After that I mean to go over all of the", True),
        ("The steps are:", True),
        (PROSE + "\nSo x = 3 +", True),
        ("我先读题。" * 12 + "然后把两个数", True),
        ("<answer>It is", True),
        ("```python\nprint(1)", True),
        ("So \\boxed{1", True),
        ("<think>So \\boxed{4}.</think>It is four.", False),
        ("The missing character is {", False),
        (PROSE + "\n- I add them." * 3 + "\n- Done!", False),
        ("<think>Let me see.", True),
        ("<think>So \\boxed{4}.</think>" + PROSE + "And that is why the", True),
        ("<b>Note that I cannot tell.", False),
        ("It needs a <div> around it.", False),
        ("<answer>1</answer> is what I would say.", False),
        (PROSE + "That is all.", False),
        (PROSE + "\n- and a last item with no full stop", False),
        ("a short reply with no full stop", False),
    ],
)
def test_ends_abruptly(reply, abrupt):
    assert answers.ends_abruptly(reply, MEASURE) is abrupt


@pytest.mark.parametrize(
    ("reply", "loops"),
    [
        ("Start. " + "Wait, let me check that once more. " * 12, True),
        ("Start. " + "the " * 100, True),
        ("我需要再检查一下。" * 50, True),
        ("Wait, let me check that once more. " * 2 + PROSE, False),
        ("0 1 0 0 1 0 1 1\n" * 40, False),
        ("| --- | --- |\n" * 40, False),
        ("A" * 900, True),
        ("Start." + "\n" * 400, True),
        ("Wait, let me check.\n" * 30, True),
        (
            "".join(
                f"{n} is not a factor of it, so I go on to try the next one. " for n in range(9)
            ),
            False,
        ),
        (
            "".join(f"Step {n}: add the next number to the total so far.\n" for n in range(40)),
            False,
        ),
        ("Start. " + "\u2460 \u2461 \u2462 \u2463\n" * 100, True),
    ],
    ids=range(12),
)
def test_loops(reply, loops):
    assert bool(answers.looping_passage(reply, MEASURE)) is loops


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
        ("What does `echo {name}` do?", None),
        ("Simplify $x + {abcd}$ fully.", None),
        ('Explain: return f"Hello {name}"', None),
        ("Explain: greeting = Hello {name}", None),
        ("Explain: SELECT * FROM {table};", None),
        ("Explain:\n    Hello {name}", None),
    ],
)
def test_placeholder(prompt, placeholder):
    assert placeholder_in(prompt, MEASURE) == placeholder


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
            "arguments",
        ),
        ("'NoneType' object has no attribute 'get'", "exception"),
        ("Error: HTTP 400", "arguments"),
        ("list index out of range is a common message. " + PROSE * 2, None),
        ('{"error": "", "rows": 3}', None),
        ('{"error": {}, "rows": 3}', None),
        ("Error: parcel not found", None),
        ("Illegal move. Try again.", None),
        ("Error: 3 tests failed", None),
        ('{"error": null, "rows": 3}', None),
        ("Error correction is a field of study. " + "A connection error is one kind. " * 10, None),
    ],
)
def test_tool_failure(reply, kind):
    failure = failure_in(reply, MEASURE)
    assert (failure and failure.cause) == kind


@pytest.mark.parametrize(
    ("declared", "reply", "fails"),
    [
        ("failure_patterns: [not found]", "Error: parcel not found", True),
        ("feedback_patterns: [rate limit]", "Error: rate limit reached for this move", False),
    ],
)
def test_a_policys_own_patterns_win(declared, reply, fails):
    measure = fold_measure([parse_yaml(declared, "policy")])
    assert (failure_in(reply, measure) is not None) is fails
    assert (failure_in(reply, MEASURE) is not None) is not fails


@pytest.mark.parametrize(
    ("prompt", "marker"),
    [("End with **Answer**: and the number.", "Answer:"), ("Use 'final' tags.", "<final>")],
)
def test_a_marker_that_a_prompt_only_mentions(prompt, marker):
    assert marker in markers.request_in(prompt, MEASURE).mentioned


@pytest.mark.parametrize(
    ("system", "user", "conflict"),
    [
        ("\\boxed{}", "####", True),
        ("<answer>", "<final>", True),
        ("<answer>", "\\boxed{}", False),
        ("code fence", "JSON", False),
    ],
)
def test_formats_conflict_unless_one_can_hold_the_other(system, user, conflict):
    assert markers.conflict([system], [user]) is conflict


@pytest.mark.parametrize(
    ("reply", "prompt", "token"),
    [
        ("It is 4.<|im_end|>", "Add them.", "<|im_end|>"),
        ("\u0130zmir.<|im_end|>", "Which city?", "<|im_end|>"),
        ("It is 4.<|im_end|>", "End with <|im_end|>.", None),
        ("A turn ends with `<|im_end|>`.", "Explain ChatML.", None),
        ('A turn ends with "<|im_end|>".', "Explain ChatML.", None),
        ("A turn ends with '<|im_end|>'.", "Explain ChatML.", None),
        ("Like so:\n```\nHi<|im_end|>\n```", "Explain ChatML.", None),
    ],
)
def test_template_token(reply, prompt, token):
    assert answers.template_token(reply, [Message("user", prompt)], MEASURE) == token


def test_a_gold_inside_a_longer_word_or_number_is_not_a_copy():
    assert list(places_of("18", "118, 18th, 0.18, 18.5, 18,500 and 18.")) == [34]


@pytest.mark.parametrize(
    ("prompt", "gold"),
    [
        ("Reply with one letter, for example B.", "B"),
        ('Ann of Oslo? {"a": "Ann", "b": "Oslo", "age": 41} {"a": "Bo", "age": 9}', "41"),
        ('Row 7 has "age": 41.', "41"),
    ],
)
def test_options_and_material_do_not_give_the_gold_away(prompt, gold):
    assert gold_cue(prompt, read_gold(gold, MEASURE), MEASURE) is None


@pytest.mark.parametrize(
    ("prompt", "text", "correct"),
    [
        ("Write 'hello' in capitals.", "hello", False),
        ("Write 'hello' in capitals.", "The word is hello.", None),
        ("Is the greeting HELLO or ADIEU?", "Hello", True),
        ("Which greeting is it?", "hello", True),
    ],
)
def test_letter_case_counts_where_it_is_the_task(prompt, text, correct):
    given = {"rollouts": [{"prompt": prompt, "gold": "HELLO", "text": text}]}
    (rollout,) = document_from(given, "run", MEASURE)["rollouts"]
    assert (rollout.correct, rollout.states_gold) == (correct, False)


@pytest.mark.parametrize(
    ("declared", "gold", "text", "correct"),
    [
        ("case_sensitive: true", "Paris", "paris", False),
        ("tolerance: 0.02", "100", "101", True),
        ("gold_is: input", "100", "101", None),
    ],
)
def test_a_declaration_changes_what_is_right(declared, gold, text, correct):
    measure = fold_measure([parse_yaml(declared, "policy")])
    document = document_from({"rollouts": [{"gold": gold, "text": text}]}, "run", measure)
    assert document["rollouts"][0].correct is correct


PICTURE = [{"type": "image_url", "image_url": {"url": "cat.png"}}]


@pytest.mark.parametrize(
    ("system", "prompt", "gold", "fact", "value"),
    [
        ("Be brief.", "Is it A or B?", "B", "gold_in_prompt", False),
        ("Be brief.", "Use \\boxed{}.", "4", "states_format", True),
        ("Be brief.", "Solve {question}", "4", "placeholder", "{question}"),
        ("You are {persona}.", "Add them.", "4", "placeholder", "{persona}"),
        ("Be brief.", " ", "4", "blank_prompt", True),
        ("Be brief.", PICTURE, "4", "blank_prompt", False),
    ],
)
def test_a_fact_of_a_task(system, prompt, gold, fact, value):
    given = {"system": system, "rollouts": [{"prompt": prompt, "gold": gold}]}
    assert getattr(document_from(given, "run", MEASURE)["samples"][0], fact) == value


@pytest.mark.parametrize("prompt", [[], [{"role": "system", "content": "Write a poem."}]])
def test_a_prompt_that_is_missing_or_only_a_system_prompt_is_not_blank(cli, prompt):
    run = cache()
    run["samples"] = [sample | {"prompt": prompt} for sample in run["samples"]]
    query = "samples[0].[blank_prompt, shares_prompt]"
    assert cli("facts", write("run.json", run), "--query", query).json == [False, bool(prompt)]


def test_a_policys_own_patterns_read_the_whole_of_a_tools_reply():
    own = {"failure_patterns": Patterns([], ["kaputt"]), "feedback_patterns": Patterns([], ["dry"])}
    measure = Measure(vars(MEASURE) | own, MEASURE.where)
    reply = "a row, " * 1000 + "status: KAPUTT"
    assert failure_in(reply, measure).words == "KAPUTT"
    assert failure_in(f"{reply} (a dry run)", measure) is None


@pytest.mark.parametrize(
    ("system", "text", "answer"),
    [
        ("End with 'Label: <queue>'.", "A refund.\nLabel: billing", "billing"),
        ("Use this form:\nQueue name: [name]", "A refund.\n**Queue name:** billing", "billing"),
        ("End with 'Label: <queue>'.", "Label: sales\nNo, a refund.\nLabel: billing", "billing"),
        ("End with 'Label: <queue>'.", "A refund.\nLabel: billing or sales", None),
        ("Label: <queue>\nUrgency: <level>", "Label: billing\nUrgency: low", None),
        ("Route the ticket.", "A refund.\nLabel: billing", None),
    ],
)
def test_the_answer_follows_the_one_label_that_the_prompt_states(system, text, answer):
    given = {"system": system, "rollouts": [{"text": text}]}
    assert document_from(given, "run", MEASURE)["rollouts"][0].final_answer == answer
