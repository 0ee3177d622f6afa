"""A hash of text that is the same in every process, as Python's own is not."""

from hashlib import blake2b


def checksum(text: str) -> int:
    data = text.encode(errors="surrogatepass")
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)
