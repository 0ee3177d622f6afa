"""Where envlint finds what it ships with, and keeps what it saves."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel holds rules/ and policies/ inside the package; a checkout, beside it.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent


def cache_dir(name: str) -> Path:
    if chosen := os.environ.get("ENVLINT_CACHE_DIR"):
        return Path(chosen, name)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "envlint", name)
