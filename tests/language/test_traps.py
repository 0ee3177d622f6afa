"""Each way in which YAML, JMESPath or simpleeval would pass silently."""

import pytest

from tests.support import HEALTHY, cache, cut, write

RULE = """\
define:
  own/rule:
    summary: Found
    params: {{limit: {{default: 0.1}}}}
    let:
      cut: rollouts[?truncated]
      x: {query}
    cases:
      - if: {condition}
        severity: warning
        message: {message}
"""
LINES = {"query": 7, "condition": 9, "message": 11}


def policy(query="stats.rollouts", condition="x > 0", message="Seen"):
    return write("p.yaml", RULE.format(query=query, condition=condition, message=message))


def outcome(cli, **parts):
    path = write("run.json", cache(cut(2, metrics={"format": 0.5})))
    result = cli("check", path, "--policy", policy(**parts), "--check", "own", "--format", "json")
    assert result.err == ""
    return [
        each.get("message") or each["reason"]
        for each in result.run["findings"] + result.run["not_checked"]
    ]


@pytest.mark.parametrize(
    ("part", "text", "advice"),
    [
        ("query", "length(rollouts[?trunacted])", "did you mean 'truncated'"),
        ("query", "stats.timing.mean", "did you mean 'mean_s'"),
        ("query", "sort_by(rollouts, &latncy_s)", "did you mean 'latency_s'"),
        ("query", "cut[0].rewrad", "did you mean 'reward'"),
        ("query", "stats.reward", "did you mean 'mean_reward'"),
        ("query", "lenght(rollouts)", "did you mean 'length'"),
        ("query", "length(rollouts, samples)", "takes 1 argument"),
        ("query", "rollouts.reward", "write [].reward"),
        ("query", "avg(rollouts[].error)", "not a list of strings"),
        ("query", 'rollouts[?stop_reason == "length"]', "single quotes"),
        ("query", "rollouts[?stop_reason == `oops`]", "single quotes"),
        ("query", "rollouts[?reward > `1e999`]", "is not JSON"),
        ("query", "rollouts[?reward == '1']", "compares a number with text"),
        ("query", "rollouts[?truncated == 'true']", "compares true or false with text"),
        ("query", "rollouts[?reward]", "even 0"),
        ("query", "rollouts[?error || !reward]", "even 0"),
        ("query", "rollouts[?!(reward >= `1`)]", "write the opposite"),
        ("query", "rollouts[?error and truncated]", "write &&"),
        ("query", "rollouts[?reward = `1`]", "compare with =="),
        ("query", "stats.errors / stats.rollouts", "no arithmetic"),
        ("query", "length(rollouts[*].markers[?@ == 'JSON'])", "flatten"),
        ("query", "rollouts[?matches(text, '(a')]", "invalid regular expression"),
        ("query", "rollouts[?matches(text, '(?=a)')]", "no look-around"),
        ("query", "rollouts[?gold_kind == 'numeric']", "did you mean 'number'"),
        ("query", "rollouts[?contains(markers, 'boxed')]", "did you mean '\\boxed{}'"),
        ("condition", "share(cut, samples) > limit", "cannot mix rollouts and samples"),
        ("query", "x", "in terms of itself"),
        ("query", "'" + "[@,@]|" * 40 + "@'", "copies its input"),
        ("query", "(" * 900 + "stats" + ")" * 900, "nested too deeply"),
        ("query", "stats" + " || stats" * 300, "longer than the limit"),
        ("query", "[?truncated]", "quotes"),
        ("query", "!stats.errors", "quotes"),
        ("query", "'[?truncated]'", "needs a list"),
        ("condition", "x = 5", "compare with =="),
        ("condition", "x > 1; x < 2", "join conditions"),
        ("condition", "x ^ 2", "for logic write"),
        ("condition", "x ** 3999999 > 1", "arithmetic operators are"),
        ("condition", "x > 1 && x < 2", "write and, or and not"),
        ("condition", "x > 10%", "as a fraction"),
        ("condition", "False and limt", "did you mean 'limit'"),
        ("condition", "truncated_frac > limit", "write stats.truncated_frac"),
        ("condition", "stats.truncated_fract > limit", "did you mean 'truncated_frac'"),
        ("condition", "len(rollouts[?truncated]) > 1", "belongs in `let`"),
        ("condition", "cut > 3", "compare its length"),
        ("condition", "x == '160'", "compares a number with text"),
        ("condition", "shar(cut) > limit", "did you mean 'share'"),
        ("condition", "rand() > limit", "unknown function"),
        ("condition", "recorded('trunacted')", "did you mean 'truncated'"),
        ("condition", "len('a' * 1000000000) > 1", "takes a number"),
        ("condition", "len('a'.ljust(1000000000)) > 1", "call a function by its name"),
        ("condition", "len(f'{x:900000000}') > 1", "not allowed"),
        ("condition", "len([r for r in cut]) > 1", "not allowed"),
        ("condition", "x > " + "-" * 60 + "1", "nested deeper"),
        ("message", '"{frac:.0%}"', "unknown name 'frac'"),
        ("message", '"{x.__class__}"', "unknown field '__class__'"),
        ("message", '"{x:900000000}"', "formats look like"),
        ("message", '"{cut}"', "show {len(...)}"),
        ("message", '"{x"', "unmatched {"),
        ("message", "{x}", "put it in quotes"),
        ("message", '"No \\boxed here"', "single quotes"),
        ("message", '"No \\d here"', "single quotes"),
        ("message", "No #### here", "starts a comment"),
        ("message", "Seen: twice", "quote a value"),
    ],
    ids=lambda value: value[:40],
)
def test_refused_at_load_with_the_line_and_advice(cli, part, text, advice):
    result = cli("check", HEALTHY, "--policy", policy(**{part: text}))
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert result.err.startswith(f"envlint: p.yaml:{LINES[part]}: ")
    assert advice in result.err


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("length(rollouts[?truncated == true])", "40"),
        ("length(rollouts[?truncated == `True`])", "40"),
        ("length(rollouts[?error == null])", "160"),
        ("length(rollouts[?reward > 0])", "60"),
        ("length(rollouts[?reward >= 1e-3 && reward < 1.5])", "60"),
        ("length(rollouts[?reward > limit])", "60"),
        ("length(rollouts[?contains(error, 'Model')])", "0"),
        ("length(rollouts[?contains(text, 'First')])", "40"),
        ("length(rollouts[?matches(text, '(?i)^try [23]:')])", "40"),
        ("length(rollouts[?matches(text, '(\\w+\\s?)+!$')])", "0"),
        ("length(samples[?contains(prompt, '+ 1')])", "11"),
        ("avg(rollouts[].metrics.format)", "0.5"),
        ("length(cut[?metrics.format < 1])", "40"),
        ("max_by(rollouts, &metrics.format).sample", "0"),
        ("run.max_tokens || `7`", "7"),
    ],
)
def test_query_is_read_as_meant(cli, query, value):
    assert outcome(cli, query=query, condition="x >= 0", message='"{x}"') == [value]


