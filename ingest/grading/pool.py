"""A worker on every core, each proven on canary programs before it grades a real one."""

import os
import queue
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from ingest.grading.commands import check_toolchain, grade_with_toolchain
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
# These take a hundred times as long to import as a program to grade. Programs that use them get
# workers of their own, because holding them would slow every other fork.
_SLOW_TO_IMPORT = re.compile(r"\b(?:import|from) (numpy|pandas|sympy)\b")

Packages = tuple[str, ...]


class Task(NamedTuple):
    problem: Problem
    code: str | None
    limits: TimeLimits


class Pool:
    """Use as a context manager. The workers start when first needed."""

    def __init__(self, settings: Grading, size: int | None = None) -> None:
        self._settings = settings
        self._size = size or usable_cores() + 1  # One more fills the gaps between programs.
        self._workers: list[Worker] = []
        self._idle: defaultdict[Packages, list[Worker]] = defaultdict(list)
        self._not_installed: set[Packages] = set()
        self._threads = ThreadPoolExecutor(self._size)

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:  # One that is still starting leaves when this process does.
            worker.close()

    def start(self, problems: Iterable[Problem] = ()) -> None:
        """Start one worker now, to learn early whether this machine can grade these problems."""
        self._idle[()].append(worker := self._take(()))
        kinds = {(each.language, bool(each.entry_point)) for each in problems if each.tests}
        for language, is_function in sorted(kinds):
            if language != "python":
                check_toolchain(worker, language, self._settings.memory_mb, is_function=is_function)

    def grade(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, list[Verdict]]]:
        """Yield each task with its verdicts, in the order in which they finish."""
        finished: queue.SimpleQueue[Future[tuple[Task, list[Verdict]]]] = queue.SimpleQueue()
        unfinished = 0
        for task in tasks:
            self._threads.submit(self._grade, task).add_done_callback(finished.put)
            unfinished += 1
            if unfinished > 64 * self._size:  # Enough to keep workers busy while we store results.
                unfinished -= 1
                yield finished.get().result()
        for _ in range(unfinished):
            yield finished.get().result()

    def _grade(self, task: Task) -> tuple[Task, list[Verdict]]:
        packages = tuple(sorted(set(_SLOW_TO_IMPORT.findall(task.code or ""))))
        worker = None
        if packages and packages not in self._not_installed:
            try:
                worker = self._take(packages)
            except UserError:  # The program will meet the ImportError itself.
                self._not_installed.add(packages)
        if worker is None:
            worker = self._take(packages := ())
        problem, code, limits = task
        if problem.language == "python" or code is None:
            verdicts = grade(worker, problem, code, limits)
        else:
            verdicts = grade_with_toolchain(worker, problem, code, limits, self._settings.memory_mb)
        self._idle[packages].append(worker)
        return task, verdicts

    def _take(self, packages: Packages) -> Worker:
        """Return an idle worker that has imported these packages, or start one."""
        with suppress(IndexError):
            return self._idle[packages].pop()
        preload = [*self._settings.preload, *packages]
        self._workers.append(
            worker := Worker(self._settings.model_copy(update={"preload": preload}))
        )
        _check_canaries(worker, self._settings)
        return worker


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
