"""JMESPath's functions, made to pass null along, and the few that rules need beyond them."""

import reprlib
from collections import Counter
from math import isfinite, sqrt
from operator import itemgetter
from typing import Any

from jmespath.functions import Functions, signature

from envlint.errors import Mistake
from envlint.facts.document import Point, Step
from envlint.facts.rows import Rollout, Row
from envlint.facts.separation import Separator, separator
from envlint.facts.statistics import correlation, percentile, variance
from envlint.facts.training import trends
from envlint.facts.training.task_changes import TaskChange, task_change
from envlint.facts.training.trends import Trend
from envlint.language.types import (
    ANY,
    BOOLEAN,
    NUMBER,
    STRING,
    WORDS,
    Shape,
    list_of,
    shape_of_schema,
)
from envlint.language.yaml_files import bundled_defaults
from envlint.records import plain, schema_of
from envlint.regex import matches

_KEY = itemgetter(1)
_MAX_TEXT = 10_000_000
_TYPE_NAMES = {str: "string", list: "array", int: "number", float: "number"}
_TESTS = ("contains", "starts_with", "ends_with", "matches")
_TAKE_NULL = ("not_null", "to_array", "to_string", "type")
_TRENDS = ("rise", "fall", "first_sign", "meanwhile")
_RESULTS = {
    **dict.fromkeys(_TESTS, BOOLEAN),
    **dict.fromkeys(("abs", "ceil", "floor", "length", "sum"), NUMBER),
    **dict.fromkeys(("avg", "percentile", "to_number"), NUMBER._replace(nullable=True)),
    **dict.fromkeys(("correlation", "stddev"), NUMBER._replace(nullable=True)),
    **dict.fromkeys(("join", "to_string", "type"), STRING),
    "new_tasks": STRING._replace(nullable=True),
    "keys": list_of(STRING),
}


class QueryFunctions(Functions):
    def call_function(self, function_name: str, resolved_args: Any) -> Any:
        # The library raises on null, which would turn one missing value into a crash.
        if None in resolved_args[:2] and function_name not in _TAKE_NULL:
            return False if function_name in _TESTS else None
        if function_name in ("keys", "values", "merge", "length", "type"):
            resolved_args = [plain(a) if isinstance(a, Row) else a for a in resolved_args]
        function = self.FUNCTION_TABLE[function_name]  # The checker has counted the arguments.
        for value, parameter in zip(resolved_args, function["signature"]):  # noqa: B905
            if parameter["types"] and _TYPE_NAMES.get(type(value)) not in parameter["types"]:
                self._type_check_single(value, parameter["types"], function_name)
        result = function["function"](self, *resolved_args)
        # NaN would fail every comparison, and so pass every rule.
        return None if type(result) is float and not isfinite(result) else result

    def _type_check_single(self, current: Any, types: list[str], function_name: str) -> None:
        """The library's check is slower than most functions, and looks at each item of a list."""
        if type(current) is list and len(set(map(type, current))) == 1:
            current = current[:1]
        super()._type_check_single(current, types, function_name)  # type: ignore[misc]

    @signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_sort_by(self, items: list[Any], key: Any) -> list[Any]:
        return [item for item, _ in sorted(_keyed("sort_by", items, key), key=_KEY)]

    @signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_max_by(self, items: list[Any], key: Any) -> Any:
        return max(_keyed("max_by", items, key), key=_KEY, default=[None])[0]

    @signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_min_by(self, items: list[Any], key: Any) -> Any:
        return min(_keyed("min_by", items, key), key=_KEY, default=[None])[0]

    @signature({"types": ["string"]}, {"types": ["array-string"]})
    def _func_join(self, separator: str, parts: list[str]) -> str:
        if len(separator) * len(parts) + sum(map(len, parts)) > _MAX_TEXT:
            raise Mistake(f"join() would pass the limit of {_MAX_TEXT:,} characters")
        return separator.join(parts)

    @signature({"types": ["string"]}, {"types": ["string"]})
    def _func_matches(self, text: str, pattern: str) -> bool:
        return matches(text, pattern)

    @signature({"types": ["string"]})
    def _func_lower(self, text: str) -> str:
        return text.lower()

    @signature({"types": ["array-number"]}, {"types": ["number"]})
    def _func_percentile(self, numbers: list[float], share: float) -> float | None:
        if not 0 <= share <= 1:
            raise Mistake(f"percentile() takes a share from 0 to 1, such as 0.9, not {share}")
        return percentile(sorted(numbers), share) if numbers else None

    @signature({"types": ["array-string", "array-number"]})
    def _func_distinct(self, values: list[Any]) -> list[Any]:
        return list(dict.fromkeys(values))

    @signature({"types": ["array-string", "array-number"]})
    def _func_tally(self, values: list[Any]) -> list[dict[str, Any]]:
        return [{"value": value, "count": n} for value, n in Counter(values).most_common()]

    @signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_group_by(self, rows: list[Any], key: Any) -> list[dict[str, Any]]:
        groups: dict[tuple[str, Any], list[Any]] = {}
        for row, value in zip(rows, _apply(key, rows), strict=True):
            if isinstance(value, str | int | float):
                kind = "number" if type(value) in (int, float) else type(value).__name__
                groups.setdefault((kind, value), []).append(row)
            elif value is not None:
                raise Mistake("group_by() needs a key that is text, a number, true or false")
        return [{"key": value, "rows": groups[kind, value]} for kind, value in sorted(groups)]

    @signature({"types": ["array"]}, {"types": ["expref"]}, {"types": ["expref"]})
    def _func_correlation(self, rows: list[Any], first: Any, second: Any) -> float | None:
        pairs = zip(_apply(first, rows), _apply(second, rows), strict=True)
        known = [pair for pair in pairs if None not in pair]
        if not all(isinstance(value, int | float) for pair in known for value in pair):
            raise Mistake("correlation() needs numbers, or true and false")
        return correlation([a for a, _ in known], [b for _, b in known])

    @signature({"types": ["array-number"]})
    def _func_stddev(self, numbers: list[float]) -> float | None:
        return sqrt(variance(numbers)) if len(numbers) > 1 else None

    @signature({"types": ["array"]}, {"types": ["array"]})
    def _func_separator(self, rollouts: list[Any], peers: list[Any]) -> Separator | None:
        if {*map(type, rollouts), *map(type, peers)} - {Rollout}:
            raise Mistake("separator() takes two lists of rollouts")
        return separator(rollouts, peers)

    @signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_rise(self, steps: list[Any], figure: Any) -> Trend | None:
        return trends.find_change(_points(steps, figure), 1)

    @signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_fall(self, steps: list[Any], figure: Any) -> Trend | None:
        return trends.find_change(_points(steps, figure), -1)

    @signature({"types": ["array"]}, {"types": ["expref"]})
    def _func_first_sign(self, steps: list[Any], figure: Any) -> Trend | None:
        settings = bundled_defaults("onsets")
        return trends.first_sign(_points(steps, figure), settings["rare_frac"], settings["sign_z"])

    @signature({"types": ["array"]}, {"types": ["expref"]}, {"types": ["object", "null"]})
    def _func_meanwhile(self, steps: list[Any], figure: Any, trend: Any) -> Trend | None:
        return trends.compare_at(_points(steps, figure), *_place_of(trend)) if trend else None

    @signature({"types": ["array"]}, {"types": ["object"]})
    def _func_new_tasks(self, steps: list[Any], trend: Any) -> str | None:
        return self._func_task_change(steps, trend)["field"]

    @signature({"types": ["array"]}, {"types": ["object"]})
    def _func_task_change(self, steps: list[Any], trend: Any) -> TaskChange:
        if not all(isinstance(each, Step) for each in steps):
            raise Mistake("new_tasks() and task_change() take `steps`")
        return task_change(steps, *_place_of(trend), bundled_defaults("onsets")["new_tasks"])


