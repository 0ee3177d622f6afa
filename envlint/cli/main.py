"""The entry point, and the one place where errors become exit codes."""

import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn, TextIO

from envlint.errors import EnvlintError, cause_of, print_notice
from envlint.redaction import hide, secrets_in, settings_in_flags
from envlint.safe_text import safe_lines

BAD_INPUT, BUG, INTERRUPTED = 2, 3, 130


def main() -> NoReturn:
    # Walking a large run's rollouts frees nothing. Finished runs and steps are collected singly.
    gc.set_threshold(1_000_000)
    sys.stdout, sys.stderr = _reopen(sys.stdout), _reopen(sys.stderr)
    code = run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):  # Or a failed flush on the way out would replace the exit code.
            stream.close()
    gc.freeze()
    sys.exit(code)


def run(arguments: list[str]) -> int:
    try:
        from envlint.cli.commands import invoke

        return invoke(arguments)
    except EnvlintError as error:
        print_notice(str(error))
    except OSError as error:
        print_notice(f"{error.filename}: {cause_of(error)}" if error.filename else cause_of(error))
    except MemoryError:
        print_notice("out of memory")
    except KeyboardInterrupt:
        print_notice("interrupted")
        return INTERRUPTED
    except Exception:
        _print_traceback(arguments)
        print_notice("this is a bug in envlint; please report it with the lines above")
        return BUG
    return BAD_INPUT


def _print_traceback(arguments: list[str]) -> None:
    """It is meant to be pasted into a bug report, and an exception may quote anything."""
    import traceback

    lines = hide(traceback.format_exc(), secrets_in(*settings_in_flags(arguments)))
    with suppress(OSError):
        sys.stderr.write(safe_lines(lines))


def _reopen(stream: TextIO | None) -> TextIO:
    """UTF-8, and always buffered: an unbuffered stream drops the rest of a short write unsaid."""
    # Writing to a stream that was closed then fails as any other write does.
    descriptor = stream.fileno() if stream else os.open(os.devnull, os.O_RDONLY)
    return open(descriptor, "w", 1, "utf-8", "backslashreplace", closefd=False)
