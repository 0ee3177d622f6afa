import pytest

from envlint.facts.text.answers import final_answer
from envlint.facts.text.golds import concludes_with_gold, equals_gold, read_gold
from envlint.policy.declarations import default_measure

MEASURE = default_measure()


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("First \\boxed{1}.\nNo: \\boxed{2}.", "2"),
        ("So \\boxed{\\frac{1}{2}} of {it}", "\\frac{1}{2}"),
        ("So \\boxed{\\frac{\\sqrt{3}}{2}}", "\\frac{\\sqrt{3}}{2}"),
        ("So \\boxed{\\frac{1}{\\{2\\}}}", "\\frac{1}{\\{2\\}}"),
        ("<think>\\boxed{1}</think>\nIt is done.\nAnswer: 2", "2"),
        ("<answer> Paris </answer>\n<citations>[1]</citations>", "Paris"),
        ("<answer>So \\boxed{7}</answer>", "7"),
        ("[ANSWER]\nf(2) == 4\n[/ANSWER]", "f(2) == 4"),
        ("Working.\n#### 18", "18"),
        ("Working.\n**Final Answer:** B", "B"),
        ("I thought the answer is A, but no.\nAnswer: B (not A)", "B (not A)"),
        ("Working.\nThe answer is 3.5. Good luck with it!", "3.5."),
        ("Working.\n```\nFalse\n```", "False"),
        ("Working.\n```\nFalse\n```\n```", "False"),
        ("Working.\n```\n```", ""),
        ("Working.\n<guess>CRANE</guess>", "CRANE"),
        ("<answer></answer>", ""),
        ("No.", "No."),
        ("So \\boxed{7}, and I confirm \\boxed{7}.", "7"),
        ("So \\boxed{\\left\\{ 1 \\right.}", "\\left\\{ 1 \\right."),
        ("Working.\n#### Final Answer: 18", "18"),
        ("Working.\n#### 18\nI hope that helps.", "18"),
        ("Working.\nANSWER: B\nThe others are too small.", "B"),
        ("Working.\nAnswer: 42. This answer is exact.", "42."),
        ("Working.\nThe answer is B. It is the largest.", "B."),
        ("\u0130zmir is smaller.\nAnswer:Ankara", "Ankara"),
        ('{\n  "city": "Oslo"\n}', '{\n  "city": "Oslo"\n}'),
        ("Working.\n#### Step 3:", None),
        ("Working.\nI will put it in \\boxed later, as {asked}.", None),
        ("Let me see.\nHmm.", None),
        ("Run:\n```\nls\n```\nThen look at what it prints.", None),
        ("It is \\boxed{1} or \\boxed{2}.", None),
        ("So \\boxed{12", None),
        ("Working.\nThe answer is 4 or maybe 5.", None),
        ("The answer is 4.\nNow let me check that again, step by step.", None),
        ("#### Step 1\nAdd the numbers.\nThen stop.", None),
        ("\\boxed{4}" + " more words" * 400, "4"),
        ("<answer>4</answer>\n" + "More words. " * 400, "4"),
        ("Working.\n#### 4\n" + "More words. " * 400, "4"),
        ("Working.\n**Answer:** 4\n" + "More words. " * 400, "4"),
        ("\\boxed{4}" + " more working" * 400 + "\nThe answer is 5", "5"),
        ("<think>\\boxed{4}</think>" + " more words" * 400, None),
        ("<number>3</number>\n<number>4</number>", None),
        ("Here: <n>3</n>, then <n>4</n>", None),
        ("<answer>3</answer>, <answer>4</answer>", None),
        ("1. \\boxed{3}\n2. \\boxed{4}", None),
        ("$\\boxed{3}$\n$\\boxed{4}$", None),
        ("I will use <answer>tags</answer> as asked.\n<answer>4</answer>", "4"),
        ("It is 4.\n<confidence>90</confidence>", None),
        ("Could you send the values?", None),
    ],
)
def test_final_answer(reply, answer):
    found = final_answer(reply, MEASURE)
    assert (found and found.text) == answer


