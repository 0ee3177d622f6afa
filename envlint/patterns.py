"""Regular expressions that compile on first use: a run needs few, and all would take 15 ms."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self.arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        # Once kept, the compiled pattern's own method is found without coming here.
        setattr(self, name, method := getattr(re.compile(*self.arguments), name))
        return method


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast(re.Pattern[str], _Deferred(source, flags))
