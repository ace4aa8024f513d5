"""Ctrl-C ends a command within about a second, wherever it is.

Python raises KeyboardInterrupt only between its own instructions, so a compiler or a model can put
it off for minutes, and some libraries swallow it or wait for their threads. A writer may be killed
at any moment without loss, so whatever has not unwound in time is simply left behind.
"""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from warehouse.errors import StoppedError

_SECONDS_TO_UNWIND = 0.7
_SHOW_THE_CURSOR = b"\x1b[?25h\n"  # A progress bar hides it.
_STOPPED = b"Stopped. Finished work is kept, and the next run continues it.\n"
_leaving = threading.Lock()


@contextmanager
def stopping_at_ctrl_c() -> Iterator[None]:
    """After Ctrl-C this never returns: the process ends, without waiting for threads."""
    signals, on_signal = os.pipe()
    os.set_blocking(on_signal, False)
    previous = signal.set_wakeup_fd(on_signal, warn_on_full_buffer=False)
    settled, pressed = threading.Event(), threading.Event()

    def watch() -> None:
        while numbers := os.read(signals, 64):
            if signal.SIGINT in numbers:
                pressed.set()
                settled.set()
                time.sleep(_SECONDS_TO_UNWIND)
                _leave()
        os.close(signals)
        settled.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except KeyboardInterrupt:
        _leave()
    finally:
        # Libraries turn the interrupt into errors of their own, so only the signal can tell.
        with suppress(KeyboardInterrupt):
            signal.set_wakeup_fd(previous)
            os.close(on_signal)
            settled.wait()
        if pressed.is_set():
            _leave()


def leave_ctrl_c_to_the_server() -> None:
    """For the dashboard it is the ordinary way to end."""
    signal.set_wakeup_fd(-1)


def _leave() -> NoReturn:
    with suppress(KeyboardInterrupt, OSError):
        _leaving.acquire()
        # Not through sys.stderr, whose lock the main thread may hold.
        os.write(2, _SHOW_THE_CURSOR * os.isatty(2) + _STOPPED)
    os._exit(StoppedError.exit_status)
