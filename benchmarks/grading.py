"""Grading speed beside OpenAI's human-eval, on the same TaskEval programs and the same cores.

    python -m benchmarks.grading PROBLEMS TASKEVAL_PARQUET [--programs N] [--seed S]

Both get the same extracted code, a 3 s limit, and include their start-up. human-eval gets its
default of four workers or one for each core, whichever a short trial finds faster.
"""

import argparse
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
from human_eval.execution import check_correctness

from benchmarks.stopwatch import timed
from ingest.extraction.answer import extract_code
from ingest.grading.pool import Pool, Task
from ingest.grading.verdicts import TimeLimits
from ingest.problems.loading import load_problems
from ingest.problems.records import read_records
from ingest.study.settings import Grading, ProblemSource
from warehouse.cores import usable_cores

LIMIT_SECONDS = 3.0


def sample_programs(problems, parquet, count, seed):
    query = "select distinct problem_id, response from read_parquet(?) order by all"
    rows = duckdb.execute(query, [str(parquet)]).fetchall()
    random.Random(seed).shuffle(rows)
    programs = {}
    for problem_id, response in rows:
        if len(programs) < count and (code := extract_code(response, problems[problem_id])):
            programs[problem_id, code] = None
    return list(programs)


def grade_here(problems, programs):
    """Return each program's outcomes. Timing the references is part of the work."""
    with Pool(Grading(timeout=LIMIT_SECONDS)) as pool:
        needed = {problem_id: problems[problem_id] for problem_id, _ in programs}.values()
        full = TimeLimits.of(LIMIT_SECONDS, None)
        limits = {
            task.problem.problem_id: TimeLimits.of(LIMIT_SECONDS, max(v.seconds for v in verdicts))
            for task, verdicts in pool.grade(Task(p, p.references[0], full) for p in needed)
        }
        graded = pool.grade(Task(problems[key], code, limits[key]) for key, code in programs)
        return {(t.problem.problem_id, t.code): {v.outcome for v in vs} for t, vs in graded}


def grade_there(records, programs, workers):
    def check(program):
        problem_id, code = program
        return check_correctness(records[problem_id], "\n" + code, LIMIT_SECONDS)["passed"]

    with ThreadPoolExecutor(workers) as threads:
        return dict(zip(programs, threads.map(check, programs), strict=True))


def report(title, count, our_seconds, their_seconds):
    print(
        f"{title}: {count} programs, promptcause {count / our_seconds:.0f}/s, "
        f"human-eval {count / their_seconds:.0f}/s, ratio {their_seconds / our_seconds:.1f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("taskeval", type=Path)
    parser.add_argument("--programs", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    problems = load_problems(ProblemSource(source=arguments.problems), 0).chosen
    records = {record["task_id"]: record for _, record in read_records(arguments.problems)}
    programs = sample_programs(problems, arguments.taskeval, arguments.programs, arguments.seed)
    outcomes, ours_on_all = timed(grade_here, problems, programs)
    ending = [program for program in programs if "timeout" not in outcomes[program]]
    endless = [program for program in programs if "timeout" in outcomes[program]]
    _, ours_on_ending = timed(grade_here, problems, ending)
    workers = min(
        {4, usable_cores()}, key=lambda n: timed(grade_there, records, ending[:200], n)[1].seconds
    )
    passed, theirs_on_ending = timed(grade_there, records, ending, workers)
    _, theirs_on_endless = timed(grade_there, records, endless, max(4, workers))

    report("Ending by themselves", len(ending), ours_on_ending.seconds, theirs_on_ending.seconds)
    theirs_on_all = theirs_on_ending.seconds + theirs_on_endless.seconds
    report("Endless ones included", len(programs), ours_on_all.seconds, theirs_on_all)
    differing = Counter(
        (key, "passes here" if not there else "passes there")
        for (key, code), there in passed.items()
        if there != (outcomes[key, code] == {"pass"})
    )
    print(f"Verdicts differ on {differing.total()}: {dict(differing)}")


if __name__ == "__main__":
    main()
