"""What runs on the cluster, once for each CPU: the same two pools as on one machine, one wide."""

import platform
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ingest.cluster.connection import WHERE
from ingest.cluster.installation import describe, first_difference
from ingest.grading import pool as grading
from ingest.grading.verdicts import Verdict
from ingest.parsing import english
from ingest.problems.problem import Problem
from ingest.study.settings import Grading
from ingest.workers.pool import Workers
from ingest.workers.process import Task
from warehouse.errors import ExplainedError, UserError


class Terms(NamedTuple):
    """What a node must prove before it gets work. No other setting leaves the writer."""

    settings: Grading
    problems: Sequence[Problem]
    """One of each kind that is to be graded."""
    languages: Sequence[str]
    installation: Mapping[str, str]


class Agent:
    """Never closed: when Ray ends this process, its children see their pipes close, and leave."""

    def call(self, method: str, argument: object) -> Any:
        """Return a failure that we can explain, since Ray would bury it in a traceback."""
        try:
            return getattr(self, method)(argument)
        except ExplainedError as error:
            error.args = (f"{error}\n  Node:  {platform.node()}",)
            return error

    def prove(self, terms: Terms) -> bool:
        """Pass the canaries, and say whether spaCy's model is here."""
        ours = describe(terms.settings, terms.languages)
        if difference := first_difference(terms.installation, ours):
            raise UserError(
                f"a node would give other results than this machine. It has another {difference}.",
                where=WHERE,
                fix="install the same on every node and on this machine, as from one image.",
            )
        self._grading, self._workers = grading.Pool(terms.settings, size=1), Workers(size=1)
        if terms.problems:
            self._grading.start(terms.problems)
        return english.is_installed()

    def install_english(self, files: Mapping[str, bytes]) -> None:
        english.install(files)

    def grade(self, tasks: Sequence[grading.Task]) -> list[list[Verdict]]:
        return [verdicts for task in tasks for _, verdicts in self._grading.grade([task])]

    def run(self, task: Task) -> list[Any]:
        return self._workers.submit(task).result()
