"""Open any run as seekable UTF-8 bytes, unpacked and decoded, so that readers can come back."""

import codecs
import io
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import IO, Any

from envlint.errors import EnvlintError, Location, cause_of
from envlint.paths import writing_temporary_files
from envlint.readers.refusals import is_binary
from envlint.readers.values import Json, mapping
from envlint.records import Record

MB = 1 << 20
MAX_VALUE_BYTES = 128 * MB  # one row of a table, or one task of a cache
MAX_SIDECAR_BYTES = 16 * MB
# A compressed file may grow to the larger of these.
MAX_UNPACKED_BYTES = 512 * MB
MAX_UNPACKED_RATIO = 200
# A table's format and the kinds of its columns are told from its first rows.
SAMPLED_ROWS = 100
SAMPLED_BYTES = 4 * MB


ZSTD_MODULE = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


STDIN = "-"

CONFLICT_MARKER = "<<<<<<< "
CONFLICT = "the file has merge-conflict markers; resolve the conflict first"

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_OPENING_BYTES = 256
_BLOCK_BYTES = 16 << 10
_SEARCHED_BLOCKS = 4 << 10
_SAMPLED_BLOCKS = 8


def unpacked_limit(file: IO[bytes]) -> int:
    """The file is left at its end."""
    return max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * file.seek(0, os.SEEK_END))


def check_unpacked(size: int, limit: float, path: str | None = None) -> None:
    if size > limit:
        message = f"it unpacks to more than the limit of {limit // MB} MB"
        raise EnvlintError(message, Location(path) if path else None)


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


def without_suffix(name: str) -> str:
    """The name that a file would have if it were not compressed."""
    return name.rpartition(".")[0] if name.lower().endswith(SUFFIXES) else name


def name_of(path: str) -> str:
    return without_suffix(path.replace("\\", "/").rpartition("/")[2])


def _unpacked(file: IO[bytes], codec: Codec) -> Iterator[bytes]:
    limit, size = unpacked_limit(file), 0
    file.seek(0)
    try:
        with import_module(codec.module).open(file) as packed:
            while (chunk := packed.read(MB)) and (size := packed.tell()) <= limit:
                yield chunk
    except Exception as error:  # Each library has exceptions of its own.
        message = f"the {codec.name} data is cut off or corrupt: {cause_of(error)}"
        raise EnvlintError(message) from None
    check_unpacked(size, limit)


def is_url(path: str) -> bool:
    return "://" in path


def filesystem(url: str) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path inside it."""
    try:
        import fsspec

        found: tuple[Any, str] = fsspec.core.url_to_fs(url)
    except ImportError as error:
        message = f"reading this URL needs envlint's `cluster` extra ({cause_of(error)})"
        raise EnvlintError(message, Location(url)) from None
    return found


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Turn a failure to read into an error that names the file."""
    # Each remote store raises its own client's exceptions.
    failures = Exception if is_url(path) else OSError
    try:
        yield
    except EnvlintError as error:
        raise EnvlintError(error.message, error.where or Location(path)) from None
    except FileNotFoundError:
        raise EnvlintError("no such file or folder", Location(path)) from None
    except failures as error:
        raise EnvlintError(cause_of(error), Location(path)) from None


