"""Worker processes, so that a program which hangs or crashes a tool costs only its own metric."""

import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import Any, NamedTuple

from ingest.grading.pool import usable_cores
from ingest.measuring.jobs import Columns, Job
from warehouse.errors import StoppedError

_START = """
import sys
sys.path[:] = sys.argv[2:]
from ingest.measuring.worker import serve
serve(sys.argv[1])
"""
# An input can cause these. No other end, such as a kill for want of memory, is held against it.
_TIMEOUT_OR_CRASH = {-signal.SIGPROF, -signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT}


class Task(NamedTuple):
    job: Job
    language: str
    inputs: Sequence[Any]
    cpu_seconds: float
    """The limit for each input, or 0 for none."""


class Pool:
    """Use as a context manager. A worker starts only when the others are busy."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(usable_cores())
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        self._workers: list[_Worker] = []
        self._starting = threading.Lock()
        self._is_closed = False

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._is_closed = True
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()

    def run(self, tasks: Iterable[Task]) -> Iterator[tuple[int, list[Columns]]]:
        """Yield each task's place and results as it finishes. A fatal input gets no columns."""
        places = {self._threads.submit(self._run, task): n for n, task in enumerate(tasks)}
        for future in as_completed(places):
            yield places.pop(future), future.result()

    def _run(self, task: Task) -> list[Columns]:
        results: list[Columns] = []
        while len(results) < len(task.inputs):
            worker = self._take_worker()
            results += worker.run(task._replace(inputs=task.inputs[len(results) :]))
            if len(results) < len(task.inputs):
                results.append({})
            else:
                self._idle.put(worker)
        return results

    def _take_worker(self) -> "_Worker":
        with suppress(queue.Empty):
            return self._idle.get_nowait()
        with self._starting:
            if self._is_closed:
                raise _stopped("the run is ending")
            self._workers.append(_Worker())
            return self._workers[-1]


class _Worker:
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

    def run(self, task: Task) -> Iterator[Columns]:
        """Yield the result for each input, stopping short at one that ends the process."""
        try:
            pickle.dump(tuple(task), self._requests)
            self._requests.flush()
            for _ in task.inputs:
                answer = pickle.load(self._answers)
                if isinstance(answer, str):
                    raise _stopped(answer)
                yield answer
        except (EOFError, OSError, pickle.UnpicklingError):
            if (status := self._process.wait()) not in _TIMEOUT_OR_CRASH:
                raise _stopped(f"a worker ended with status {status}") from None
            self.close()

    def kill(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self._process.wait()
        with suppress(OSError):
            self._requests.close()
        self._answers.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def _stopped(reason: str) -> StoppedError:
    return StoppedError(
        f"measuring the code stopped, and no program was blamed for it: {reason}.",
        where=sys.executable,
        fix="check that the machine has memory and temporary space to spare, and that "
        "`semgrep --version` works, then run again; finished work is kept.",
    )
