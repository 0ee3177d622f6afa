"""Tell the rows of totals that a spreadsheet adds from those of rollouts or tasks."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import inf, isfinite
from typing import Any

from envlint.patterns import pattern
from envlint.readers import values
from envlint.readers.fields import ANY_TABLE, bundled_mapping, look_up
from envlint.readers.values import MALFORMED, Json

_LONGEST_LABEL = 60
_FEWEST_SUMMED = 3  # A reward is too often the sum of the two before it by chance.
_FLOAT_ERROR = 1e-5
_WORD = pattern(r"\((?:n ?= ?\d+|\d+ \w+)\)|([^\W_]+)")  # A count in brackets is none.
_BLANKS = (None, "", " ", "-", "\N{EN DASH}", "\N{EM DASH}", "n/a", "N/A", "NA", "nan", "NaN")


class Totals:
    """It is shown each row in turn, and keeps the sums that a row of totals would hold."""

    def __init__(
        self, sources: Mapping[str, Sequence[str]], words: Collection[str], first: Sequence[Json]
    ) -> None:
        def source(*fields: str) -> str:
            return next((each for name in fields for each in sources.get(name, ())), "")

        self.task, self.reply = source("prompt", "messages", "task", "group"), source("completion")
        self.gold, self.reward, self.error = source("gold"), source("reward"), source("error")
        self.has_text = bool(source("completion", "messages"))
        self.words = frozenset(words)
        self.first = first
        self.previous: Json = {}  # the last rollout
        self.follows_totals = False
        self.sum = self.subtotal = 0.0
        self.count = self.subcount = 0
        self.largest = -inf

    def is_total(self, row: Json, cells: Iterable[Any]) -> bool:
        """`cells` are the row's, with those of any column that has no name."""
        if not self.has_text:
            return False
        if type(reward := row.get(self.reward)) is not float or not isfinite(reward):
            try:
                reward = values.score(look_up(row, self.reward))
            except MALFORMED:
                reward = None
        reply = row.get(self.reply)  # Most rows are settled by it, which keeps reading quick.
        is_long = type(reply) is list or (type(reply) is str and len(reply) > _LONGEST_LABEL)
        is_rollout = is_long and (reward is None or abs(reward - self.sum) > _FLOAT_ERROR)
        if not is_rollout and self._is_total(row, cells, reward):
            self.follows_totals = True
            return True
        if self.follows_totals:
            self.follows_totals, self.subtotal, self.subcount = False, 0.0, 0
        if reward is not None:
            self.sum, self.count = self.sum + reward, self.count + 1
            self.subtotal, self.subcount = self.subtotal + reward, self.subcount + 1
            self.largest = max(self.largest, reward)
        self.previous = row
        return False

    def is_short_total(self, cells: Sequence[Any]) -> bool:
        """Of a row that lacks its empty cells, such as `Total,45`."""
        words = [each for each in cells if not _is_blank(each) and not values.is_number(each)]
        return bool(words) and all(map(self._is_label, words))

    def _is_total(self, row: Json, cells: Iterable[Any], reward: float | None) -> bool:
        task, last_task = look_up(row, self.task), look_up(self.previous, self.task)
        reply = look_up(row, self.reply) if self.reply else None
        if not _is_blank(reply) and not is_label(reply, self.words):
            is_new = task != last_task and self.subcount >= _FEWEST_SUMMED
            return is_new and self._sums_texts(task, reply, cells, reward) and self._adds_up(reward)
        if not _is_blank(error := row.get(self.error)) and not values.is_number(error):
            return False  # A rollout that failed may have lost its texts.
        if _is_blank(task):
            if self.previous and _is_blank(last_task):
                return False
            return self.follows_totals or self._adds_up(reward) or any(map(self._is_label, cells))
        gold = row.get(self.gold)
        if task == last_task:  # A rollout would have its task's gold.
            has_lost_gold = _is_blank(gold) and not _is_blank(self.previous.get(self.gold))
            return has_lost_gold and self._adds_up(reward)
        if not _is_blank(reply) or not (_is_blank(gold) or values.is_number(gold)):
            return False
        if self._is_label(task):  # Unless a task has that name.
            named = (each for each in self.first if each.get(self.task) == task)
            return all(_is_blank(each.get(self.reply)) for each in named)
        # A label in any language, beside a sum that no rollout has come near.
        is_beyond = reward is not None and reward >= _FEWEST_SUMMED * self.largest > 0
        return is_beyond and self._adds_up(reward)

    def _sums_texts(
        self, task: Any, reply: Any, cells: Iterable[Any], reward: float | None
    ) -> bool:
        """A spreadsheet counts the replies, or adds them if they are numbers; pandas joins them."""
        if self._joins(task, self.task) and self._joins(reply, self.reply):
            return True
        is_count = reply in (self.count, self.subcount, str(self.count), str(self.subcount))
        is_sum = reward is not None and reward > self.largest and values.is_number(reply)
        unseen = (each for each in cells if each not in self.previous.values())
        return (is_count or is_sum) and any(map(self._is_label, unseen))

    def _is_label(self, cell: Any) -> bool:
        """That of a subtotal may also name its group, as in `Algebra Total`."""
        if not isinstance(cell, str):
            return False
        groups = (str(each) for each in self.previous.values() if isinstance(each, str | int))
        rests = (cell.replace(each, "", 1) for each in groups if each in cell)
        return any(is_label(each, self.words) for each in (cell, *rests))

    def _joins(self, cell: Any, column: str) -> bool:
        if not (isinstance(cell, str) and self.first[_FEWEST_SUMMED:]):
            return False
        start = "".join(values.text(row.get(column)) for row in self.first[:_FEWEST_SUMMED])
        return cell.startswith(start) and cell.endswith(values.text(self.previous.get(column)))

    def _adds_up(self, reward: float | None) -> bool:
        """Whether it is the sum or the mean of the rewards above, to as many digits as it has."""
        if reward is None or not self.subcount:
            return False
        digits = len(repr(reward).partition(".")[2])
        error = _FLOAT_ERROR + (0 if reward.is_integer() else 0.5 * 0.1**digits)
        figures = (self.sum, self.sum / self.count, self.subtotal, self.subtotal / self.subcount)
        return any(abs(reward - each) <= error for each in figures)


def is_total_of_tasks(row: Json) -> bool:
    """With no replies or rewards to go by, it takes a label, and then only numbers."""
    label, *rest = [each for each in row.values() if each not in (None, "")] or [None]
    is_labelled = is_label(label, bundled_mapping(ANY_TABLE).totals)
    return is_labelled and bool(rest) and all(map(values.is_number, rest))


def is_label(cell: Any, words: Collection[str]) -> bool:
    """Such as `Grand Total:` or `Mean (n=80)`."""
    if not isinstance(cell, str) or len(cell) > _LONGEST_LABEL:
        return False
    found = [each for each in _WORD.findall(cell.lower()) if each]
    return bool(found) and all(each in words for each in found)


def _is_blank(cell: Any) -> bool:
    return cell in _BLANKS or cell != cell  # NaN is pandas' empty cell.