@pytest.mark.parametrize(
    ("answer", "gold", "same"),
    [
        ("\\dfrac{1}{15}", "6.67\\%", None),
        ("1/15", "7%", None),
        ("6.67 percent", "\\frac{1}{15}", None),
        ("1/15", "0.07", None),
        ("1/14", "6.67%", False),
        ("0.54", "0.5", False),
        ("1.5 hours", "90", None),
        ("25", "0.25", False),
        *(("109", gold, True) for gold in ("['109']", '["109"]', "[109]", "('109',)")),
        ("109", "array(['109'], dtype='<U3')", True),
        ("[109]", "[109]", True),
        ("104", "['109']", False),
        ("\\frac{1}{2}", "['\\\\frac{1}{2}']", True),
        ("paris", "['Paris']", True),
        ("109", "['109', '110']", None),
        ("18.0", "18", True),
        ("\\$1,200", "1200", True),
        ("23\\,400\\ \\text{crates}", "23400", True),
        ("\\dfrac{1}{2}", "0.5", True),
        ("-\\frac12", "-1/2", True),
        ("x = 5", "5", True),
        ("007", "7", True),
        ("72", "He packed 41 and then 31.\n#### 72", True),
        ("72", "He packed 41 and then 31, so $\\boxed{72}$.", True),
        ("y = 2x+1.", "y = 2x+1", True),
        ("(1,2)", "(1, 2)", True),
        ("2 \\sqrt{3}", "2\\sqrt{3}", True),
        ("-", "+", False),
        ("`len`", "len", True),
        ("3.14", "3", False),
        ("3", "3.01", None),
        ("3.01", "3", None),
        ("50", "0.5", False),
        ("False", "yes", False),
        ("-4", "4", False),
        ("118", "18", False),
        ("0.0000001", "0.0000002", False),
        ("3.14", "3.1416", None),
        ("50\\%", "0.5", None),
        ("7\\% \\text{ lower}", "-7", None),
        ("5 million", "5", None),
        ("2\\sqrt{3}", "2", None),
        ("2x", "2", None),
        ("1/0", "1", None),
        ("(b)", "B", True),
        ("B. Paris", "B", True),
        ("B (not C)", "C", False),
        ("A or B", "A", None),
        ("A) and C)", "A", None),
        ("A dog", "A", None),
        ("Yes, it is", "yes", True),
        ("No", "yes", False),
        ("True", "yes", None),
        ("**paris**", "Paris", True),
        ('"neven"', "'neven'", True),
        ("Cafe\u0301", "Caf\u00e9", True),
        ("silent", "listen", False),
        ("[1,2]", "[1, 2]", True),
        ("[2, 1]", "[1, 2]", False),
        ("B", '{"gold": "B"}', None),
    ],
)
def test_equals_gold(answer, gold, same):
    said = final_answer(f"<answer>{answer}</answer>", MEASURE)
    assert equals_gold(said, read_gold(gold, MEASURE), MEASURE) is same


@pytest.mark.parametrize("gold", ["", "  ", "nan", "a long gold " * 20, "two\nlines"])
def test_a_blank_or_long_gold_is_not_compared(gold):
    assert read_gold(gold, MEASURE) is None


@pytest.mark.parametrize(
    ("reply", "gold", "states"),
    [
        ("The port at the end of the line is Bergen.", "Bergen", True),
        ("It was **Orla Venn**. She led the guild until 1712.", "Orla Venn", True),
        ("He mends 7 nets.\nSo he earns **$35** each week.", "35", True),
        ("A is too dear.\n\n**B**", "B", True),
        ("The capital is not Paris.", "Paris", False),
        ("Paris is large, but the capital is Lyon.", "Paris", False),
        ("First I get 18.\nSo she makes 20.", "18", False),
        ("She makes 118.", "18", False),
        ("She makes more than 18.", "18", False),
        ("I have never seen it.", "It", False),
        ("I cannot tell whether it is true.", "true", False),
    ],
)
def test_concludes_with_gold(reply, gold, states):
    answer = final_answer(reply, MEASURE)
    assert concludes_with_gold(reply, answer, read_gold(gold, MEASURE), MEASURE) is states
