"""A table of tasks with no replies: any table, or a folder that `datasets` saved."""

import json
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, dropwhile, islice, takewhile
from pathlib import Path

from envlint.errors import EnvlintError, Location, cause_of
from envlint.readers import values
from envlint.readers.columns import Sources, check_mapped, columns_of, listed, named
from envlint.readers.containers.copied import columnar_rows, copy_of
from envlint.readers.containers.table import Position, Table
from envlint.readers.fields import ANY_TABLE, Fields, bundled_mapping, look_up
from envlint.readers.files import MB, SAMPLED_ROWS, open_bytes, reading
from envlint.readers.registry import open_table
from envlint.readers.totals import is_total_of_tasks
from envlint.readers.transcript import Transcript, place_in_words
from envlint.readers.values import MALFORMED, Json
from envlint.records import Record

TASK_FIELDS = ("prompt", "messages", "system", "gold", "task", "info")
_SPREAD_BYTES = 256 * MB  # Tasks are spread over this much of a table.


class Rows(Record):
    """A table in memory."""

    name: str  # for errors
    rows: Sequence[Json]


class Dataset:
    def __init__(self, table: Table, name: str) -> None:
        self.table, self.name = table, name
        self.first = [self._parse(*each) for each in islice(table.entries(), SAMPLED_ROWS)]
        self.columns = columns_of(self.first)
        if not self.columns:
            raise EnvlintError("the table has no tasks", Location(name))

    def fields(self, mapped: Sources, right: str | None, preferred: Sequence[str] = ()) -> Fields:
        """Of several columns that could be the gold, a `preferred` one is taken."""
        own = {field: each for field, each in mapped.items() if field in TASK_FIELDS}
        with reading(self.name):
            check_mapped(self.table, own)
        if right and all(look_up(row, right) is None for row in self.first):
            message = f"--right: no row has '{right}'; {listed(self.columns)}"
            raise EnvlintError(message, Location(self.name))
        mapping = bundled_mapping(ANY_TABLE)
        usual = {field: named(self.first, mapping.fields[field]) for field in TASK_FIELDS}
        usual["gold"].sort(key=lambda name: (name not in preferred, name == right))
        usual["messages"] *= not (usual["prompt"] or "prompt" in own)
        sources = {field: each[:1] for field, each in usual.items() if each} | own
        if not right and sources.keys().isdisjoint({"prompt", "messages", "gold"}):
            raise EnvlintError(
                "no column is known to be the prompt or the gold: use --map prompt=COLUMN "
                f"--map gold=COLUMN; {listed(self.columns)}",
                Location(self.name),
            )
        taken = {each for field in TASK_FIELDS[:-1] for each in sources.get(field, ())}
        rest = [each for each in self.columns if each not in taken]
        return Fields({**sources, "info": rest}, templates=mapping.templates)

    def rows(self, most: int, spread: bool = False) -> dict[int, Json]:
        """By number: the first, or some from all over. As in `datasets`, each has every column."""
        with reading(self.name):
            if spread:
                seen = takewhile(lambda each: each[1].offset < _SPREAD_BYTES, self.table.entries())
                size = sum(1 for _ in seen)
                wanted: Container[int] = {
                    place * size // min(size, most) for place in range(min(size, most))
                }
            else:
                size, wanted = most, range(most)
            entries = enumerate(islice(self.table.entries(), size))
            rows = {place: self._parse(*entry) for place, entry in entries if place in wanted}
        blank = dict.fromkeys([*self.columns, *columns_of(list(rows.values()))])
        return {place: blank | row for place, row in rows.items() if not is_total_of_tasks(row)}

    def tasks(
        self, rows: Mapping[int, Json], fields: Fields, right: str | None
    ) -> list[Transcript]:
        try:
            return [_task(place, row, fields, right) for place, row in rows.items()]
        except MALFORMED as error:
            message = f"a task cannot be read: {values.describe(error)}"
            raise EnvlintError(message, Location(self.name)) from None

    def _parse(self, entry: object, position: Position) -> Json:
        try:
            return self.table.parse(entry)
        except MALFORMED as error:
            place = place_in_words(position.line, self.table.part(position), self.name)
            raise EnvlintError(f"{place}: not a task: {values.describe(error)}") from None


@contextmanager
def open_dataset(source: str | Rows) -> Iterator[Dataset]:
    name = source if isinstance(source, str) else source.name
    with ExitStack() as stack:
        with reading(name):
            if not isinstance(source, str):
                table: Table = stack.enter_context(copy_of(source.rows, name))
            elif Path(source).is_dir():
                rows = chain.from_iterable(map(_arrow_rows, _arrow_files(Path(source))))
                table = stack.enter_context(copy_of(rows, name))
            else:
                table = open_table(stack.enter_context(open_bytes(source)), source, stack)
            dataset = Dataset(table, name)
        yield dataset


def rows_of(tasks: Sequence[Transcript], gold_column: str) -> list[Json]:
    """A saved run's tasks as a table. What it took for counters may be columns of the data set."""
    rows: dict[str, Json] = {}
    for task in tasks:
        gold = {gold_column: task.gold} if task.gold else {}
        row = {"extra_info": task.info, **task.info, "prompt": prompt_of(task), **gold}
        numbers = {k: int(v) if v.is_integer() else v for k, v in task.metrics.items()}
        rows.setdefault(values.text(row), numbers | row)
    return list(rows.values())


def prompt_of(task: Transcript) -> str | list[Json]:
    if [each.role for each in task.prompt] in ([], ["text"]):
        return "".join(each.text for each in task.prompt)
    return [{"role": each.role, "content": each.text} for each in task.prompt]


def _task(place: int, row: Json, fields: Fields, right: str | None) -> Transcript:
    found = fields.read(row)
    # A conversation that ends on its reference reply is a prompt up to there.
    chat = [*found.get("prompt", ()), *found.get("messages", ())]
    prompt = list(dropwhile(lambda each: each.role == "assistant", reversed(chat)))[::-1]
    return Transcript(
        locator=place,
        line=place + 1,
        task_id=found.get("task_id", place),
        prompt=prompt,
        gold=found.get("gold", ""),
        info=found.get("info", {}) | ({right: look_up(row, right)} if right else {}),
    )


def _arrow_rows(path: str) -> Iterator[Json]:
    with open_bytes(path) as file:
        yield from columnar_rows(file, path)


def _arrow_files(folder: Path) -> list[str]:
    """Of several splits, those of `train`, or else of the first."""
    try:
        if (index := folder / "dataset_dict.json").is_file():
            splits = json.loads(index.read_bytes())["splits"]
            folder /= "train" if "train" in splits else splits[0]
        state = json.loads((folder / "state.json").read_bytes())
        return [str(folder / each["filename"]) for each in state["_data_files"]]
    except (OSError, LookupError, TypeError, *MALFORMED) as error:
        message = f"name a table, or a folder that `datasets` saved (state.json: {cause_of(error)})"
        raise EnvlintError(message, Location(str(folder))) from None
