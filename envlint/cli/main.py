"""The entry point, and the one place where errors become exit codes."""

import gc
import io
import sys
from typing import NoReturn

from envlint.errors import EnvlintError
from envlint.text import one_line

BAD_INPUT, BUG, INTERRUPTED = 2, 3, 130


def main() -> NoReturn:
    # A large run makes millions of objects and no cycles; collecting often would only rescan them.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    code = run(sys.argv[1:])
    gc.freeze()  # Nor is there any point in a last collection on the way out.
    sys.exit(code)


def run(arguments: list[str]) -> int:
    try:
        from envlint.cli.commands import invoke

        return invoke(arguments)
    except EnvlintError as error:
        print(f"envlint: {one_line(str(error))}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("envlint: out of memory", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("envlint: interrupted", file=sys.stderr)
        return INTERRUPTED
    except Exception:
        import traceback

        traceback.print_exc()
        print(
            "envlint: this is a bug in envlint; please report it with the lines above",
            file=sys.stderr,
        )
        return BUG
