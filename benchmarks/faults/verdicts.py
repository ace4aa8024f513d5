"""The same programs with one worker, and with eight on a crowded core."""

import json
import random
from collections import Counter
from dataclasses import replace

from benchmarks.grading import sample_programs
from ingest.grading.pool import Pool, Task
from ingest.grading.verdicts import TimeLimits
from ingest.problems import apps
from ingest.study.settings import Grading
from tests.support.grading import load
from tests.support.load import crowded_core
from tests.support.studies import ROOT, SHARED

LIMIT_SECONDS = 1.0
_WORK = "import time as _t\n_end = _t.process_time() + {}\nwhile _t.process_time() < _end: pass\n"
_DELAYS = {
    "slow": _WORK.format(0.4),
    "sleeping": "import time as _t\n_t.sleep(0.4)\n",
    "sleeping too long": "import time as _t\n_t.sleep(2.5)\n",
    "endless": "while True: pass\n",
}
# After a timeout the limit follows the reference's time, which load must not stretch.
_HANGS_FIRST = "import os\nwhile os.pread(0, 999, 0) == {!r}: pass\n"


def compare(record, seed):
    programs = list(_programs(seed))
    alone = _grade(programs, 1)
    with crowded_core(n_spinners=1):
        crowded = _grade(programs, 8)
    outcomes = Counter(outcome for found in alone for outcome in found)
    differing = [
        f"verdicts differ: {kind}, {problem.problem_id}: {one} and {other}"
        for (kind, problem, _), one, other in zip(programs, alone, crowded, strict=True)
        if one != other
    ]
    record.failures += differing
    record.lines += [
        f"Programs: {_listed(Counter(kind for kind, *_ in programs))}.",
        f"Tests, at a limit of {LIMIT_SECONDS:g} s: {_listed(outcomes)}.",
        f"{len(differing)} of {len(programs)} programs get another verdict on any test with eight "
        "workers and a busy process on one core than with one worker.",
    ]


def _programs(seed):
    lines = (ROOT / "tests/cases/verdicts.jsonl").read_text().splitlines()
    cases = [(apps.read(c["id"], c["problem"]), c["code"]) for c in map(json.loads, lines)]
    yield from (("verdict cases", *case) for case in cases)
    for problem, code in cases[:4]:
        hangs = _HANGS_FIRST.format(problem.tests[0].stdin)
        yield "slow after a timeout", problem, hangs + _WORK.format(0.4) + code
    if not SHARED.exists():
        return
    problems = load(SHARED / "data/problems/humaneval")
    replies = sample_programs(problems, SHARED / "data/studies/taskeval.parquet", 200, seed)
    contests = load(SHARED / "data/problems/apps-rows/mini_val").values()
    solutions = [(replace(p, tests=p.tests[:3]), p.references[-1]) for p in contests]
    for kind, real in (
        ("TaskEval", [(problems[key], code) for key, code in replies]),
        ("APPS", random.Random(seed).sample(solutions, 100)),
    ):
        yield from ((kind, *each) for each in real)
        for number, (delay, start) in enumerate(2 * list(_DELAYS.items())):
            problem, code = real[number]
            yield f"made {delay}", replace(problem, tests=problem.tests[:2]), start + code


def _grade(programs, n_workers):
    """As in a run, the references go first, and their times set the limits."""
    with Pool(Grading(timeout=LIMIT_SECONDS), n_workers) as pool:
        problems = {id(problem): problem for _, problem, _ in programs}.values()
        first = TimeLimits.of(LIMIT_SECONDS, 0)
        limits = {
            id(task.problem): TimeLimits.of(LIMIT_SECONDS, max(v.seconds for v in verdicts))
            for task, verdicts in pool.grade(Task(p, p.references[0], first) for p in problems)
        }
        graded = pool.grade(Task(p, code, limits[id(p)]) for _, p, code in programs)
        found = {(id(t.problem), t.code): [v.outcome for v in vs] for t, vs in graded}
    return [found[id(problem), code] for _, problem, code in programs]


def _listed(counts):
    return ", ".join(f"{count} {name}" for name, count in counts.items())
