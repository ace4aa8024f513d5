"""A worker on every core, each proven on canary programs before it grades a real one."""

import os
import queue
import re
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from ingest.grading.checking import checked
from ingest.grading.commands import check_toolchain, grade_with_toolchain
from ingest.grading.forms.registry import grade
from ingest.grading.verdicts import TimeLimits, Verdict
from ingest.grading.worker import PreloadError, Worker, cannot_isolate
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
_IDLE_FOR_EACH_THREAD = 4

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
        self._idle: list[tuple[Packages, Worker]] = []
        self._lock = threading.Lock()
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
        self._give_back((), worker := self._take(()))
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
        problem, code, limits = task
        packages, worker = self._worker_for(task)
        if problem.language == "python" or code is None:
            verdicts = grade(worker, problem, code, limits)
        else:
            verdicts = grade_with_toolchain(worker, problem, code, limits, self._settings.memory_mb)
        if problem.checker:
            verdicts = checked(worker, problem, verdicts, TimeLimits(limits.first, limits.first))
        self._give_back(packages, worker)
        return task, verdicts

    def _worker_for(self, task: Task) -> tuple[Packages, Worker]:
        """The tests' packages must be there. A program that lacks one meets the error itself."""
        needed = task.problem.suite.packages if task.problem.suite else ()
        slow = _SLOW_TO_IMPORT.findall(f"{task.code}\n{task.problem.checker}")
        wanted = tuple(sorted({*needed, *slow}))
        if wanted != needed and wanted not in self._not_installed:
            try:
                return wanted, self._take(wanted)
            except UserError:
                self._not_installed.add(wanted)
        try:
            return needed, self._take(needed)
        except PreloadError as error:
            if not needed:
                raise
            raise missing_package(task.problem, error.detail) from error

    def _take(self, packages: Packages) -> Worker:
        """Return an idle worker that has imported these packages, or start one."""
        with self._lock:
            for entry in reversed(self._idle):
                if entry[0] == packages:
                    self._idle.remove(entry)
                    return entry[1]
        preload = [*self._settings.preload, *packages]
        self._workers.append(
            worker := Worker(self._settings.model_copy(update={"preload": preload}))
        )
        _check_canaries(worker, self._settings)
        return worker

    def _give_back(self, packages: Packages, worker: Worker) -> None:
        """Tasks can need many sets of packages, so the worker that has idled longest may go."""
        with self._lock:
            self._idle.append((packages, worker))
            if len(self._idle) > _IDLE_FOR_EACH_THREAD * self._size:
                self._idle.pop(0)[1].close()


def missing_package(problem: Problem, detail: str) -> UserError:
    return UserError(
        f"the tests of {problem.problem_id} need a package that cannot be imported: {detail}.",
        where="study.toml, key grading.python",
        fix="install it for the programs' interpreter (not as editable, which the sandbox cannot "
        "read), or name an interpreter that has it.",
    )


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
