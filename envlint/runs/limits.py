"""How much of a file is ever held or unpacked."""

MB = 1 << 20
MAX_VALUE_BYTES = 128 * MB  # one row of a table, or one task of a cache
MAX_SIDECAR_BYTES = 16 * MB
# A compressed file may grow to the larger of these.
MAX_UNPACKED_BYTES = 512 * MB
MAX_UNPACKED_RATIO = 200
# A table's format and the kinds of its columns are told from its first rows.
SAMPLED_ROWS = 100
SAMPLED_BYTES = 4 * MB


def unpacked_limit(packed_bytes: int) -> int:
    return max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * packed_bytes)
