"""JMESPath's functions, made to pass null along, and the few that rules need beyond them."""

from collections import Counter
from math import isfinite
from typing import Any

from jmespath.functions import Functions, signature

from envlint.facts.rows import Row
from envlint.facts.statistics import percentile
from envlint.language.regex import matches
from envlint.language.types import ANY, BOOLEAN, NUMBER, STRING, Mistake, Shape, list_of
from envlint.record_schema import plain

_MAX_TEXT = 10_000_000
_TESTS = ("contains", "starts_with", "ends_with", "matches")
_TAKE_NULL = ("not_null", "to_array", "to_string", "type")
_RESULTS = {
    **dict.fromkeys(_TESTS, BOOLEAN),
    **dict.fromkeys(("abs", "ceil", "floor", "length", "sum"), NUMBER),
    **dict.fromkeys(("avg", "percentile", "to_number"), NUMBER._replace(nullable=True)),
    **dict.fromkeys(("join", "lower", "to_string", "type"), STRING),
    "keys": list_of(STRING),
}


class QueryFunctions(Functions):
    def call_function(self, function_name: str, resolved_args: Any) -> Any:
        # The library raises on null, which would turn one missing value into a crash.
        if None in resolved_args[:2] and function_name not in _TAKE_NULL:
            return False if function_name in _TESTS else None
        if function_name in ("keys", "values", "merge", "length", "type"):
            resolved_args = [plain(a) if isinstance(a, Row) else a for a in resolved_args]
        if function_name in ("sort_by", "max_by", "min_by") and isinstance(resolved_args[0], list):
            items, key = resolved_args
            known = [item for item in items if key.visit(key.expression, item) is not None]
            resolved_args = [known, key]
        result = super().call_function(function_name, resolved_args)
        # NaN would fail every comparison, and so pass every rule.
        return None if type(result) is float and not isfinite(result) else result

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
        return percentile(sorted(numbers), share) if numbers else None

    @signature({"types": ["array-string", "array-number"]})
    def _func_distinct(self, values: list[Any]) -> list[Any]:
        return list(dict.fromkeys(values))

    @signature({"types": ["array-string", "array-number"]})
    def _func_tally(self, values: list[Any]) -> list[dict[str, Any]]:
        return [{"value": value, "count": n} for value, n in Counter(values).most_common()]


def result_shape(name: str, arguments: list[Shape]) -> Shape:
    first = arguments[0]
    if name in ("sort", "sort_by", "reverse", "distinct", "not_null"):
        return first
    if name in ("max", "min", "max_by", "min_by"):
        item: Shape = first.item or ANY
        return item._replace(nullable=True)
    if name == "tally":
        return list_of(Shape("object", fields={"value": first.item or ANY, "count": NUMBER}))
    if name == "map":
        return list_of(first.item or ANY)
    return _RESULTS.get(name, ANY)
