"""A worker on every core, each proven on canary programs before it grades a real one."""

import re
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Self

from ingest.grading.canaries import check_python, check_toolchain
from ingest.grading.checking import checked
from ingest.grading.commands import grade_with_toolchain
from ingest.grading.forms.registry import grade
from ingest.grading.verdicts import TimeLimits, Verdict
from ingest.grading.worker import PreloadError, Worker
from ingest.problems.problem import Problem
from ingest.study.settings import Grading
from ingest.workers.window import as_finished
from warehouse.cores import usable_cores
from warehouse.errors import UserError

# These take a hundred times as long to import as a program to grade. Programs that use them get
# workers of their own, because holding them would slow every other fork.
_SLOW_TO_IMPORT = re.compile(r"\b(?:import|from) (numpy|pandas|sympy)\b")
_IDLE_FOR_EACH_THREAD = 4
_TASKS_FOR_EACH_THREAD = 64
"""Enough to keep a worker busy while we store results."""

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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:  # One that is still starting leaves when this process does.
            worker.close()

    def start(self, problems: Iterable[Problem] = ()) -> None:
        """Start one worker now, to learn early whether this machine can grade these problems."""
        self._give_back((), worker := self._take(()))
        for language, is_function in sorted(one_of_each_kind(problems)):
            if language != "python":
                check_toolchain(worker, language, self._settings.memory_mb, is_function=is_function)

    def grade(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, list[Verdict]]]:
        """Yield each task with its verdicts, in the order in which they finish."""
        at_once = _TASKS_FOR_EACH_THREAD * self._size
        return as_finished(tasks, lambda task: self._threads.submit(self._grade, task), at_once)

    def _grade(self, task: Task) -> list[Verdict]:
        problem, code, limits = task
        packages, worker = self._worker_for(task)
        if problem.language == "python" or code is None:
            verdicts = grade(worker, problem, code, limits)
        else:
            verdicts = grade_with_toolchain(worker, problem, code, limits, self._settings.memory_mb)
        if problem.checker:
            verdicts = checked(worker, problem, verdicts, TimeLimits(limits.first, limits.first))
        self._give_back(packages, worker)
        return verdicts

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
        check_python(worker, self._settings)
        return worker

    def _give_back(self, packages: Packages, worker: Worker) -> None:
        """Tasks can need many sets of packages, so the worker that has idled longest may go."""
        with self._lock:
            self._idle.append((packages, worker))
            if len(self._idle) > _IDLE_FOR_EACH_THREAD * self._size:
                self._idle.pop(0)[1].close()


def one_of_each_kind(problems: Iterable[Problem]) -> dict[tuple[str, bool], Problem]:
    """Problems are graded alike if they share a language, and are all functions or all scripts."""
    return {(each.language, bool(each.entry_point)): each for each in problems if each.tests}


def missing_package(problem: Problem, detail: str) -> UserError:
    return UserError(
        f"the tests of {problem.problem_id} need a package that cannot be imported: {detail}.",
        where="study.toml, key grading.python",
        fix="install it for the programs' interpreter (not as editable, which the sandbox cannot "
        "read), or name an interpreter that has it.",
    )
