"""Spreading the analysis over the cores. No result depends on how many there are.

Models get a thread each, which is enough while NumPy does the work. The bootstrap is mostly Python,
and gets processes. Those of `multiprocessing` would import the main module again, and would outlive
a parent that is killed.
"""

import math
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from warehouse.cores import usable_cores
from warehouse.errors import StoppedError

Item = TypeVar("Item")
Result = TypeVar("Result")
Spread = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]
"""Like `map`."""

_MOST_AT_ONCE = 8  # Each holds a model's rows.


def at_once() -> int:
    return min(usable_cores(), _MOST_AT_ONCE)


def one_thread_for_algebra() -> Any:
    """BLAS rounds differently with each number of threads, and gains little on our matrices."""
    return threadpool_limits(1, "blas")


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    pool = ThreadPoolExecutor(at_once())
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def in_processes() -> Iterator[Spread]:
    """Yield a `map` that begins at once. Processes start when first needed."""
    count = at_once()
    started: list[subprocess.Popen[bytes]] = []
    own, pool = threading.local(), ThreadPoolExecutor(count)

    def run(function: Callable[[Any], Any], chunk: Sequence[Any]) -> Any:
        if not hasattr(own, "process"):
            own.process = _start()
            started.append(own.process)
        return _ask(own.process, (function, chunk))

    def spread(function: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
        size = math.ceil(len(items) / count) or 1
        chunks = [
            pool.submit(run, function, items[i : i + size]) for i in range(0, len(items), size)
        ]
        return (result for chunk in chunks for result in chunk.result())

    try:
        yield spread if count > 1 else map
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in started:
            process.kill()
            with suppress(BrokenPipeError), process:  # closes its pipes, and waits
                pass


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=Path(__file__).parents[1],
        start_new_session=True,  # Ctrl-C is for the parent.
    )


def _ask(process: subprocess.Popen[bytes], task: object) -> Any:
    assert process.stdin and process.stdout
    try:
        pickle.dump(task, process.stdin, protocol=5)
        process.stdin.flush()
        return pickle.load(process.stdout)
    except (BrokenPipeError, EOFError, pickle.UnpicklingError) as error:
        raise StoppedError(
            "a process that was learning a graph died, most likely for want of memory.",
            where="the stage that learns graphs",
            fix="run again with more memory or fewer cores; every reply and verdict is kept.",
        ) from error


def _serve() -> None:
    tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def work() -> None:
        while True:
            function, chunk = tasks.get()
            with one_thread_for_algebra():
                pickle.dump([function(item) for item in chunk], sys.stdout.buffer)
            sys.stdout.flush()
            del function, chunk

    def end(failure: threading.ExceptHookArgs) -> None:
        threading.__excepthook__(failure)
        os._exit(1)

    threading.excepthook = end
    threading.Thread(target=work, daemon=True).start()
    # The pipe closes when the parent ends, even if it is killed.
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


if __name__ == "__main__":
    _serve()
