"""The parsers that envlint wrote, each behind one function of bytes.

The property tests and the fuzzer share them. Each gives "result" or "refused", and anything that
it raises is a bug.
"""

import json
import tempfile
from contextlib import contextmanager, suppress
from functools import cache, wraps
from pathlib import Path

from envlint.engine.batch import build_report
from envlint.engine.lint import Job, lint_run
from envlint.engine.rule_tests import document_from
from envlint.errors import EnvlintError, Mistake
from envlint.facts.text import answers, markers
from envlint.facts.text.answers import final_answer
from envlint.facts.text.golds import concludes_with_gold, equals_gold, read_gold
from envlint.facts.text.leaks import gold_cue
from envlint.facts.text.prompts import placeholder_in
from envlint.facts.tool_calls import failure_in
from envlint.judge.protocol import NoAnswer, read_answer
from envlint.language.expressions import compile_expression, compile_template
from envlint.language.queries import Names, compile_query
from envlint.language.scope import Facts, Scope, Unknown
from envlint.language.yaml_files import parse_yaml
from envlint.policy import repository
from envlint.policy.accepted import as_yaml, read_accepted
from envlint.policy.declarations import default_measure, read_mapping
from envlint.policy.digest import digest
from envlint.policy.policy import default_policy, load_policy
from envlint.probes.answers import wrong_answers
from envlint.readers.files import decode
from envlint.readers.layout import place_of
from envlint.readers.registry import AS_FOUND, Input
from envlint.records import plain
from envlint.reports.formats import Context, render
from envlint.safe_text import one_line
from tests.readers import samples
from tests.support import results

