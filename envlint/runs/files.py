"""Open any run as seekable UTF-8 bytes, so that readers can come back to a position."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from envlint.decoding import decode, encoding_of, git_leftover
from envlint.errors import EnvlintError, Location, cause_of

STDIN = "-"
MB = 1 << 20
MAX_VALUE_BYTES = 128 * MB  # one line of JSONL, or one task of a cache
MAX_SIDECAR_BYTES = 16 * MB
# A gzip file may grow to the larger of these.
MAX_UNPACKED_BYTES = 512 * MB
MAX_UNPACKED_RATIO = 200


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
def open_bytes(path: str) -> Iterator[IO[bytes]]:
    """The file's content, positioned after any byte-order mark."""
    with ExitStack() as stack:
        with reading(path):
            if path == STDIN and sys.stdin is None:
                raise EnvlintError("standard input is closed")
            file = sys.stdin.buffer if path == STDIN else stack.enter_context(_open(path))
            if path == STDIN or is_url(path) or not file.seekable():
                file = stack.enter_context(_spool(iter(lambda: file.read(MB), b"")))
            if _peek(file, 2) == b"\x1f\x8b":
                file = stack.enter_context(_spool(_unpacked(file)))
            head = _peek(file, MB)
            encoding = encoding_of(head)
            if encoding != "utf-8-sig" or (b"\r" in head[:-1] and b"\n" not in head):
                file = stack.enter_context(_spool(_recoded(file, encoding)))
            elif head.startswith(codecs.BOM_UTF8):
                file.seek(len(codecs.BOM_UTF8))
        yield file


def beside(path: str, name: str) -> str:
    return f"{path.rpartition('/')[0]}/{name}" if is_url(path) else str(Path(path).parent / name)


def read_sidecar(path: str) -> str | None:
    """The text of a small file that belongs to a run, if it is there."""
    with reading(path):
        store, inside = filesystem(path) if is_url(path) else (os.path, path)
        if not store.exists(inside):
            return None
    with open_bytes(path) as file:
        data = file.read(MAX_SIDECAR_BYTES + 1)
    if len(data) > MAX_SIDECAR_BYTES:
        raise ValueError(f"it is over the limit of {MAX_SIDECAR_BYTES // MB} MB")
    text = decode(data)
    if leftover := git_leftover(text):
        raise EnvlintError(leftover[1], Location(path, leftover[0]))
    return text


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
def _spool(chunks: Iterator[bytes]) -> Iterator[IO[bytes]]:
    import tempfile

    with tempfile.TemporaryFile() as copy:
        copy.writelines(chunks)
        copy.seek(0)
        yield copy


def _unpacked(file: IO[bytes]) -> Iterator[bytes]:
    import gzip
    import zlib

    limit = max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * file.seek(0, os.SEEK_END))
    file.seek(0)
    try:
        with gzip.GzipFile(fileobj=file) as packed:
            while chunk := packed.read(MB):
                if packed.tell() > limit:
                    raise EnvlintError(f"it unpacks to more than the limit of {limit // MB} MB")
                yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise EnvlintError(f"the gzip data is cut off or corrupt: {cause_of(error)}") from None


def _recoded(file: IO[bytes], encoding: str) -> Iterator[bytes]:
    with io.TextIOWrapper(file, encoding, errors="replace") as text:
        while chunk := text.read(MB):
            yield chunk.encode()
