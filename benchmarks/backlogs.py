"""The writer's own share of extraction, grading, measuring and parsing, as a study grows.

    python -m benchmarks.backlogs WAREHOUSE [--copies 1 10]

A finished study's prompts and replies are copied, each copy with texts of its own. The pools are
stand-ins that answer at once, so all that is timed is finding, cutting and storing the work. A
reply stands for its own program, which makes the programs more and longer than real ones.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import Future
from pathlib import Path

from ingest.extraction.stage import extract_missing
from ingest.grading.pool import Pool
from ingest.grading.stage import Grader
from ingest.grading.verdicts import Verdict
from ingest.measuring.stage import measure_missing
from ingest.parsing.stage import parse_missing
from ingest.problems.problem import CallTest, Problem
from ingest.study.settings import Grading, Metrics
from ingest.workers.pool import Workers
from warehouse.draft import WorkingCopy
from warehouse.progress import Progress
from warehouse.schema import literal
from warehouse.tables import insert

COPY = """
    insert into raw.problems by name
    select * exclude (n) replace (
        problem_id || '/' || n as problem_id, 'no_reference' as status,
        md5(similarity_context || n) as similarity_context)
    from source.raw.problems, range({copies}) as copies(n);
    insert into raw.prompts by name
    select * exclude (n) replace (
        problem_id || '/' || n as problem_id, prompt_id || n as prompt_id, prompt || n as prompt,
        parse_id || n as parse_id, original_parse_id || n as original_parse_id)
    from source.raw.prompts, range({copies}) as copies(n);
    insert into raw.samples by name
    select * exclude (n) replace (
        program_id || n as program_id, prompt_id || n as prompt_id,
        response || '# ' || n as response, md5(extraction_id || n)[:24] as extraction_id)
    from source.raw.samples, range({copies}) as copies(n) order by n, samples.rowid;
"""
STORED = ("extractions", "gradings", "syntax_checks", "scans", "similarities", "parses")


class InstantWorkers(Workers):
    def __init__(self, parse):
        super().__init__()
        scores = dict.fromkeys(("gold_sim_cb", "gold_sim_b", "mut_sim_cb", "mut_sim_b"), 0.5)
        self.answers = {
            "extract_each": lambda reply: reply[0],
            "check_syntax": lambda _: {"n_errors": 0},
            "check_style": lambda _: {"n_changes": 1},
            "check_security": lambda _: {"findings": []},
            "compare": lambda g: {"scores": [{"code_id": k, **scores} for k in dict(g.programs)]},
            "parse_each": lambda texts: [parse] * len(texts),
        }

    def submit(self, task):
        answer = self.answers[getattr(task.job, "func", task.job).__name__]
        future = Future()
        future.set_result(list(map(answer, task.inputs)))
        return future


class InstantPool(Pool):
    def grade(self, tasks):
        return ((task, [Verdict("pass")] * len(task.problem.tests)) for task in tasks)


def problems_in(db):
    ids = [key for (key,) in db.sql("select problem_id from raw.problems").fetchall()]
    return {key: Problem(key, "", tests=(CallTest([key], 0),) * 8) for key in ids}


def build(source, folder, copies):
    db = (copy := WorkingCopy(folder, folder)).db
    db.execute(f"attach {literal(source)} as source (read_only)")
    db.execute(COPY.format(copies=copies))
    db.execute("create table contexts (problem_id varchar, context varchar)")
    standings = Grader(Grading(), problems_in(db), InstantPool(Grading())).standings(db)
    rows = [{"problem_id": key, "context": s.grading_context} for key, s in standings.items()]
    insert(db, "contexts", rows)
    db.execute(
        """
        update raw.problems set grading_context = context
        from contexts where contexts.problem_id = problems.problem_id;
        create table typical as select * exclude (parse_id) from source.raw.parses
        where len(tokens) >= (select avg(len(tokens)) from source.raw.parses)
        order by len(tokens) limit 1
        """
    )
    copy.close()


def time_stages(folder):
    db, quiet = WorkingCopy(folder, folder).db, Progress()
    problems = problems_in(db)
    workers = InstantWorkers(*db.table("typical").to_arrow_table().to_pylist())
    grader = Grader(Grading(), problems, InstantPool(Grading()))
    for name, stage in {
        "extraction": lambda: extract_missing(db, problems, workers, quiet),
        "grading": lambda: grader.grade_programs(db, quiet),
        "measuring": lambda: measure_missing(db, problems, Metrics(), workers, quiet),
        "parsing": lambda: parse_missing(db, workers, quiet),
    }.items():
        started = time.process_time()
        stage()
        seconds = time.process_time() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(f"  {name:<11}{seconds:6.1f} CPU seconds, peak so far {peak:5.0f} MB", flush=True)
    print("  " + ", ".join(f"{len(db.table(f'raw.{name}')):,} {name}" for name in STORED))


def in_a_fresh_process(function, *arguments):
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    options = parser.parse_args()
    for copies in options.copies:
        print(f"Copies: {copies}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            in_a_fresh_process(build, options.warehouse, Path(scratch), copies)
            in_a_fresh_process(time_stages, Path(scratch))
