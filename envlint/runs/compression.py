"""Unpack gzip, zstd, bzip2 and xz, told apart by their first bytes."""

import os
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import IO

from envlint.errors import EnvlintError, cause_of
from envlint.record import Record
from envlint.runs.limits import MB, unpacked_limit

ZSTD_MODULE = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


class Codec(Record):
    name: str
    suffixes: tuple[str, ...]
    start: bytes  # a pattern
    module: str  # it has an `open` like gzip's, and is imported only for such a file


CODECS = (
    Codec("gzip", (".gz",), rb"\x1f\x8b", "gzip"),
    Codec("zstd", (".zst", ".zstd"), rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", ZSTD_MODULE),
    Codec("bzip2", (".bz2",), rb"BZh[1-9](1AY|\x17rE)", "bz2"),
    Codec("xz", (".xz",), rb"\xfd7zXZ\x00", "lzma"),
)
SUFFIXES = tuple(suffix for codec in CODECS for suffix in codec.suffixes)


def codec_of(head: bytes) -> Codec | None:
    return next((each for each in CODECS if re.match(each.start, head)), None)


def without_suffix(name: str) -> str:
    """The name that a file would have if it were not compressed."""
    return name.rpartition(".")[0] if name.lower().endswith(SUFFIXES) else name


def unpacked(file: IO[bytes], codec: Codec) -> Iterator[bytes]:
    limit = unpacked_limit(file.seek(0, os.SEEK_END))
    file.seek(0)
    try:
        with import_module(codec.module).open(file) as packed:
            while (chunk := packed.read(MB)) and packed.tell() <= limit:
                yield chunk
    except Exception as error:  # Each library has exceptions of its own.
        message = f"the {codec.name} data is cut off or corrupt: {cause_of(error)}"
        raise EnvlintError(message) from None
    if chunk:
        raise EnvlintError(f"it unpacks to more than the limit of {limit // MB} MB")
