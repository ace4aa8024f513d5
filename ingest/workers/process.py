"""The pool's handle on one worker process. `server.py` is the other end."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from warehouse.errors import DiskFullError, StoppedError, tells_of_a_full_disk

_START = """
import sys
sys.path[:] = sys.argv[2:]
from ingest.workers.server import serve
serve(sys.argv[1])
"""
# An input can cause these. No other end, such as a kill for want of memory, is held against it.
_TIMEOUT_OR_CRASH = {-signal.SIGPROF, -signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT}


class Task(NamedTuple):
    """All that it needs travels with it, since it may run on another machine."""

    job: Callable[[Sequence[Any]], Iterator[Any]]
    """Yields a result for each input, in order. A worker imports its module, so keep that light."""
    inputs: Sequence[Any]
    cpu_seconds: float = 0
    """The limit for each input, or 0 for none."""


class Process:
    """A fresh interpreter and not a fork, which would go on holding the study's lock."""

    def __init__(self) -> None:
        self._scratch = tempfile.mkdtemp(prefix="promptcause-")
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, self._scratch, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout

    def run(self, task: Task) -> Iterator[Any]:
        """Yield the result for each input, stopping short at one that ends the process."""
        try:
            pickle.dump(tuple(task), self._requests)
            self._requests.flush()
            for _ in task.inputs:
                fault, result = pickle.load(self._answers)
                if fault:
                    raise stopped(fault)
                yield result
        except (EOFError, OSError, pickle.UnpicklingError):
            if (status := self._process.wait()) not in _TIMEOUT_OR_CRASH:
                raise stopped(f"it ended with status {status}") from None
            self.close()

    def kill(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            # Not only in `close`, which a run that was interrupted may not live to call.
            shutil.rmtree(self._scratch, ignore_errors=True)

    def close(self) -> None:
        self._process.wait()
        with suppress(OSError):
            self._requests.close()
        self._answers.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def stopped(reason: str) -> StoppedError:
    if tells_of_a_full_disk(reason):
        return DiskFullError("the temporary folder (TMPDIR)")
    return StoppedError(
        f"a worker process stopped, and no program was blamed for it: {reason}.",
        where=sys.executable,
        fix="check that the machine has memory and temporary space to spare, and that "
        "`semgrep --version` works, then run again; finished work is kept.",
    )
