"""The parsers that envlint wrote, each behind one function of bytes.

The property tests and the fuzzer share them. Each gives "result" or "refused", and anything that
it raises is a bug.
"""

import json
import tempfile
from contextlib import contextmanager
from functools import cache, wraps
from pathlib import Path

from envlint.decoding import decode
from envlint.engine.batch import build_report
from envlint.engine.example_runs import document_from
from envlint.engine.lint import Job, lint_run
from envlint.errors import EnvlintError, Mistake
from envlint.facts import endings, markers
from envlint.facts.answers import final_answer
from envlint.facts.golds import concludes_with_gold, equals_gold, read_gold
from envlint.facts.leaks import gold_cue
from envlint.facts.prompts import placeholder_in
from envlint.facts.tool_failures import failure_in
from envlint.language.expressions import compile_expression
from envlint.language.queries import Names, compile_query
from envlint.language.scope import Facts, Scope, Unknown
from envlint.language.strict_yaml import parse_yaml
from envlint.language.templates import compile_template
from envlint.policy.digest import digest
from envlint.policy.measure import default_measure
from envlint.policy.policy import default_policy, load_policy
from envlint.record_schema import plain
from envlint.reports.formats import Context, render

OUTCOMES = ("result", "refused")
_LETS = "{n: stats.rollouts, rows: 'rollouts[?error]', s: run.model, none_: run.max_tokens}"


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
    job = Job(default_policy())
    with _file(data) as path:
        report = build_report(job.policy, [lint_run(job, path)])
    for name in ("text", "json"):
        render(name, report, Context(job.policy)).encode()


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
    endings.template_token(text, (), measure)
    for read in (
        *(endings.ends_abruptly, endings.loops, endings.has_call_markup),
        *(markers.request_in, markers.asks_in_words, placeholder_in, failure_in),
    ):
        read(text, measure)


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
