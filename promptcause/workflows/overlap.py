"""Grading and measuring the problems that are answered while the others wait on the network.

A thread puts some problems through the ordinary stages, which store their results by content. So
those stages find less to do afterwards, and nothing depends on how far the thread got. It does not
parse, since a text's parse can depend on the texts that are parsed with it.
"""

import threading
import time
from collections import deque
from collections.abc import Mapping

import duckdb

from ingest import snapshot
from ingest.experiment.plan import Plan
from ingest.extraction.stage import extract_missing
from ingest.grading.stage import Grader, Standing
from ingest.imports.loading import Imported
from ingest.inputs import Inputs
from ingest.measuring.stage import measure_missing
from ingest.pools import Pools
from ingest.rows import Prompt, Sample
from warehouse.progress import Progress

_SAMPLES_IN_A_SLICE = 2000
# Each slice starts semgrep anew, so the pauses that let one fill grow with the run.
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS, _PAUSE_SHARE = 2.0, 60.0, 0.1
# Requests that need more of a core than this would be slowed by grading beside them.
_MOST_BUSY = 0.25


class Overlap:
    """Use as a context manager around the generation, and `add` each problem once it is asked."""

    def __init__(
        self,
        db: duckdb.DuckDBPyConnection,
        plan: Plan,
        standings: Mapping[str, Standing],
        pools: Pools,
        progress: Progress,
    ) -> None:
        self._db = db.cursor()
        [(self._draft_name,)] = db.sql("select current_database()").fetchall()
        self._plan, self._standings, self._pools, self._progress = plan, standings, pools, progress
        self._waiting: deque[list[Prompt]] = deque()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._started = self._cpu_at_start = self._busy_share = 0.0

    def __enter__(self) -> "Overlap":
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self._ended.set()
        if isinstance(error, KeyboardInterrupt):
            return
        if self._started:
            with self._progress.step("Catching up"):
                self._thread.join()
        self._db.close()

    def add(self, prompts: list[Prompt]) -> None:
        """Call it from the thread that sends the requests, once the replies are committed."""
        self._waiting.append(prompts)
        now, cpu = time.monotonic(), time.thread_time()
        if not self._started:
            self._started, self._cpu_at_start = now, cpu
            self._thread.start()
        else:
            self._busy_share = (cpu - self._cpu_at_start) / (now - self._started)

    def _work(self) -> None:
        try:
            is_behind = False
            while not self._ended.wait(0 if is_behind else self._pause()):
                is_behind = False
                if self._waiting and self._busy_share <= _MOST_BUSY:
                    samples = self._next_slice()
                    is_behind = bool(self._waiting)
                    self._put_through_stages(samples)
        except Exception as error:
            # No request must suffer. If the fault lasts, the ordinary stage will explain it.
            if not self._ended.is_set():
                self._progress.say(f"Grading will wait for the last reply, because: {error}")

    def _pause(self) -> float:
        seconds = _PAUSE_SHARE * (time.monotonic() - self._started)
        return min(max(seconds, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)

    def _next_slice(self) -> list[Sample]:
        samples: list[Sample] = []
        while self._waiting and len(samples) < _SAMPLES_IN_A_SLICE:
            samples += self._plan.samples(self._waiting.popleft())
        return samples

    def _put_through_stages(self, samples: list[Sample]) -> None:
        standings = {key: self._standings[key] for key in {s.prompt.problem_id for s in samples}}
        problems = {key: self._plan.slots[key][0].problem for key in standings}
        db, study, unseen = self._db, self._plan.study, Progress(is_quiet=True)
        inputs, workers = Inputs(study, problems, Imported()), self._pools.workers
        _hide_study_tables(db, self._draft_name)
        snapshot.write_snapshot(db, inputs, standings, [], samples, may_be_ungraded=False)
        extract_missing(db, problems, workers, unseen)
        if not self._ended.is_set():
            Grader(study.settings.grading, problems, self._pools.grading).grade_programs(db, unseen)
        if not self._ended.is_set():
            measure_missing(db, problems, study.settings.metrics, workers, unseen)


def _hide_study_tables(cursor: duckdb.DuckDBPyConnection, draft: str) -> None:
    """For this cursor alone, put empty tables in memory before those that describe the study.

    Every other raw table is the draft's, which therefore never describes half a study.
    """
    cursor.execute("attach if not exists ':memory:' as slice")
    cursor.execute("create schema if not exists slice.raw")
    for table in snapshot.TABLES:
        cursor.execute(f"create or replace table slice.{table} as from {draft}.{table} limit 0")
    cursor.execute(f"set search_path = 'slice.raw,{draft}.raw'")
