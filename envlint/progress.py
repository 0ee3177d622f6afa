"""Show how far a run has come: as a bar in a terminal, and as lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

from envlint.errors import print_notice
from envlint.records import Record

_QUIET_S = 2  # Lines that come faster than this say nothing that the last one will not.

Progress = Callable[[int, int], None]


class Listener(Record):
    notify: Callable[[str], None]
    progress: Progress  # takes the numbers of finished and planned rollouts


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
