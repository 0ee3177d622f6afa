"""Show how far the work has come: redrawn in a terminal, and as lines in a log."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from shutil import get_terminal_size

import click

from envlint.errors import print_notice
from envlint.records import Record
from envlint.safe_text import one_line

_QUIET_S = 2  # Lines that come faster than this say nothing that the last one will not.
_REDRAW_S, _LOG_S = 0.2, 5

Progress = Callable[[int, int], None]


class Listener(Record):
    notify: Callable[[str], None]
    progress: Progress  # takes the numbers of finished and planned rollouts
    begin: Callable[[str], None] = lambda _: None  # names the stage that the work is at


SILENT = Listener(lambda _: None, lambda *_: None)


@contextmanager
def showing_status() -> Iterator[Listener]:
    """For work in many short stages. If it is quick, nothing is shown."""
    if os.environ.get("PRE_COMMIT"):  # It poses as a terminal, and prints all of it at the end.
        yield SILENT._replace(notify=print_notice)
        return
    status, is_done, is_terminal = (
        {"stage": "", "count": ""},
        threading.Event(),
        sys.stderr.isatty(),
    )
    clear = partial(print, end="\r\x1b[K" * is_terminal, file=sys.stderr, flush=True)

    def show() -> None:
        while not is_done.wait(_REDRAW_S if is_terminal else _LOG_S):
            line = one_line(status["stage"] + status["count"])
            if is_terminal:
                clear()
                print(line[: get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
            else:
                print_notice(line)

    def notify(message: str) -> None:
        clear()
        print_notice(message)

    (shower := threading.Thread(target=show, daemon=True)).start()
    try:
        yield Listener(
            notify,
            lambda finished, planned: status.update(count=f": {finished}/{planned}"),
            lambda stage: status.update(stage=stage, count=""),
        )
    finally:
        is_done.set()
        shower.join()
        clear()


@contextmanager
def showing_progress() -> Iterator[Listener]:
    """Each notice ends the progress that was being shown, and the next starts afresh."""
    with ExitStack() as bar:
        shown: list[Progress] = []

        def notify(message: str) -> None:
            bar.close()
            shown.clear()
            print_notice(message)

        def progress(finished: int, planned: int) -> None:
            if not shown:
                shown.append(_draw_bar(bar, planned) if sys.stderr.isatty() else _log_progress())
            shown[0](finished, planned)

        yield Listener(notify, progress)


def _draw_bar(stack: ExitStack, planned: int) -> Progress:
    bar = stack.enter_context(
        click.progressbar(length=planned, label="Rollouts", show_pos=True, file=sys.stderr)
    )
    return lambda finished, _: bar.update(max(finished - bar.pos, 0))


def _log_progress() -> Progress:
    """Print progress at every 10%: a log cannot redraw a bar, and silence looks like a hang."""
    shown, shown_at = 0, time.monotonic()

    def show(finished: int, planned: int) -> None:
        nonlocal shown, shown_at
        is_due = finished == planned or time.monotonic() - shown_at > _QUIET_S
        if is_due and (tenths := 10 * finished // planned) > shown:
            shown, shown_at = tenths, time.monotonic()
            print_notice(f"{finished}/{planned} rollouts")

    return show
