"""Problems read from files and graded as a run does it, references first."""

import duckdb

from ingest.extraction.answer import extract_code
from ingest.grading.pool import Task
from ingest.grading.stage import Grader
from ingest.grading.verdicts import TimeLimits
from ingest.problems.loading import load_problems
from ingest.study.settings import ProblemSource
from warehouse.progress import Progress
from warehouse.schema import migrate


def load(source, **more):
    return load_problems(ProblemSource(source=source, **more), 0).chosen


class Bench:
    def __init__(self, pool, settings, folder):
        self.pool, self.settings, self.folder = pool, settings, folder
        self.db = duckdb.connect()
        migrate(self.db)

    def standings(self, source, **more):
        grader = Grader(self.settings, load(source, **more), self.pool)
        grader.grade_references(self.db, Progress(self.folder / "status.json"))
        return grader.standings(self.db)

    def verdicts(self, standing, reply, seconds=3.0):
        problem = standing.problem
        task = Task(problem, extract_code(reply, problem), TimeLimits.of(seconds, standing.seconds))
        ((_, found),) = self.pool.grade([task])
        return found

    def outcomes(self, standing, reply, seconds=3.0):
        return [verdict.outcome for verdict in self.verdicts(standing, reply, seconds)]
