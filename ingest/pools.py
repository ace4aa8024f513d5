"""Where a run's work is done: on this machine's cores, or on the study's cluster."""

from collections.abc import Callable, Collection
from contextlib import ExitStack

from ingest.cluster.pools import ClusterPool, ClusterWorkers, Link
from ingest.grading.pool import Pool
from ingest.problems.problem import Problem
from ingest.study.settings import Grading, Settings
from ingest.workers.pool import Workers


class Pools(ExitStack):
    """Use as a context manager. Nothing starts until needed, and `close` ends everything early."""

    grading: Pool
    workers: Workers

    def __init__(
        self,
        settings: Settings,
        problems: Collection[Problem],
        local_pool_of: Callable[[Grading], Pool] = Pool,
    ) -> None:
        super().__init__()
        if settings.cluster:
            link = Link(settings.cluster, settings.grading, problems)
            self.callback(link.close)
            self.grading, self.workers = ClusterPool(settings.grading, link), ClusterWorkers(link)
        else:
            self.grading = self.enter_context(local_pool_of(settings.grading))
            self.workers = self.enter_context(Workers())
