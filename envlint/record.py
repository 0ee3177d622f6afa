"""The base of envlint's records: like a named tuple, but with no order to unpack or sort by.

Python takes ten times as long to define a named tuple or a dataclass, and a run needs a hundred.
"""

from typing import Any, Self, dataclass_transform

from msgspec import Struct, field, structs


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record(Struct, frozen=True):
    def _replace(self, **changes: Any) -> Self:
        return structs.replace(self, **changes)

    def _asdict(self) -> dict[str, Any]:
        return structs.asdict(self)
