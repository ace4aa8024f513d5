"""A worker process, which leads a process group of its own. `process.py` holds the other end."""

import os
import pickle
import queue
import resource
import shutil
import signal
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

_leaving = threading.Lock()


def serve(scratch: str) -> None:
    """Answer each input as soon as it is done, so that a crash points to the one at fault."""
    tempfile.tempdir = scratch
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a tool prints must not be taken for an answer.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, scratch), daemon=True).start()

    def answer(fault: str | None, result: object) -> None:
        try:
            answers.write(pickle.dumps((fault, result)))
            answers.flush()
        except BrokenPipeError:
            _leave(scratch)

    while True:
        job, inputs, cpu_seconds = requests.get()
        try:
            # The timer's signal ends the process, even inside a parser's compiled code.
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
            for result in job(inputs):
                answer(None, result)
                signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        except Exception as error:  # Such as a full disk. The run stops, and blames no input.
            answer(f"{type(error).__name__}: {error}", None)
        signal.setitimer(signal.ITIMER_PROF, 0)


def _listen(requests: queue.SimpleQueue[Any], scratch: str) -> None:
    """The pipe closes however the run ends, even when it is killed."""
    try:
        with suppress(EOFError, pickle.UnpicklingError), open(0, "rb", closefd=False) as pipe:
            while True:
                requests.put(pickle.load(pipe))
    finally:
        _leave(scratch)


def _leave(scratch: str) -> None:
    _leaving.acquire()  # The other thread must not end the process before the folder is gone.
    with suppress(OSError):
        # Under another name, a job that is still writing can add no files to it.
        shutil.rmtree(Path(scratch).rename(f"{scratch}-left"), ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)  # The group includes a running semgrep.
