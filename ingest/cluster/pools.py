"""The two pools, with a cluster behind them."""

import threading
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ingest.cluster.connection import joined
from ingest.cluster.installation import describe
from ingest.cluster.node import Terms
from ingest.grading import pool as grading
from ingest.grading.verdicts import Verdict
from ingest.problems.problem import Problem
from ingest.study.settings import Cluster, Grading
from ingest.workers.backlog import chunks
from ingest.workers.pool import Workers
from ingest.workers.process import Task
from ingest.workers.window import as_finished

if TYPE_CHECKING:
    from ingest.cluster.agents import Agents

_PROGRAMS_IN_A_CALL = 32
"""They share one copy of their problem. Many more would leave CPUs idle at the end."""
_CALLS_FOR_EACH_CPU = 4


class Link:
    """The cluster, which is joined when first needed."""

    def __init__(self, cluster: Cluster, settings: Grading, problems: Collection[Problem]) -> None:
        self._cluster, self._settings = cluster, settings
        self._kinds = list(grading.one_of_each_kind(problems).values())
        self._languages = sorted({each.language for each in problems})
        self._agents: Agents | None = None
        self._joining = threading.Lock()
        self._leaving = ExitStack()

    def agents(self) -> "Agents":
        with self._joining:
            self._agents = self._agents or self._started_agents()
            return self._agents

    def close(self) -> None:
        self._leaving.close()

    def _started_agents(self) -> "Agents":
        installation = describe(self._settings, self._languages)
        terms = Terms(self._settings, self._kinds, self._languages, installation)
        with ExitStack() as leaving:
            leaving.enter_context(joined(self._cluster))
            from ingest.cluster.agents import Agents

            agents = Agents(terms, self._cluster.cpus)
            leaving.callback(agents.close)
            agents.start()
            self._leaving = leaving.pop_all()
        return agents


class ClusterPool(grading.Pool):
    def __init__(self, settings: Grading, link: Link) -> None:
        super().__init__(settings)
        self._link = link

    def start(self, problems: Iterable[Problem] = ()) -> None:
        """Every node is proven on all the problems that the link was made for."""
        self._link.agents()

    def grade(self, tasks: Iterable[grading.Task]) -> Iterator[tuple[grading.Task, list[Verdict]]]:
        by_problem = groupby(tasks, lambda task: task.problem.problem_id)
        calls = (chunk for _, same in by_problem for chunk in chunks(same, _PROGRAMS_IN_A_CALL))
        agents = self._link.agents()
        at_once = _CALLS_FOR_EACH_CPU * agents.size
        for call, found in as_finished(calls, lambda each: agents.submit("grade", each), at_once):
            yield from zip(call, found, strict=True)


class ClusterWorkers(Workers):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self._link = link

    @property
    def size(self) -> int:
        return self._link.agents().size

    def submit(self, task: Task) -> Future[list[Any]]:
        return self._link.agents().submit("run", task)
