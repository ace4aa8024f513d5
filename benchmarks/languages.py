"""Grade HumanEval-X's references, and a wrong program for each problem.

    python -m benchmarks.languages humaneval_js.jsonl.gz humaneval_cpp.jsonl.gz

The wrong program is the function with nothing in it but the return of an empty value.
"""

import resource
import sys
from collections import Counter
from pathlib import Path

from ingest.grading.pool import Pool, Task
from ingest.grading.verdicts import TimeLimits
from ingest.problems.loading import load_problems
from ingest.problems.problem import Problem
from ingest.study.settings import Grading, ProblemSource


def report(title: str, programs: list[tuple[Problem, str]]) -> None:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with Pool(Grading()) as pool:
        graded = list(pool.grade(Task(*each, TimeLimits.of(3, 0)) for each in programs))
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    solved = {
        task.problem.problem_id
        for task, verdicts in graded
        if all(verdict.outcome == "pass" for verdict in verdicts)
    }
    outcomes = Counter(verdict.outcome for _, verdicts in graded for verdict in verdicts)
    print(f"{title}: {len(solved)} of {len(graded)} pass; tests {dict(sorted(outcomes.items()))}")
    print(f"  {seconds / len(graded):.2f} s of CPU a program")
    for task, verdicts in sorted(graded, key=lambda each: each[0].problem.problem_id):
        failures = [verdict for verdict in verdicts if verdict.outcome != "pass"]
        if bool(failures) == (title == "references"):
            detail = (
                " ".join(failures[0].detail.split("Require stack")[0].split())
                if failures
                else "passes"
            )
            print(f"  {task.problem.problem_id}, {len(failures)} of {len(verdicts)}: {detail}")


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        problems = load_problems(ProblemSource(source=path), seed=0).chosen.values()
        print(path.name)
        report("references", [(each, each.references[0]) for each in problems])
        report("wrong programs", [(each, each.stub + "return {};\n}") for each in problems])
