"""A worker process, which leads a process group of its own. `pool.py` holds the other end."""

import os
import pickle
import queue
import resource
import shutil
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from typing import Any

from ingest.languages.registry import LANGUAGES
from ingest.measuring.security import ScanError


def serve(scratch: str) -> None:
    """Answer each input as soon as it is done, so that a crash points to the one at fault."""
    tempfile.tempdir = scratch
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, scratch), daemon=True).start()
    while True:
        job, language, inputs, cpu_seconds = requests.get()
        try:
            # The timer's signal ends the process, even inside a parser's compiled code.
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
            for columns in job(LANGUAGES[language], inputs):
                _answer(columns, scratch)
                signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        except (ScanError, OSError) as error:
            _answer(str(error), scratch)


def _listen(requests: queue.SimpleQueue[Any], scratch: str) -> None:
    """The pipe closes however the run ends, even when it is killed."""
    with suppress(EOFError, pickle.UnpicklingError), open(0, "rb", closefd=False) as pipe:
        while True:
            requests.put(pickle.load(pipe))
    _leave(scratch)


def _answer(message: object, scratch: str) -> None:
    try:
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.flush()
    except BrokenPipeError:
        _leave(scratch)


def _leave(scratch: str) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)  # The group includes a running semgrep.