@contextmanager
def open_bytes(path: str, most: int | None = None) -> Iterator[IO[bytes]]:
    """The file's content, positioned after any byte-order mark.

    With `most`, a file that has to be copied first is cut after about so many bytes.
    """
    with ExitStack() as stack:

        def copy_of(chunks: Iterator[bytes]) -> IO[bytes]:
            return stack.enter_context(_spool(islice(chunks, most and most // MB)))

        with reading(path):
            if path == STDIN and sys.stdin is None:
                raise EnvlintError("standard input is closed")
            if is_url(path) and most is None:
                file = stack.enter_context(_downloaded(path))
            else:
                file = sys.stdin.buffer if path == STDIN else stack.enter_context(_open(path))
            if path == STDIN or (is_url(path) and most) or not file.seekable():
                file = copy_of(iter(lambda: file.read(MB), b""))
            start = _peek(file, 16)
            if codec := next((each for each in CODECS if re.match(each.start, start)), None):
                file = copy_of(_unpacked(file, codec))
            head = _peek(file, MB)
            if not is_binary(head):
                encoding = encoding_of(file)
                if not encoding.startswith("utf-8") or (b"\r" in head[:-1] and b"\n" not in head):
                    file = copy_of(_recoded(file, encoding))
            if _peek(file, len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
                file.seek(len(codecs.BOM_UTF8))
        yield file


def within(folder: str, relative: str) -> str:
    if is_url(folder):
        return f"{folder.rstrip('/')}/{relative}".rstrip("/")
    return str(Path(folder, relative))


def as_saved(path: str) -> str:
    """The path of a run's side file, which may have been compressed with the rest."""
    return next(filter(exists, (path + suffix for suffix in ("", *SUFFIXES))), path)


def beside(path: str, name: str) -> str:
    if not is_url(path):
        return str(Path(path).parent / name)
    address = path.partition("?")[0] if path.startswith("http") else path
    return f"{address.rpartition('/')[0]}/{name}"


def exists(path: str) -> bool:
    if not is_url(path):
        return os.path.exists(path)  # noqa: PTH110 (Path.exists raises on a bad name)
    with reading(path):
        store, inside = filesystem(path)
        try:
            store.info(inside)
        # To those who may not list a bucket, S3 says "forbidden" of an object that is not there.
        except (FileNotFoundError, PermissionError) as error:
            # fsspec reports every failure over HTTP as a missing file.
            if (status := getattr(error.__cause__, "status", 0)) >= 500:
                raise EnvlintError(f"the server failed, with status {status}") from None
            return False
    return True


def version_of(path: str) -> str | None:
    """Something that changes when the file does. None if it is gone."""
    with reading(path), suppress(FileNotFoundError):
        if is_url(path):
            store, inside = filesystem(path)
            store.invalidate_cache()
            return str(store.ukey(inside))
        status = Path(path).stat()
        return f"{status.st_size} {status.st_mtime_ns}"
    return None


def read_sidecar(path: str, limit: int = MAX_SIDECAR_BYTES) -> str | None:
    """The text of a file that belongs to a run, if it is there."""
    if not exists(path):
        return None
    with open_bytes(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"it is over the limit of {limit // MB} MB")
    text = data.decode(errors="replace")
    if leftover := git_leftover(text):
        raise EnvlintError(leftover[1], Location(path, leftover[0]))
    return text


def read_json(path: str, limit: int = MAX_SIDECAR_BYTES) -> Json:
    """The object in such a file; empty if the file is not there."""
    return mapping(json.loads(read_sidecar(path, limit) or "{}"))


def _open(path: str) -> IO[bytes]:
    if not is_url(path):
        return Path(path).open("rb", buffering=MB // 4)
    store, inside = filesystem(path)
    remote: IO[bytes] = store.open(inside, "rb")
    return remote


def _peek(file: IO[bytes], size: int) -> bytes:
    head = file.read(size)
    file.seek(0)
    return head


@contextmanager
def _downloaded(url: str) -> Iterator[IO[bytes]]:
    """In one request. Opening a remote file would first ask for its size, and then for ranges."""
    import tempfile

    store, inside = filesystem(url)
    with ExitStack() as stack:
        with writing_temporary_files():
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "run")
            store.get_file(inside, str(copy))
        yield stack.enter_context(copy.open("rb", buffering=MB // 4))


@contextmanager
def _spool(chunks: Iterator[bytes]) -> Iterator[IO[bytes]]:
    import tempfile

    with ExitStack() as stack:
        with writing_temporary_files():
            # Unbuffered, so that a failed write is not tried again when the file is closed.
            copy = stack.enter_context(tempfile.TemporaryFile(buffering=0))
            for chunk in chunks:
                while chunk:
                    chunk = chunk[copy.write(chunk) :]
            copy.seek(0)
        yield io.BufferedReader(copy, MB // 4)


def _recoded(file: IO[bytes], encoding: str) -> Iterator[bytes]:
    with io.TextIOWrapper(file, encoding, errors="replace") as text:
        while chunk := text.read(MB):
            yield chunk.encode()


def encoding_of(file: IO[bytes]) -> str:
    """The file is left at its start."""
    sample = _sample(file)
    file.seek(0)
    if not sample:  # There is nothing to decide, and chardet takes 0.1 s to load.
        return "utf-8"
    import chardet

    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    """The text of a whole file."""
    return data.decode(encoding_of(io.BytesIO(data)), "replace").removeprefix("\ufeff")


def _sample(file: IO[bytes]) -> bytes:
    """What is not plain ASCII: a mark, an opening with zeros, or the commoner half of the rest.

    Detectors rule UTF-8 out for one bad byte, so they are not shown what is rare.
    """
    if (opening := file.read(_OPENING_BYTES)).startswith(codecs.BOM_UTF8):
        return codecs.BOM_UTF8
    if b"\0" in opening:
        return opening
    file.seek(0)
    blocks = islice(iter(lambda: file.read(_BLOCK_BYTES), b""), _SEARCHED_BLOCKS)
    telling = (each + file.readline(_BLOCK_BYTES) for each in blocks if not each.isascii())
    found = re.findall(rb"[\x80-\xff][\x80-\xbf]*", b"".join(islice(telling, _SAMPLED_BLOCKS)))
    counts = Counter(found)
    found.sort(key=lambda each: (counts[each], len(each)))
    return b"".join(each + b" " for each in dict.fromkeys(found[len(found) // 2 :]))


def git_leftover(text: str) -> tuple[int, str] | None:
    """The line and the cause, if git left something other than the content in a file."""
    if text.startswith("version https://git-lfs"):
        return 1, "this is a Git LFS pointer; `git lfs pull` fetches the file"
    if (at := f"\n{text}".find(f"\n{CONFLICT_MARKER}")) >= 0:
        return text.count("\n", 0, at) + 1, CONFLICT
    return None
