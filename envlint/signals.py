"""Clean up after a cancelled CI job or a closed terminal as after Ctrl-C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def treating_signals_as_ctrl_c() -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    names = ("SIGTERM", "SIGHUP") if on_main_thread else ()
    signals = [getattr(signal, name) for name in names if hasattr(signal, name)]
    unhandled = [each for each in signals if signal.getsignal(each) is signal.SIG_DFL]
    for each in unhandled:
        signal.signal(each, signal.default_int_handler)
    try:
        yield
    finally:
        for each in unhandled:
            signal.signal(each, signal.SIG_DFL)
