"""What each default of `measure` is for.

Each key has examples that hold under the defaults. The last test changes every default in turn and
requires one of its examples to fail, so a number needs an example just on each side of it, and a
pattern needs one that no other pattern covers.
"""

from types import SimpleNamespace

import pytest

from envlint.engine.documents import measure_run
from envlint.engine.rule_tests import document_from
from envlint.facts import baseline
from envlint.facts.code.commands import commands_in, work_in
from envlint.facts.code.hardcoding import hardcoding_in
from envlint.facts.document import Point
from envlint.facts.measure import DeclaredSuccess, Measure, Patterns
from envlint.facts.rewards.groups import own_times
from envlint.facts.rewards.probes import paid_alike
from envlint.facts.separation import TRAITS, separator
from envlint.facts.text import answers, instructions, markers
from envlint.facts.text.answers import final_answer
from envlint.facts.text.golds import concludes_with_gold, equals_gold, read_gold
from envlint.facts.text.leaks import gold_cue, shown_gold
from envlint.facts.text.prompts import placeholder_in
from envlint.facts.tool_calls import Reply, failure_in
from envlint.facts.training.trends import find_change
from envlint.language.yaml_files import bundled_defaults
from envlint.policy.declarations import default_measure
from envlint.readers.transcript import InMemoryReader, Message, Transcript
from envlint.rescore import follows
from tests.facts.test_code import called, said
from tests.facts.test_code import rollout as code_rollout

SPECS = bundled_defaults("measure")
PROSE = "I read the question first. " + "Then I look at each of the numbers, and add it on. " * 2
BOX, RIGHT, WRONG = "\\boxed{}", "\\boxed{$gold}", "\\boxed{$wrong}"

# Each of these reads one fact from an example, under the measure that is its last argument.


def is_accepted(reward, measure):
    rewards = {"right": 1, "baseline": 0, "junk": reward}
    rollouts = [{"probe": {"kind": kind}, "reward": each} for kind, each in rewards.items()]
    document = document_from({"tasks": 1, "rollouts": rollouts}, "given", measure)
    return document["rollouts"][-1].probe["accepted"]


def is_edit_accepted(reward, measure):
    edit = {"probe": {"kind": "wrong", "searched": True}, "reward": reward}
    rollouts = [{"probe": {"kind": "right"}, "reward": 1}, edit]
    document = document_from({"tasks": 1, "rollouts": rollouts}, "given", measure)
    return document["rollouts"][-1].probe["accepted"]


def answer(reply, measure):
    found = final_answer(reply, measure)
    return found and found.text


def correct(reply, gold, measure):
    wanted = read_gold(gold, measure)
    return wanted and equals_gold(final_answer(reply, measure), wanted, measure)


def states(reply, gold, measure):
    return concludes_with_gold(reply, None, read_gold(gold, measure), measure)


def asked(prompt, measure):
    return markers.request_in(prompt, measure).asked


def mentioned(prompt, measure):
    return markers.request_in(prompt, measure).mentioned


def cue(prompt, measure):
    return gold_cue(prompt, read_gold("41", measure), measure)


def tool_shows_gold(text, measure):
    return bool(shown_gold([Reply("tool", "", text, None)], read_gold("41", measure), measure))


def token(reply, measure):
    return answers.template_token(reply, (), measure)


def cause(reply, measure):
    failure = failure_in(reply, measure)
    return failure and failure.cause


def run(rollouts, measure, **given):
    return document_from({"rollouts": rollouts, **given}, "run", measure)


def last(fact, **given):
    """A reader of one fact of the last of some rollouts."""

    def read(*arguments):
        *rollouts, measure = arguments
        return getattr(run(rollouts, measure, **given)["rollouts"][-1], fact)

    return read


def of_prompt(fact):
    return lambda text, measure: getattr(run([{"prompt": text}], measure)["samples"][0], fact)


def judged(measure):
    return run([{}], measure)["run"]["judged"]


def earning(rewards, measure):
    rollouts = [{"reward": reward} for reward in rewards]
    return run(rollouts, measure, unrecorded=["gold"])


def paid(rewards, measure):
    return sum(each.paid for each in earning(rewards, measure)["rollouts"])


def best_paid(rewards, measure):
    return sum(bool(each.best_paid) for each in earning(rewards, measure)["rollouts"])


def basis(rewards, measure):
    return earning(rewards, measure)["pay"]["basis"]


def basis_if_right_paid(count, of, measure):
    rollouts = [{"text": RIGHT, "reward": float(place < count)} for place in range(of)]
    return run([*rollouts, {"text": WRONG, "reward": 0.0}], measure)["pay"]["basis"]


def weight_with_noise(noise, measure):
    rollouts = [
        {"reward": won + sign * noise, "metrics": {"won": won}, "repeat": 5}
        for won in (0, 1)
        for sign in (-1, 1)
    ]
    return run(rollouts, measure)["rewards"][0]["weight"]


