"""A zip file whose rows are its members, each a JSON file."""

import copy
import zipfile
from collections.abc import Iterator
from importlib import import_module
from typing import IO, Any

from envlint.errors import EnvlintError, cause_of
from envlint.readers.containers.table import Position, Table
from envlint.readers.files import MAX_VALUE_BYTES, MB, ZSTD_MODULE, check_unpacked, unpacked_limit
from envlint.readers.values import Json, mapping, parse_json

_ZSTD = 93  # the zip method
# An agent's log repeats its whole chat at each turn, so it packs far better than other files do.
_EXTRA_RATIO = 10


class Zipped(Table):
    """The rows are the members directly in `folder`."""

    def __init__(self, file: IO[bytes], folder: str) -> None:
        limit = _EXTRA_RATIO * unpacked_limit(file)
        try:
            self.archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise EnvlintError(f"the zip data is cut off or corrupt: {cause_of(error)}") from None
        # Of two members with one name, the later is meant.
        self.members = {each.filename: each for each in self.archive.infolist()}
        self.names = [n for n in self.members if n.startswith(folder) and n.endswith(".json")]
        check_unpacked(sum(self.members[name].file_size for name in self.names), limit)

    def entries(self) -> Iterator[tuple[Any, Position]]:
        for index, name in enumerate(self.names):
            yield name, Position(index, self.members[name].file_size, index + 1)

    def parse(self, entry: Any) -> Json:
        try:
            with self._open(self.members[entry]) as member:
                data = member.read(MAX_VALUE_BYTES + 1)
        except Exception as error:  # Each method of compression has exceptions of its own.
            raise ValueError(f"it is cut off or corrupt: {cause_of(error)}") from None
        if len(data) > MAX_VALUE_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_VALUE_BYTES // MB} MB")
        return mapping(parse_json(data))

    def row_at(self, position: Position) -> Json:
        return self.parse(self.names[position.offset])

    def part(self, position: Position) -> str | None:
        return self.names[position.offset]

    def _open(self, member: zipfile.ZipInfo) -> IO[bytes]:
        if member.compress_type != _ZSTD:
            return self.archive.open(member)
        # zipfile lacks zstd before Python 3.14, and then stops at the first frame.
        packed = copy.copy(member)
        packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
        del packed.CRC  # which is of the unpacked bytes
        unpacked: IO[bytes] = import_module(ZSTD_MODULE).open(self.archive.open(packed))
        return unpacked
