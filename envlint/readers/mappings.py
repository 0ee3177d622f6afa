"""A mapping says which columns of a producer's table hold what. formats/ has the bundled ones."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from envlint.paths import BUNDLED
from envlint.precompiled import precompiled
from envlint.readers.chats import ChatTemplate
from envlint.readers.fields import folded
from envlint.records import Record
from envlint.regex import matches

ANY_TABLE = "table"


class ColumnMapping(Record):
    """`schemas/mapping.json` describes each key."""

    name: str
    recognise: Sequence[str] = ()
    unless: Sequence[str] = ()
    own_file: str | None = None
    fields: Mapping[str, Sequence[str]] = {}
    unambiguous: Sequence[str] = ()
    doubtful_golds: Sequence[str] = ()
    doubtful_seconds: Mapping[str, float] = {}
    totals: Sequence[str] = ()
    extract: Mapping[str, str] = {}
    reward_parts_after: str | None = None
    ignore: Sequence[str] = ()
    skip_rows: Mapping[str, str] = {}
    last_row_of_id: bool = False
    evaluation_has: str | None = None
    templates: Sequence[ChatTemplate] = ()

    def fits(self, columns: Iterable[str], path: str) -> bool:
        names = set(map(folded, columns))
        if not names >= set(map(folded, self.recognise)):
            return False
        return names.isdisjoint(map(folded, self.unless)) or (
            self.own_file is not None and matches(path, rf"(?i)(?:^|[/\\])(?:{self.own_file})$")
        )


def mapping_from(name: str, content: Mapping[str, Any]) -> ColumnMapping:
    """What the content leaves out is as for any table."""
    base = ColumnMapping(name) if name == ANY_TABLE else bundled_mapping(ANY_TABLE)
    own = {key: value for key, value in content.items() if key in ColumnMapping.__struct_fields__}
    fields = {k: [v] if isinstance(v, str) else list(v) for k, v in own.pop("fields", {}).items()}
    templates = [ChatTemplate(**each) for each in own.pop("templates", ())]
    return base._replace(
        name=name,
        fields=fields,
        templates=[*templates, *base.templates],
        ignore=[*own.pop("ignore", ()), *base.ignore],
        **{"unambiguous": (), "doubtful_seconds": {}, **own},
    )


@cache
def bundled_names() -> list[str]:
    """The one for any table comes last, as it fits all."""
    names = (path.stem for path in (BUNDLED / "formats").glob("*.yaml"))
    return sorted(names, key=lambda name: (name == ANY_TABLE, name))


@precompiled
def bundled_mapping(name: str) -> ColumnMapping:
    import yaml

    # envlint's own tests hold these to the schema.
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return mapping_from(
        name, yaml.load((BUNDLED / "formats" / f"{name}.yaml").read_bytes(), loader)
    )
