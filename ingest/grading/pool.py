"""A worker on every core, each proven on canary programs before it grades a real one."""

import os
import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from ingest.grading.verdicts import TimeLimits, Verdict, grade
from ingest.grading.worker import Worker, cannot_isolate
from ingest.problems.problem import CallTest, Problem, StdinTest
from ingest.study.settings import Grading
from warehouse.errors import UserError

_SCRIPT = Problem("canary", "", tests=(StdinTest(b"20\n", b"40\n"),))
_FUNCTION = Problem("canary", "", entry_point="double", tests=(CallTest([20], 40),))
_CANARIES = (
    (_SCRIPT, "import decimal\nprint(decimal.Decimal(input()) * 2)", "pass"),
    (_SCRIPT, "print(input())", "wrong"),
    (_FUNCTION, "def double(n): return 2 * n", "pass"),
    (_FUNCTION, "def double(n): return n", "wrong"),
)
_LISTS_THE_ROOT = "import os\nos.listdir('/')\nprint(40)"


class Task(NamedTuple):
    problem: Problem
    code: str | None
    limits: TimeLimits


class Pool:
    """Use as a context manager. The workers start when first needed."""

    def __init__(self, settings: Grading, size: int | None = None) -> None:
        self._settings = settings
        self._size = size or usable_cores()
        self._workers: list[Worker] = []
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(self._size)

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def start(self) -> None:
        while len(self._workers) < self._size:
            self._workers.append(worker := Worker(self._settings))
            _check_canaries(worker, self._settings)
            self._idle.put(worker)

    def grade(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, list[Verdict]]]:
        """Yield each task with its verdicts, in the order in which they finish."""
        finished: queue.SimpleQueue[Future[tuple[Task, list[Verdict]]]] = queue.SimpleQueue()
        unfinished = 0
        for task in tasks:
            self.start()
            self._threads.submit(self._grade, task).add_done_callback(finished.put)
            unfinished += 1
            if unfinished > 64 * self._size:  # Enough to keep workers busy while we store results.
                unfinished -= 1
                yield finished.get().result()
        for _ in range(unfinished):
            yield finished.get().result()

    def _grade(self, task: Task) -> tuple[Task, list[Verdict]]:
        worker = self._idle.get()
        try:
            return task, grade(worker, *task)
        finally:
            self._idle.put(worker)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _check_canaries(worker: Worker, settings: Grading) -> None:
    limits = TimeLimits(30, 30)
    for problem, code, expected in _CANARIES:
        (verdict,) = grade(worker, problem, code, limits)
        if verdict.outcome != expected:
            raise UserError(
                f"the grader failed its self-test: a program that should get `{expected}` got "
                f"`{verdict.outcome}` ({verdict.detail}).",
                where="study.toml, section [grading]",
                fix="check `python`, `preload` and `memory_mb`, and that seccomp is allowed.",
            )
    (escape,) = grade(worker, _SCRIPT, _LISTS_THE_ROOT, limits)
    if settings.sandbox == "on" and escape.outcome == "pass":
        raise cannot_isolate("a test program could read outside its folder")
