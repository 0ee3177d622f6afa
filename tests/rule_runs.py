"""Each test of a built-in rule is run once, for all the tests that look at what it gave."""

from functools import cache
from typing import NamedTuple
from unittest import mock

from envlint.engine import judging, outcomes
from envlint.engine.outcomes import Outcome
from envlint.engine.rule_tests import cases_of, run_test
from envlint.language.scope import Facts
from envlint.policy.policy import load_policy

BY_ID = load_policy("envlint:organisation").rules


class Ran(NamedTuple):
    facts: Facts
    outcomes: list[Outcome]
    found: tuple | None  # the scope and the case of its first finding, which no outcome tells


@cache
def declared(id_):
    return list(cases_of(BY_ID[id_]))


@cache
def ran(id_, place):
    module, name = (judging, "_counted_finding") if BY_ID[id_].among else (outcomes, "_found")
    with mock.patch.object(module, name, wraps=getattr(module, name)) as found:
        given = run_test(declared(id_)[place])
    own = [each.args[1:3] for each in found.call_args_list if each.args[0].rule.id == id_]
    return Ran(*given, next(iter(own), None))