OUTCOMES = ("result", "refused")
_LETS = "{n: stats.rollouts, rows: 'rollouts[?error]', s: run.model, none_: run.max_tokens}"
_ASKED = {"role": "user", "content": "Q"}
_EXCHANGE = {"request": {"messages": [_ASKED]}, "response": {"choices": [{}]}, "start_time": None}
_PRODUCERS = [
    [samples.inspect_sample(id_) for id_ in (1, 2)],
    [samples.INSPECT_HEADER | {"samples": [samples.inspect_sample()]}],
    [samples.harbor_trial(attempt=attempt) for attempt in (0, 1)],
    [samples.nemo_row(repeat=repeat) for repeat in (0, 1)],
    [samples.verl_row(step=step, uid=f"a_{step}_0") for step in (1, 2, 2)],
    [samples.episode(step) for step in (1, 2)],
    [{"step": step, "prompt": "Q", "completion": "A", "f": 1, "advantage": 0} for step in (1, 2)],
    [
        {
            "step": ["1"] * 2,
            "prompt": ["Q"] * 2,
            "completion": ["A"] * 2,
            "f": [1, 0],
            "advantages": [1, -1],
        }
    ],
    [{"content": [["Q", "A", "Right"]], "rewards": [1]}],
    [{"input_prompt": "Q " * n, "output_response": "A", "score": [0, 1]} for n in (1, 2)],
    [
        {
            "task_id": 1,
            "termination_reason": "user_stop",
            "reward_info": {"reward": 1},
            "messages": [_ASKED],
        }
    ],
    [
        dict.fromkeys(["reward", "metrics", "messages", "metadata", "tools", "logs"])
        | {"trajectory_json": {"exchanges": {api: [_EXCHANGE] * 2}}}
        for api in ("chat_completions", "messages", "responses")
    ],
    samples.table_rows(tasks=1),
    [json.loads(samples.wandb(samples.table_rows(tasks=1)))],
    results(lambda _, place: {"step": place // 2, "info": {"a": 1}, "timing": {}}, tasks=1),
]
_ODD_VALUES = [
    *(None, True, 0, -1, 0.5, 1e308, 10**30, 10**400, float("nan"), float("-inf")),
    *("", " ", "1", "1e999", "\ud800", "[{'role': 1}]", "0001-01-01T00:00:00+23:59", "user"),
    *([], [None], [[]], [{}], [1, "a"], {}, {"": None}, {"role": "tool"}, {"value": {}}),
]


def _target(function):
    @wraps(function)
    def outcome(data):
        try:
            function(data)
        except (EnvlintError, Mistake, Unknown) as error:
            if "crashed" in str(error) and "envlint:rules/" in str(error):
                raise
            return "refused"
        return "result"

    return outcome


@_target
def run(data):
    _lint(data)


@_target
def producer(data):
    """Changed bytes seldom get past JSON's syntax, so these replace values in good rows."""
    chosen, *edits = data or b"\0"
    rows = json.loads(json.dumps(_PRODUCERS[chosen % len(_PRODUCERS)]))
    for high, low, value in zip(edits[:24:3], edits[1::3], edits[2::3], strict=False):
        places = list(_places(rows))
        holder, key = places[(256 * high + low) % len(places)]
        holder[key] = json.loads(json.dumps(_ODD_VALUES[value % len(_ODD_VALUES)]))
    _lint(samples.jsonl(rows))


@_target
def mapping(data):
    with _file(data) as path:
        how = Input(read_mapping(Path(path)))
    _lint(samples.jsonl([samples.verl_row(uid="a_0_0")]), how)


@_target
def accepted(data):
    with _file(data) as path:
        entries = read_accepted(path).entries
    with _file(as_yaml(entries.values()).encode()) as path:
        try:
            assert read_accepted(path).entries.keys() == entries.keys()
        except EnvlintError as error:
            raise AssertionError("what was read cannot be written back") from error


@_target
def words(data):
    """The small readers of one line of text."""
    text = decode(data)
    one_line(text).encode()
    place_of(text)
    repository._parse(text)
    if read_gold(text, default_measure()):
        wrong_answers(text, default_measure())
    with suppress(NoAnswer):
        read_answer(text)


@_target
def policy(data):
    if b"git+" not in data:  # The fuzzer must not invent an address to fetch.
        with _file(data) as path:
            digest(load_policy(path))


@_target
def expression(data):
    names = Names(lets=parse_yaml(_LETS, "lets"))
    scope = Scope(_facts(), names, {})
    if b"{" in data:
        scope.render(compile_template(decode(data), names))
    else:
        scope.holds(compile_expression(decode(data), names))


@_target
def query(data):
    selected = Scope(_facts(), Names(), {}).select(compile_query(decode(data), Names()))
    json.dumps(plain(selected), allow_nan=False)


@_target
def reply(data):
    raw_gold, _, text = decode(data).partition("\0")
    measure = default_measure()
    answer, gold = final_answer(text, measure), read_gold(raw_gold, measure)
    if gold:
        concludes_with_gold(text, answer, gold, measure)
        gold_cue(text, gold, measure)
        if answer:
            equals_gold(answer, gold, measure)
    markers.markers_in(text)
    answers.template_token(text, (), measure)
    for read in (
        *(answers.ends_abruptly, answers.looping_passage, answers.has_call_markup),
        *(markers.request_in, markers.asks_in_words, placeholder_in, failure_in),
    ):
        read(text, measure)


def _lint(data, how=AS_FOUND):
    job = Job(default_policy().with_input(how))
    with _file(data) as path:
        report = build_report(job.policy, [lint_run(job, path)])
    for name in ("text", "json"):
        render(name, report, Context(job.policy)).encode()


def _places(holder):
    for key in range(len(holder)) if isinstance(holder, list) else holder:
        yield holder, key
        if isinstance(holder[key], list | dict):
            yield from _places(holder[key])


@cache
def _facts():
    given = {"rollouts": [{"error": "E"}, {"repeat": 3}], "tasks": 2}
    return Facts(document_from(given, "given", default_measure()))


@contextmanager
def _file(data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        path.write_bytes(data)
        yield str(path)
