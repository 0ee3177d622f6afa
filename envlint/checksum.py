"""A hash of text that is the same in every process, as Python's own is not."""

from zlib import adler32, crc32


def checksum(text: str) -> int:
    data = text.encode(errors="surrogatepass")
    return crc32(data) << 31 ^ adler32(data)
