"""Worker processes, so that an input which hangs or crashes a tool costs only its own result."""

import queue
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self, TypeVar

from ingest.workers.process import Process, Task, stopped
from ingest.workers.window import as_finished
from warehouse.cores import usable_cores

Label = TypeVar("Label")

_TASKS_FOR_EACH_WORKER = 4
"""Enough to keep a worker busy while we store results."""


class Workers:
    """Use as a context manager. A worker starts only when the others are busy."""

    def __init__(self, size: int | None = None) -> None:
        self._size = size or usable_cores()
        self._threads = ThreadPoolExecutor(self._size)
        self._idle: queue.LifoQueue[Process] = queue.LifoQueue()  # The latest is the warmest.
        self._processes: list[Process] = []
        self._starting = threading.Lock()
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._is_closed = True
        for process in self._processes:
            process.kill()
        self._threads.shutdown()
        for process in self._processes:
            process.close()

    @property
    def size(self) -> int:
        return self._size

    def run(
        self, tasks: Iterable[tuple[Label, Task]], most_workers: int | None = None
    ) -> Iterator[tuple[Label, list[Any]]]:
        """Yield each task's label and results as it finishes. A fatal input's result is None."""
        at_once = _TASKS_FOR_EACH_WORKER * self.size
        if most_workers and most_workers < self.size:
            at_once = most_workers
        for (label, _), results in as_finished(tasks, lambda each: self.submit(each[1]), at_once):
            yield label, results

    def submit(self, task: Task) -> Future[list[Any]]:
        return self._threads.submit(self._run, task)

    def _run(self, task: Task) -> list[Any]:
        """Blame an input that ends two workers. One end may be the machine's doing."""
        results: list[Any] = []
        suspect = None
        while len(results) < len(task.inputs):
            process = self._take()
            results += process.run(task._replace(inputs=task.inputs[len(results) :]))
            if len(results) == len(task.inputs):
                self._idle.put(process)
            elif len(results) == suspect:
                results.append(None)
            else:
                suspect = len(results)
        return results

    def _take(self) -> Process:
        with suppress(queue.Empty):
            return self._idle.get_nowait()
        with self._starting:
            if self._is_closed:
                raise stopped("the run is ending")
            self._processes.append(Process())
            return self._processes[-1]
