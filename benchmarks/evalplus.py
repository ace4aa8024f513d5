"""Grading on HumanEval+: agreement with TaskEval's published verdicts, and speed beside EvalPlus.

    python -m venv evalplus-env && evalplus-env/bin/pip install evalplus==0.3.1
    python -m benchmarks.evalplus HumanEvalPlus.jsonl.gz taskeval.parquet \\
        [--programs N] [--seed S] [--evalplus evalplus-env/bin/python] [--keep FOLDER]

Both get the same extracted programs, each distinct one once, and run every test (EvalPlus's
`--test-details`). Both first get the references' results, which they store, and that is timed
apart. `--keep` holds those results for the next run, and the verdicts of each program.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import duckdb

from benchmarks.stopwatch import timed
from ingest.extraction.answer import extract_code
from ingest.grading.pool import Pool, Task
from ingest.grading.stage import Grader
from ingest.grading.verdicts import TimeLimits
from ingest.problems.loading import load_problems
from ingest.study.settings import Grading, ProblemSource
from warehouse.cores import usable_cores
from warehouse.progress import Progress
from warehouse.schema import migrate

# What `evalplus.evaluate` does for each sample. It cannot be called, since it wants every problem.
RUN_EVALPLUS = """
import json, sys
from concurrent.futures import ProcessPoolExecutor
from evalplus.data import get_human_eval_plus, get_human_eval_plus_hash
from evalplus.evaluate import check_correctness, get_groundtruth

problems = get_human_eval_plus()
expected = get_groundtruth(problems, get_human_eval_plus_hash(), [])
with ProcessPoolExecutor(int(sys.argv[1])) as pool:
    futures = [
        pool.submit(check_correctness, "humaneval", 0, problems[key], code, expected[key])
        for key, code in json.load(sys.stdin)
    ]
    results = [future.result() for future in futures]
print(json.dumps([[each["base"][0], each["plus"][0]] for each in results]))
"""


def announced(title, function, *arguments):
    result, times = timed(function, *arguments)
    print(f"{title}: {times.seconds:.1f} s, {times.cpu_seconds:.1f} s of CPU", flush=True)
    return result, times


def sample_rows(parquet, count, seed):
    """A smaller sample is the start of a larger one."""
    query = "select problem_id, response, published_pass from read_parquet(?) order by all"
    rows = duckdb.execute(query, [str(parquet)]).fetchall()
    random.Random(seed).shuffle(rows)
    return rows[:count]


def grade_here(source, folder, programs):
    settings = Grading()
    problems = load_problems(ProblemSource(source=source), 0).chosen
    with Pool(settings) as pool, duckdb.connect(folder / "references.duckdb") as db:
        migrate(db)
        grader = Grader(settings, problems, pool)
        grader.grade_references(db, Progress(folder / "status.json"))
        standings = grader.standings(db)
        assert all(each.status == "ok" for each in standings.values())
        tasks = (
            Task(standings[key].problem, code, TimeLimits.of(3.0, standings[key].seconds))
            for key, code in programs
        )
        return {(t.problem.problem_id, t.code): summary(found) for t, found in pool.grade(tasks)}


def summary(verdicts):
    failures = [[n, v.outcome, v.detail] for n, v in enumerate(verdicts) if v.outcome != "pass"]
    counts = Counter(verdict.outcome for verdict in verdicts)
    seconds = sum(verdict.seconds for verdict in verdicts)
    return {"passed": not failures, "counts": counts, "first": failures[:3], "seconds": seconds}


def grade_there(python, source, folder, programs):
    environment = {"HUMANEVAL_OVERRIDE_PATH": str(source), "XDG_CACHE_HOME": str(folder)}
    output = subprocess.run(
        [python, "-P", "-c", RUN_EVALPLUS, str(usable_cores())],
        input=json.dumps(programs),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        env={**os.environ, **environment, "OMP_NUM_THREADS": "1"},
    ).stdout
    return json.loads(output.splitlines()[-1])


def compare(title, pairs):
    counts = Counter(pairs)
    print(
        f"Agreement with {title}: {(counts[True, True] + counts[False, False]) / len(pairs):.2%} "
        f"of {len(pairs)}; {counts[True, False]} pass only here, {counts[False, True]} only there"
    )


def run(arguments, folder):
    source = arguments.problems
    problems = load_problems(ProblemSource(source=source), 0).chosen
    rows = sample_rows(arguments.taskeval, arguments.programs, arguments.seed)
    keys = [(key, extract_code(response, problems[key])) for key, response, _ in rows]
    programs = sorted(set(keys), key=str)
    print(f"{len(rows)} programs, {len(programs)} distinct, seed {arguments.seed}")

    announced("promptcause, references", grade_here, source, folder, [])
    here, ours = announced("promptcause", grade_here, source, folder, programs)
    records = [
        {"problem_id": key[0], "code": key[1], "response": row[1], "published": bool(row[2])}
        | here[key]
        for key, row in zip(keys, rows, strict=True)
    ]
    compare("published_pass", [(each["passed"], each["published"]) for each in records])

    if arguments.evalplus:
        whole = [(key, f"{problems[key].preamble}\n{code or ''}") for key, code in programs]
        grade = partial(grade_there, arguments.evalplus, source, folder)
        announced("EvalPlus, references", grade, [])
        found, theirs = announced("EvalPlus", grade, whole)
        there = dict(zip(programs, found, strict=True))
        compare("EvalPlus", [(here[key]["passed"], there[key] == ["pass"] * 2) for key in programs])
        wall, cpu = (a / b for a, b in zip(theirs, ours, strict=True))
        print(f"EvalPlus takes {wall:.1f} times as long, and {cpu:.1f} times the CPU")
        records = [each | {"evalplus": there[key]} for each, key in zip(records, keys, strict=True)]
    (folder / f"verdicts-{len(rows)}.json").write_text(json.dumps(records))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("taskeval", type=Path)
    parser.add_argument("--programs", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--evalplus", help="the interpreter of an environment that has it")
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        run(arguments, folder)


if __name__ == "__main__":
    main()