def _points(steps: list[Any], figure: Any) -> list[Point]:
    if not all(isinstance(each, Step | Point) for each in steps):
        raise Mistake("a trend is taken over `steps` or `evaluations`")
    known = [pair for pair in zip(steps, _apply(figure, steps), strict=True) if pair[1] is not None]
    if not all(isinstance(value, int | float) for _, value in known):
        raise Mistake("a trend needs a figure that is a number")
    return [
        Point(measure=each.measure, step=each.step, groups=each.groups, value=value)
        for each, value in sorted(known, key=lambda pair: pair[0].step)
    ]


def _place_of(trend: Any) -> tuple[int, int]:
    if not all(isinstance(trend.get(key), int) for key in ("onset", "midway")):
        raise Mistake("the last argument must come from rise() or fall()")
    return trend["onset"], trend["midway"]


def _apply(expression: Any, items: list[Any]) -> list[Any]:
    return [expression.visit(expression.expression, item) for item in items]


def _keyed(function: str, items: list[Any], key: Any) -> list[tuple[Any, Any]]:
    """Each item with its key, unless that is null."""
    pairs = [pair for pair in zip(items, _apply(key, items), strict=True) if pair[1] is not None]
    kinds = {_TYPE_NAMES.get(type(value)) for _, value in pairs}
    if not (kinds <= {"number"} or kinds == {"string"}):
        found = reprlib.repr(list({type(value): value for _, value in pairs}.values()))
        raise TypeError(f"{function}() needs keys that are all numbers or all text, not {found}")
    return pairs


def check_keys(name: str, arguments: list[Shape]) -> None:
    """Refuse an &expression whose value the function could do nothing with."""
    allowed = {"group_by": ("string", "number", "boolean"), "correlation": ("number", "boolean")}
    allowed |= dict.fromkeys(_TRENDS, ("number",))
    for key in arguments[1:] if name in allowed else ():
        if key.kind == "expref" and key.item.kind not in ("any", *allowed[name]):
            raise Mistake(f"{name}() cannot use {WORDS[key.item.kind]}")


def result_shape(name: str, arguments: list[Shape]) -> Shape:
    first = arguments[0]
    if name in ("sort", "sort_by", "reverse", "distinct"):
        return first
    if name == "not_null":
        kinds = {each.kind for each in arguments} - {"null"}
        return first._replace(choices=()) if kinds == {first.kind} else ANY
    if name in ("max", "min", "max_by", "min_by"):
        item: Shape = first.item or ANY
        return item._replace(nullable=True)
    if name == "tally":
        return list_of(Shape("object", fields={"value": first.item or ANY, "count": NUMBER}))
    if name == "separator":
        return shape_of_schema(schema_of(Separator))._replace(nullable=True)
    if name == "task_change":
        return shape_of_schema(schema_of(TaskChange))._replace(nullable=True)
    if name in _TRENDS:
        return shape_of_schema(schema_of(Trend))._replace(nullable=True)
    if name == "lower":
        return STRING._replace(path=first.path)
    if name == "group_by":
        key = (arguments[1].item or ANY)._replace(nullable=False, path=None)
        return list_of(Shape("object", fields={"key": key, "rows": list_of(first.item or ANY)}))
    if name == "map":
        return list_of(first.item or ANY)
    return _RESULTS.get(name, ANY)