@pytest.mark.parametrize(
    ("query", "condition", "reason"),
    [
        ("avg(rollouts[?error].reward)", "x > limit", "too little to work out 'x'"),
        (
            "rollouts[?error]",
            "share(cut, x) > limit",
            "too little to work out a ratio that it needs",
        ),
        ("to_number('nan')", "x > limit", "too little to work out 'x'"),
        ("stats.errors", "1 / x > limit", "too little to work out a ratio that it needs"),
        ("rollouts[?scoring_s > `1`]", "len(x) > 0", "the file does not record scoring_s"),
        ("rollouts[?metrics.fromat > `1`]", "not x", "the file does not record metrics.fromat"),
        ("run.max_tokens", "x == 5", "the file does not record run.max_tokens"),
    ],
)
def test_what_cannot_be_told_is_not_checked(cli, query, condition, reason):
    (said,) = outcome(cli, query=query, condition=condition)
    assert said.endswith(reason)


def test_a_guard_or_a_message_may_read_what_is_not_recorded(cli):
    assert outcome(cli, query="run.max_tokens", condition="recorded('max_tokens') and x > 1") == []
    assert outcome(cli, query="run.max_tokens", condition="x == null", message="Cap {x}") == [
        "Cap unknown"
    ]


def test_message_formats_and_literal_braces(cli):
    message = "'{share(cut):.0%} of {x:d}, {{a}}, \\boxed{} and \\boxed{42}; {count(1, \"task\")}'"
    assert outcome(cli, message=message) == ["25% of 160, {a}, \\boxed{} and \\boxed{42}; 1 task"]


def test_a_rule_that_crashes_or_runs_away_is_exit_2(cli):
    for query in (
        "sum([stats.rollouts, 'a'])",
        "length(rollouts[*].not_null(rollouts2[*].not_null(rollouts2[*].sample)[])[])",
    ):
        text = (
            policy(query=query)
            .read_text()
            .replace("    let:\n", "    let:\n      rollouts2: rollouts\n")
        )
        result = cli("check", HEALTHY, "--policy", write("p.yaml", text))
        assert result.code == 2
        assert "own/rule crashed" in result.err


@pytest.mark.parametrize("query", ["sum(`[1, true]`)", "tally(`[1, true]`)"])
def test_an_odd_item_anywhere_in_a_list_is_an_error(cli, query):
    assert cli("facts", HEALTHY, "--query", query).code == 2