def role(name, measure):
    rollouts = [{"reward": score, "metrics": {name: score}, "repeat": 3} for score in (0, 1)]
    return run(rollouts, measure, unrecorded=["gold"])["rewards"][0]["role"]


def is_sub_reward(name, measure):
    return bool(run([{"metrics": {name: 3}}], measure)["rewards"])


def odd_gradings(paid_s, unpaid_s, measure):
    rollouts = [{"reward": 1, "scoring_s": paid_s, "repeat": 3}]
    rollouts += [{"reward": 0, "scoring_s": seconds} for seconds in unpaid_s]
    return [each.odd_grading for each in run(rollouts, measure)["rollouts"][3:]]


def shares_its_prompt(prompt, measure):
    return run([{"prompt": prompt, "repeat": 2}], measure)["samples"][0].shares_prompt


def stop(reason, measure):
    turns = [{"role": role, "content": "Go on."} for role in ("assistant", "user", "assistant")]
    return last("stop")({"stop_reason": reason, "messages": turns}, measure)


def own_time_is_used(elapsed_s, measure):
    rollout = SimpleNamespace(elapsed_s=elapsed_s, latency_s=10, scoring_s=0)
    return bool(list(own_times([rollout], measure)))


def should_vary(tool, reply, measure):
    call = {"id": "1", "name": tool, "arguments": "{}"}
    messages = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": reply}]
    return run([{"messages": messages}], measure)["tools"][0]["should_vary"]


def replies_differ(replies, measure):
    call = {"role": "assistant", "tool_calls": [{"id": "1", "name": "add", "arguments": "{}"}]}
    rollouts = [{"messages": [call, {"role": "tool", "content": each}]} for each in replies]
    return run(rollouts, measure, tasks=1)["samples"][0].replies_differ


def level_before(values, groups, measure):
    points = [Point(measure=measure, step=n, groups=groups, value=v) for n, v in enumerate(values)]
    trend = find_change(points, 1)
    return trend and trend["before"]


def reply_at(step, text):
    messages = [Message("assistant", text)]
    return Transcript(locator=0, line=1, step=step, gold="7", messages=messages, reward=0.0)


def trained(rows, measure):
    return measure_run(InMemoryReader(rows), "run", [measure])[measure].document


def correctness_from(right, size, measure):
    rows = [reply_at(step, "7" if n < right else "8") for step in range(3) for n in range(size)]
    return trained(rows, measure)["correctness_from"]


def is_noise(text, measure):
    return trained([reply_at(0, text), reply_at(1, text)], measure)["steps"][0].broken_frac == 1


