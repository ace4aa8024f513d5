"""Where a run's work is done."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack

from ingest.grading.pool import Pool
from ingest.problems.problem import Problem
from ingest.study.settings import Grading, Settings
from ingest.workers.pool import Workers


class Pools(ExitStack):
    """Use as a context manager. Nothing starts until needed, and `close` ends everything early."""

    def __init__(
        self,
        settings: Settings,
        problems: Iterable[Problem],
        local_pool_of: Callable[[Grading], Pool] = Pool,
    ) -> None:
        super().__init__()
        self.grading = self.enter_context(local_pool_of(settings.grading))
        self.workers = self.enter_context(Workers())