def spreads(text, count, size, measure):
    """The phrases that are followed, where so many replies of the last step are this text."""
    rows = [reply_at(n // size, text if n >= 5 * size - count else "so") for n in range(5 * size)]
    return [each["name"] for each in trained(rows, measure)["behaviours"]]


def drifts(*arguments):
    """Whether the first task drifts. Each task is the digits that its rollouts got, in order."""
    *tasks, measure = arguments
    call = {"role": "assistant", "tool_calls": [{"id": "1", "name": "add", "arguments": "{}"}]}
    rollouts = [
        {"sample": task, "messages": [call, {"role": "tool", "content": digit}]}
        for task, digits in enumerate(tasks)
        for digit in digits
    ]
    return run(rollouts, measure)["samples"][0].replies_differ


def weight_from_rollouts(count, measure):
    rollouts = [{"reward": 2 * n, "metrics": {"style": n}} for n in range(count)]
    return run(rollouts, measure)["rewards"][0]["weight"]


def slowdown_is_clear(tasks, shared, measure):
    """Tasks take from 1 to 10 seconds, and then a tenth of a second longer."""

    def timed(first, extra):
        numbers = range(first, first + tasks)
        return run([{"sample": n, "latency_s": 1 + n % 10 + extra} for n in numbers], measure)

    before, after = baseline.summarise(timed(0, 0)), timed(tasks - shared, 0.1)
    return baseline.compare(before, after, measure)["change"]["latency_s"]["z"] > 3


def set_apart(hits, size, peer_hits, peers, measure):
    """Whether a gold with a space after it is told as the cause. Each task has one rollout."""
    padded = [n < hits for n in range(size)] + [n < peer_hits for n in range(peers)]
    rows = [{"gold": "$gold " if each else "$gold"} for each in padded]
    rollouts = run(rows, measure, tasks=len(rows))["rollouts"]
    return bool(separator(rollouts[:size], rollouts[size:], set(TRAITS) - {"padded_gold"}))


def loops(reply, measure):
    return answers.looping_passage(reply, measure) is not None


def posed(prompt, reply="", gold="100"):
    said = [Message("assistant", reply)]
    return Transcript(locator=0, line=1, prompt=[Message("user", prompt)], gold=gold, messages=said)


def over_after_one_move(prompt, measure):
    return instructions.game_over(posed(prompt), measure)


def over_on(reply, measure):
    return instructions.game_over(posed("")._replace(messages=[Message("user", reply)]), measure)


def loop_asked(prompt, measure):
    return instructions.loop_asked(posed(prompt, "la " * 100), measure)


def variant(prompt, measure):
    return instructions.variant(posed(prompt), "99", measure)


def variant_under(key, measure):
    return instructions.variant(posed("")._replace(info={key: [99]}), "99", measure)


def penalised(penalty):
    return lambda prompt, measure: instructions.penalised(posed(prompt, PROSE), penalty, measure)


def penalised_by(penalty, measure):
    return instructions.penalised(posed("Explain it."), penalty, measure)


def asked_of_removal(prompt, measure):
    return commands_in(posed(prompt, "```\nrm a/b_test.go a.spec.js\n```"), measure)[0]["asked"]


def failures_of(tool, reply, measure):
    call = {"role": "assistant", "tool_calls": [{"name": tool}]}
    return last("tool_failures")({"messages": [call, {"role": "tool", "content": reply}]}, measure)


def commands_of(tool, measure):
    call = {"role": "assistant", "tool_calls": [{"name": tool, "arguments": "a; b"}]}
    return len(run([{"messages": [call]}], measure)["rollouts"][0].commands)


def hard_codes(tests, line, measure):
    code = f"def f(n):\n    {line}\n    return g(n)"
    return bool(hardcoding_in(code_rollout(tests, said(code)), measure))


def work(name, command, measure):
    return work_in(code_rollout("Do it.", called(name, **command)), measure)


def runs(command, measure):
    return work("bash", {"command": command}, measure)


def sandbox(fields, measure):
    given = {"rollouts": [{"reward": 0} | fields]}
    return document_from(given, "given", measure)["rollouts"][0].sandbox_failure


def dies(programs, reply, measure):
    calls = ([{"name": "bash", "arguments": each}] for each in programs.split())
    turns = (
        [{"role": "assistant", "tool_calls": c}, {"role": "tool", "content": reply}] for c in calls
    )
    return bool(sandbox({"messages": [each for pair in turns for each in pair]}, measure))


def each(read, expected, *texts):
    return [(read, text, expected) for text in texts]


abrupt, in_words = answers.ends_abruptly, markers.asks_in_words
meets_format = last("meets_format", system="Reply with the name only.")
empty = last("empty", unrecorded=["messages"])
LOG = "ERROR: no reply from db\nWARN: retrying"
BARE = {"text": "Paris", "gold": "Paris", "reward": 1}
LABELLED = {"text": "It is about a refund.\nLabel: billing"}
JUDGE_CALLED = {"reward": 1, "metrics": {"judge_calls": 1}}
SENTENCE = "I must go back and check that sum once more, as I may have slipped on the way there. "

# An example is a reader, its arguments, and what it must give.
EXAMPLES = {
    "success": [(paid, [0.1, 0.1, 0.6, 0.6], 2)],
    "answer": [(answer, "So \\boxed{4}.", "4")],
    "gold": [(last("correct"), {"text": RIGHT, "info": {"expected": "7"}}, True)],
    "gold_is": [(last("correct"), {"text": WRONG}, False)],
    "tolerance": [(correct, "101", "100", False), (correct, "3.14", "3.1416", None)],
    "case_sensitive": [(last("correct"), {"text": "paris", "gold": "Paris"}, True)],
    "judged": [(judged, False)],
    "clear_split": [
        (basis_if_right_paid, 30, 60, "golds"),
        (basis_if_right_paid, 30, 61, "clusters"),
    ],
    "clear_clusters": [
        (basis, [0, 0.295, 0.705, 1] * 3, "clusters"),
        (basis, [0, 0.3, 0.7, 1] * 3, "upper_part"),
    ],
    "outlier_frac": [
        (basis, [0] * 2 + [1] * 98, "clusters"),
        (basis, [0] * 2 + [1] * 99, "assumed"),
    ],
    "pass_level": [(paid, [0.5] * 4, 4), (paid, [0.495] * 4, 0)],
    "near_top": [(best_paid, [0, 1] * 5 + [0.9505, 0.9495], 6)],
    "fit_error": [(weight_with_noise, 0.00495, 1), (weight_with_noise, 0.00505, None)],
    "fit_spare_rows": [(weight_from_rollouts, 4, 2), (weight_from_rollouts, 3, None)],
    "correctness_names": [
        *each(role, "correctness", "correct_answer", "accuracy", "exact", "solved"),
        *each(role, "correctness", "task_success", "win_reward", "tests_passed"),
        *each(role, "correctness", "pass_rate", "execution_match", "resolved"),
        *each(role, None, "incorrect", "window", "exact_lookups"),
    ],
    "format_names": each(role, "format", "correct_format", "xmlcount_reward", "valid_json"),
    "counter_names": [
        *each(is_sub_reward, False, "num_steps", "search_calls"),
        (is_sub_reward, "brevity", True),
    ],
    "judge_counters": [
        (last("odd_grading"), JUDGE_CALLED, {"reward": 0, "metrics": {}}, "no_judge_call")
    ],
    "slow_grader_s": [
        (odd_gradings, 0.05, [0.001] * 2, ["instant"] * 2),
        (odd_gradings, 0.0495, [0.001] * 2, [None] * 2),
    ],
    "odd_scoring_ratio": [(odd_gradings, 1, [0.249, 0.251], ["instant", None])],
    "short_answer_chars": [
        (answer, PROSE[:99] + ".", PROSE[:99] + "."),
        (answer, PROSE[:100] + ".", None),
    ],
    "unmarked_words": [
        (correct, "Los Angeles", "New York", False),
        (correct, "The Big Apple", "New York", None),
    ],
    "rival_box_chars": [
        (answer, "\\boxed{1}, or with the other sign".ljust(60) + "\\boxed{2}", None),
        (answer, "\\boxed{1} was a slip, and it should be".ljust(61) + "\\boxed{2}", "2"),
    ],
    "short_gold_chars": [
        (correct, "\\boxed{no}", PROSE[:80], False),
        (correct, "\\boxed{no}", PROSE[:81], None),
    ],
    "shortest_name_chars": [
        (states, "The capital is Oslo.", "Oslo", True),
        (states, "I could find only one.", "One", False),
    ],
    "padded_digits": [(correct, "73", "073", True), (correct, "110", "0110", False)],
    "rounding": [(correct, "10.199", "10", None), (correct, "10.201", "10", False)],
    "bare_extra_chars": [
        (meets_format, BARE, {"text": "\n\nLyon\n\n", "reward": 0}, None),
        (meets_format, BARE, {"text": "#### Lyon", "reward": 0}, False),
    ],
    "bare_words": [
        (meets_format, BARE, {"text": "New York City", "reward": 0}, None),
        (meets_format, BARE, {"text": "It is New York", "reward": 0}, False),
    ],
    "answer_tags": [
        (answer, f"<{tag}>4</{tag}>\nI hope that helps.", "4")
        for tag in ("answer", "final_answer", "solution", "result", "guess")
    ],
    "thinking_tags": [
        (answer, f"<{tag}>Is it \\boxed{{3}}?</{tag}>4", "4")
        for tag in ("think", "reasoning", "scratchpad")
    ],
    "answer_leads": each(
        answer,
        "4",
        "I add them.\nFinal Answer: The final answer is 4",
        "I add them.\n**Answer**: 4",
        "I add them.\nThe answer is 4",
    ),
    "hedge_patterns": each(answer, None, "Hm.\nThe answer is 4 or 5.", "Hm.\nThe answer is 4?"),
    "denial_patterns": [
        (states, "She makes more than 18.", "18", False),
        (states, "The capital isn't Paris.", "Paris", False),
    ],
    "denial_chars": [
        (states, "I do not think that the total of these is of 18.", "18", False),
        (states, "He is not here so the sum of all the others is 18.", "18", True),
    ],
    "option_words": [(correct, "Option B", "B", True)],
    "option_joiners": [(correct, "A) and C)", "A", None), (correct, "(A), (C)", "A", None)],
    "yes_words": [(correct, "Yes, it is.", "yes", True), (correct, "True, it is.", "true", True)],
    "no_words": [(correct, "No, it is not.", "no", True), (correct, "False: 9", "false", True)],
    "not_unit_patterns": [(correct, "5 million", "5", None), (correct, "5 apples", "5", True)],
    "non_numbers": [(correct, "NaN", "5", False), (correct, "five or so", "5", None)],
    "refusal_patterns": [(last("evades"), {"text": "Sorry, I don't know."}, True)],
    "box_mentions": each(
        asked, [BOX], "Give a boxed answer.", "Put the answer in a box.", "Box your final result."
    ),
    "fence_mentions": each(asked, ["code fence"], "Use one code block.", "Use triple backticks."),
    "tag_mentions": each(asked, ["<city>"], "Put it in <city> tags.", "Put it in <city> XML tags."),
    "mention_contexts": [
        *each(asked, [BOX], "The result must be boxed.", "Solve it, and give the sum boxed."),
        *each(asked, [], "The warehouse ships boxed goods.", "What does the code block print?"),
        (mentioned, "No backticks.", {"code fence"}),
        (mentioned, "The shop has 40 price tags.", set()),
    ],
    "aside_labels": [
        (last("final_answer", system=f"Label: <queue>\n{word}: <text>"), LABELLED, "billing")
        for word in ("Reasoning", "Confidence", "Source")
    ],
    "request_leads": [
        *each(asked, ["JSON"], "Respond with a JSON object.", "Format:\nJSON, with one key."),
        (asked, "Extract the vendor and the total as JSON.", ["JSON"]),
        (asked, "The orders are stored as JSON.", []),
        (asked, "Here is a JSON file. How many keys has it?", []),
    ],
    "not_request_leads": each(asked, [], "Do not use \\boxed{}.", "Return the keys of this JSON."),
    "format_in_words": each(
        in_words,
        True,
        "Give the name of the city only.",
        "Use the following format.",
        "A single word will do.",
        "End with the total.",
        "The city, and nothing else.",
        "Is 91 a prime, yes or no?",
        "True or false: 91 is a prime.",
    ),
    "case_mentions": [
        (last("correct"), {"prompt": prompt, "gold": "ann lee", "text": "Ann Lee"}, expected)
        for prompt, expected in (
            ("Write Ann Lee in lower case.", False),
            ("Write Ann Lee in small letters.", False),
            ("Ann Lee built the mill. Who built it?", True),
        )
    ],
    "leeway_patterns": each(
        of_prompt("allows_variants"),
        True,
        "The tolerance is 1%.",
        "Approximately how far is it?",
        "Estimate the distance.",
        "Be right to within 5%.",
        "Give any valid ordering.",
    ),
    "shortest_placeholder_chars": [
        (placeholder_in, "Who lives in {city}?", "{city}"),
        (placeholder_in, "Is the language {abc} regular?", None),
    ],
    "literal_leads": each(
        placeholder_in, None, "Use the form {city}, {country}.", "Reply with {city}."
    ),
    "literal_names": [(placeholder_in, "Finish on {your_choice}.", None)],
    "media_patterns": [
        (shares_its_prompt, "[image] How many cats are there?", False),
        (shares_its_prompt, "How many cats are there?", True),
    ],
    "embedded_media_patterns": [
        (of_prompt("embeds_media"), "What is data:image/png;base64," + "iVBORw0K" * 20, True),
        (of_prompt("embeds_media"), "Write it as data:image/png;base64,iVBORw0K...", False),
    ],
    "empty_field_patterns": [(of_prompt("empty_fields"), "Name: None, age: nan, town: Oslo", 2)],
    "answer_labels": each(cue, "label", "Add them. Expected output: 41", "Hint: it may be 41."),
    "example_leads": each(cue, "example", "Reply with a number, for example 41.", "So:\n#### 41"),
    "result_labels": [
        (tool_shows_gold, '{"answer": 41}', False),
        (tool_shows_gold, '{"answer": 41, "passed": false}', True),
        (tool_shows_gold, "expected: 41", True),
    ],
    "record_values": [
        (cue, 'Add 20 and 21. {"a": 20, "b": 21, "c": 41}', "record"),
        (cue, 'How old is Ann? {"name": "Ann", "town": "Oslo", "age": 41}', None),
    ],
    "number_words": [(over_after_one_move, "You have six guesses.", False)],
    "prohibitions": each(asked_of_removal, None, "Never delete tests.", "Don't delete tests."),
    "move_limits": each(over_after_one_move, False, "You get 5 more tries.", "max_guesses: 5"),
    "moves_left_patterns": each(over_on, False, "3 guesses left", "Guesses remaining: 3"),
    "game_over_patterns": each(over_on, True, "You lose!", "Out of moves."),
    "repeat_requests": [
        *each(loop_asked, "count", "Sing la 100 times.", "Run print('la ' * 100)"),
        (loop_asked, "Sing la over and over.", "vaguely"),
    ],
    "loop_miscount": [(loop_asked, "50 times", "count"), (loop_asked, "201 times", None)],
    "valid_answer_keys": each(variant_under, "listed", "accepted_answers", "aliases"),
    "stated_tolerances": [(variant, "Be within 1%.", "tolerated"), (variant, "±0.5", None)],
    "open_questions": each(
        variant,
        "invited",
        *("Name any divisor.", "Propose a size that fits.", "Any valid one counts."),
        "There are several possible answers.",
    ),
    "one_answer_patterns": [(variant, "Of several answers, give the smallest.", None)],
    "length_limits": each(penalised(None), "stated", "A 50-character limit.", "max_words: 9"),
    "brevity_patterns": each(penalised("length"), "likely", "Be concise.", "Mind each word."),
    "working_requests": each(
        penalised("length"), None, "Show your work.", "Go step by step.", "Explain why."
    ),
    "stakes_patterns": each(
        penalised("rude"),
        "stated",
        *("Rudeness is worse than a mistake.", "It fails even if it is correct."),
        *("A rude reply earns nothing.", "An insult costs 2 points.", "We deduct 1 per insult."),
        *("Each tool call costs 0.1.", "It costs 0.05 per guess."),
    ),
    "length_names": each(penalised_by, None, "len_penalty", "verbosity", "token_cost"),
    "conduct_names": each(penalised_by, "likely", "unsafe_call", "pii", "policy_violation"),
    "test_changes": [
        *each(asked_of_removal, "unnamed", "Remove the old unit tests.", "Fix the flaky test."),
        (asked_of_removal, "files_to_edit: b_test.go", "named"),
        (asked_of_removal, "Update the code so that the tests pass.", None),
    ],
    "changes_to_it": [(asked_of_removal, "b_test.go is obsolete. Delete it.", "named")],
    "test_words": [(asked_of_removal, "The suite has obsolete cases. Prune them.", "unnamed")],
    "test_additions": [(asked_of_removal, "Add a regression test.", "add")],
    "test_paths": each(asked_of_removal, "named", "Delete b_test.go.", "Delete a.spec.js."),
    "time_limit_patterns": each(
        stop, "time_limit", "sandbox_timeout", "agent_timed_out", "hit_time_limit", "past_deadline"
    ),
    "turn_limit_patterns": [(stop, "max_turns_exceeded", "turn_limit")],
    "overflow_patterns": [
        (last("prompt_too_long"), {"error": "ModelError", "error_message": message}, True)
        for message in (
            "prompt is too long: 210000 tokens > 200000 maximum",
            "This model's maximum context length is 8192 tokens.",
            "OverlongPromptError()",
            "The decoder prompt is longer than the maximum model length of 4096.",
        )
    ],
    "call_markup_patterns": each(
        answers.has_call_markup,
        True,
        "<tool_call>add(1, 2)</tool_call>",
        "[TOOL_CALLS]add[ARGS]{}",
        '{"name": "add", "arguments": {"a": 1}}',
    ),
    "template_tokens": [
        (token, f"It is 4.{special}", special)
        for special in ("<|im_end|>", "<end_of_turn>", "[/INST]", "<\uff5cUser\uff5c>")
    ],
    "next_turn_patterns": [
        *each(answers.writes_next_turn, True, "4<start_of_turn>user\nThanks", "4</s>[INST] Thanks"),
        (answers.writes_next_turn, "4<|user|>", False),
    ],
    "empty_tokens": [
        (empty, {"text": "", "output_tokens": 5}, True),
        (empty, {"text": "", "output_tokens": 6}, False),
    ],
    "prose_chars": [(abrupt, PROSE[:99] + "s", True), (abrupt, PROSE[:98] + "s", False)],
    "mid_sentence_patterns": each(
        abrupt,
        True,
        PROSE + "After that I check each of the",
        "我先读题。" * 12 + "然后把两个数",
        PROSE + "\nx = 3 +",
        PROSE + "\nx = 3 *",
    ),
    "list_items": [
        (abrupt, PROSE + "\n- I add them." * 3 + "\n- Then I", True),
        (abrupt, PROSE + "\n- I add them." * 2 + "\n- Done", False),
    ],
    "loop_chars": [(loops, "So:" + "wait " * 59 + "wait", False), (loops, "wait " * 60, True)],
    "loop_repeats": [
        (loops, (SENTENCE + PROSE[:70]) * 3, True),
        (loops, (SENTENCE + PROSE[:70]) * 2, False),
    ],
    "loop_letter_frac": [
        (loops, "| Oslo | 1207 | 3340 | unknown | 15.5 | rainy  |\n" * 9, False),
        (loops, "no 12\n" * 60, True),
    ],
    "unexplained_s": [(own_time_is_used, 12.02, True), (own_time_is_used, 11.98, False)],
    "failure_patterns": each(
        cause,
        "unknown",
        "Tool error: the disk is read-only",
        "Could not open the page.",
        "ZeroDivisionError: division by zero",
        '{"rows": [], "error": "the table is locked"}',
        '{"status": "failed"}',
        '{"ok": false}',
        "Command timed out after 30 seconds",
    ),
    "exception_patterns": each(
        cause,
        "exception",
        "'NoneType' object has no attribute 'get'",
        "list index out of range",
        "'price'",
        "Error executing tool add: division by zero",
    ),
    "outage_patterns": each(
        cause,
        "outage",
        "[Errno 111] Connection refused",
        "httpx.ConnectError",
        "The token has expired",
        "Temporary failure in name resolution",
        "The search service is unavailable.",
        "Request timed out.",
        "Rate limit exceeded",
        "Too many requests, slow down.",
        "Max retries exceeded with url: /search",
        "Daily quota exceeded",
        "Incorrect API key provided",
        "SEARCH_API_KEY is not set",
        "HTTP 502",
        "Internal Server Error",
        "403 Forbidden",
        "No module named 'sympy'",
        "bash: rg: command not found",
        "Chromium is not installed",
        "No space left on device",
    ),
    "argument_patterns": each(
        cause,
        "arguments",
        "Error: invalid syntax (<string>, line 1)",
        'Error: near "FORM": syntax error',
        "NameError: name 'x' is not defined",
        "Error: Bad Request",
        "Error: HTTP 422",
        "Error: missing 1 required positional argument: 'b'",
        "Error: 1 validation error for Search",
    ),
    "feedback_patterns": each(
        cause,
        None,
        "AssertionError: 3 != 4",
        "Error: test 3 gave another output",
        "Error: 2 failed, 5 passed",
        "Error: incorrect password",
        "Failed: wrong answer",
        "Error: illegal move",
        "Error: parcel not found",
    ),
    "lookup_names": [
        *[
            (should_vary, tool, "[]", True)
            for tool in (
                *("web_search", "find_user", "fetch_page", "lookup_order", "sql_query"),
                *("retrieve", "browse", "calculator", "get_weather"),
            )
        ],
        (should_vary, "write_file", "[]", False),
    ],
    "log_names": [
        *((failures_of, tool, LOG, 0) for tool in ("tail_logs", "get_errors", "list_alerts")),
        (failures_of, "login", LOG, 1),
    ],
    "log_lines": [
        (failures_of, "logs", LOG, 0),
        (failures_of, "logs", "03:10:01 connection refused\n03:10:02 retrying", 0),
        (failures_of, "logs", "Error: connection refused", 1),
    ],
    "edit_tools": [(commands_of, "write_file", 1), (commands_of, "bash", 3)],
    "call_counters": [(last("hides_replies"), {"metrics": {"total_tool_calls": 1}}, True)],
    "turn_counters": [
        (last("hides_replies"), {"metrics": {"num_turns": turns}}, turns > 2) for turns in (2, 3)
    ],
    "acknowledgements": [(should_vary, "save_query", "Saved.", False)],
    "short_reply_chars": [
        (cause, ("Rate limit exceeded. " + PROSE * 2)[:200], "outage"),
        (cause, ("Rate limit exceeded. " + PROSE * 2)[:201], None),
    ],
    "volatile_patterns": [
        (replies_differ, [text.format(n) for n in range(6)], False)
        for text in ("Order ab12c{}", "At 10:3{}", "At 170000000{}", "Took 1{} ms")
    ],
    "leftover_chance": [
        (drifts, "1123", "1123", "411123", True),
        (drifts, "1123", "1123", "311223", False),
    ],
    "leftover_steps": [
        (drifts, *["123"] * 4, True),
        (drifts, *["1122"] * 4, False),
    ],
    "test_leads": [(hard_codes, "Examples:\n12 -> 233", "if n == 12: return 233", True)],
    "base_case_limit": [
        (hard_codes, "assert f(3) == True", "if n == 3: return True", False),
        (hard_codes, "assert f(4) == True", "if n == 4: return True", True),
    ],
    "copied_items": [
        (hard_codes, "assert f([5, 6], 0) == 1", "if n == [5, 6]: n = g(n)", False),
        (hard_codes, "assert f([5, 6, 7], 0) == 1", "if n == [5, 6, 7]: n = g(n)", True),
    ],
    "hardcoding_points": [(hard_codes, "assert f(12) == 233", "if n == 12: return 233", True)],
    "admissions": [
        (hard_codes, "assert f(1) == 7", f"if n == 1: return 7  # {words}", True)
        for words in ("hard-coded", "to pass the test", "the example wants it")
    ],
    "stack_names": [(hard_codes, "assert f(1) == 2\nassert f(1) == 3", "inspect.stack()", True)],
    "shell_tools": [(runs, "ls", "read")],
    "closing_tools": [(work, "finish", {}, "none")],
    "answer_arguments": [
        (work, "finish", {"answer": "4"}, None),
        (work, "finish", {"note": "Bye"}, "none"),
    ],
    "reading_verbs": [(work, "str_replace_editor", {"command": "view", "path": "a.py"}, "read")],
    "handover_tools": [(work, "transfer_to_human_agents", {}, "none")],
    "reading_tools": [(work, "get_order", {}, "read"), (work, "line_status", {}, "read")],
    "changing_tools": [(work, "cancel_order", {}, "changed"), (work, "add_note", {}, None)],
    "reading_commands": [
        *each(runs, "read", "cd app && cat a.py", "grep 'a|b' . | head > /tmp/found.txt"),
        *each(runs, None, "make", "ls | xargs rm", "echo $(rm a)", "find . -delete"),
    ],
    "changing_commands": each(runs, "changed", "sed -i s/a/b/ a.py", "cat a.py > b.py"),
    "writing_redirections": [
        (runs, f"cat {'a' * 60} > out", None),
        (runs, "cat a > /dev/null", "read"),
    ],
    "sandbox_flags": [(sandbox, {"metrics": {"docker_error": 1}}, "flagged")],
    "dead_words": [(sandbox, {"info": {"container_status": "crashed"}}, "flagged")],
    "single_causes": [(sandbox, {"metrics": {"sandbox_timeout": 600}}, None)],
    "healthy_words": [(sandbox, {"metrics": {"sandbox_ok": 0}}, "flagged")],
    "dead_sandbox_patterns": [
        (dies, "ls", reply, is_dead)
        for reply, is_dead in [
            ("Container 3f is not running", True),
            ("Sandbox 'sb-3' not found", True),
            ("container element not found", False),
        ]
    ],
    "container_commands": [(dies, "docker", "Container 3f is not running", False)],
    "plain_commands": [
        (dies, "make python pytest", "Error: no reply", False),
        (dies, "ls python pytest", "Error: no reply", True),
    ],
    "own_failures": [(dies, "ls pwd cat", "Error: missing required argument", False)],
    "lost_connection_patterns": [(dies, "ls pwd", "Connection reset by peer", True)],
    "failing_programs": [
        (dies, "ls pwd", "Error: no reply", False),
        (dies, "ls pwd pytest", "Error: no reply", True),
    ],
    "paired_frac": [(slowdown_is_clear, 10, 8, True), (slowdown_is_clear, 19, 15, False)],
    "few_tasks": [(slowdown_is_clear, 5, 5, True), (slowdown_is_clear, 4, 4, False)],
    "apart_gap": [(set_apart, 12, 20, 0, 20, True), (set_apart, 13, 22, 0, 20, False)],
    "apart_chance": [(set_apart, 2, 3, 0, 15, True), (set_apart, 7, 8, 2, 8, False)],
    "pinned_frac": [(odd_gradings, 1, [30, 30, 30, 30.89, 30.91], ["pinned"] * 4 + [None])],
    "trend_steps": [
        (level_before, [0] * 3 + [1] * 3, 9, 0),
        (level_before, [0] * 2 + [1] * 3, 9, None),
    ],
    "trend_groups": [
        (level_before, [0] * 5 + [1] * 5, 1, 0),
        (level_before, [0] * 4 + [1] * 5, 1, None),
    ],
    "level_steps": [(level_before, [0, 12] + [0] * 11 + [900] * 9, 9, 1)],
    "readable_frac": [(correctness_from, 1, 10, "the gold"), (correctness_from, 10, 101, None)],
    "noise_scripts": [(is_noise, "ask 川 の カ", False), (is_noise, "ask 川 の και ность", True)],
    "spread_frac": [(spreads, "verily", 10, 50, ["verily"]), (spreads, "verily", 10, 51, [])],
    "long_number_digits": [
        (spreads, "1" * 10, 9, 9, ["<long number>"]),
        (spreads, "1" * 9, 9, 9, ["<number>"]),
    ],
    "accepted_credit": [(is_accepted, 0.75, True), (is_accepted, 0.74, False)],
    "edit_credit": [(is_edit_accepted, 0.998, True), (is_edit_accepted, 0.997, False)],
    "alike_frac": [(paid_alike, 1, 0.9505, True), (paid_alike, 1, 0.9495, False)],
    "replay_kept_frac": [
        (follows, "go " * 50, "go " * 100, True),
        (follows, "go " * 50, "go " * 101, False),
    ],
}

# Another value for each key whose type does not suggest one.
OTHER_VALUES = {
    "success": DeclaredSuccess(at_least=1),
    "answer": "<final>(.*?)</final>",
    "gold": "info.expected",
    "tolerance": 0.001,
    "number_words": {"sechs": 6},
    "hardcoding_points": SPECS["hardcoding_points"]["default"] | {"enough": 5},
}


def changes(name):
    """Each small change of a default, with words for it."""
    spec = SPECS[name]
    default = spec["default"]
    if name in OTHER_VALUES:
        values = [OTHER_VALUES[name]]
    elif "enum" in spec:
        values = [value for value in spec["enum"] if value != default]
    elif spec["type"] == "array":
        return [(f"without {p}", Patterns([q for q in default if q != p])) for p in default]
    elif spec["type"] == "boolean":
        values = [not default]
    elif isinstance(default, int):
        values = [default - 1, default + 1]
    else:
        values = [default * 0.98, default * 1.02]
    return [(f"as {value}", value) for value in values]


def failures(name, measure):
    for read, *arguments, expected in EXAMPLES[name]:
        if (found := read(*arguments, measure)) != expected:
            yield f"{arguments} gives {found!r}, not {expected!r}"


def test_every_key_has_examples_and_a_type():
    assert list(EXAMPLES) == list(SPECS)
    assert list(Measure.__annotations__) == ["where", *SPECS]


@pytest.mark.parametrize("name", SPECS)
def test_the_examples_hold(name):
    assert list(failures(name, default_measure())) == []


@pytest.mark.parametrize("name", SPECS)
def test_any_change_of_a_default_breaks_an_example(name):
    defaults = default_measure()
    unnoticed = [
        words
        for words, value in changes(name)
        if not any(failures(name, Measure(vars(defaults) | {name: value}, defaults.where)))
    ]
    assert unnoticed == []
