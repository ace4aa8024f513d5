"""How often `check` gives each verdict, on simulated comparisons of two templates.

python -m benchmarks.gate [--studies N] [--seed N]
"""

import argparse
from collections import Counter
from dataclasses import replace

import duckdb
import numpy as np
import pyarrow

from analysis import results
from analysis.effects import effects_on
from analysis.gate import judge
from analysis.study import Level, Measure, Observations
from promptcause.workflows.check import read_evidence

SOLVED = Measure("solved", "solved", "higher", is_share=True)
NEW = Level("template", "new", "old", randomised=True, is_template=True)
MARGIN = 0.05
_SAMPLES = 3
_RESHUFFLED = 0.03  # of a steady model's problems, which the new template solves or not afresh


def sampled(rng, n_problems, loss):
    """Each problem has its own chance, and the new template spoils some problems altogether."""
    old = rng.beta(0.5, 0.5, n_problems)
    new = old * (rng.random(n_problems) >= 2 * loss)
    return rng.binomial(_SAMPLES, np.column_stack([old, new])) / _SAMPLES


def steady(rng, n_problems, loss):
    """As at temperature 0, where few problems differ between the templates at all."""
    old, fresh = rng.random((2, n_problems)) < 0.5
    new = np.where(rng.random(n_problems) < _RESHUFFLED, fresh, old)
    return np.column_stack([old, new & (rng.random(n_problems) >= 2 * loss)]).astype(float)


def gather(rng, draw, n_studies, n_problems, loss):
    """Return the evidence of many studies, each of which poses as a model of one warehouse."""
    problems = np.repeat(np.arange(n_problems), 2)
    levels = np.array(["old", "new"] * n_problems, dtype=object)
    rows = Observations(problems, problems, problems < 0, {"template": levels}, {})
    scores = [draw(rng, n_problems, loss).ravel() for _ in range(n_studies)]
    measures = [replace(SOLVED, name=str(i)) for i in range(n_studies)]
    rows = replace(rows, values={str(i): each for i, each in enumerate(scores)})
    effects = effects_on(measures, "", rows, [NEW])
    observations = {
        "model": np.repeat([each.name for each in measures], len(rows)),
        "prompt_id": np.tile(np.arange(len(rows)), n_studies),
        "problem_id": np.tile(problems, n_studies),
        "template": np.tile(levels, n_studies),
        "solved": np.concatenate(scores),
    }
    with duckdb.connect() as db:
        db.execute("create schema marts; create schema results")
        db.from_arrow(pyarrow.table(observations)).create("marts.observations")
        db.execute("""
            create table marts.programs as select model, prompt_id, rowid as program_id,
                null::varchar as ungraded_reason from marts.observations;
            create table marts.program_metrics (program_id bigint);
            create table marts.missing_prompts (reason varchar, template varchar)
        """)
        results.write_effects(db, (replace(e, model=e.metric.name, metric=SOLVED) for e in effects))
        return read_evidence(db, SOLVED, NEW)


def shares(evidence):
    counts = Counter(judge(each, SOLVED, MARGIN).verdict for each in evidence)
    words = ("better", "no worse", "inconclusive", "worse")
    return {word: counts[word] / len(evidence) for word in words}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1000)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    print(f"margin {MARGIN}, {arguments.studies} studies a line, seed {arguments.seed}")

    def report(draw, n_problems, loss):
        evidence = gather(rng, draw, arguments.studies, n_problems, loss)
        found = ", ".join(f"{word} {share:.1%}" for word, share in shares(evidence).items())
        print(f"  {draw.__name__}, {n_problems} problems, true loss {loss:g}: {found}")

    for draw in (sampled, steady):
        for n_problems in (90, 300):
            for loss in (0.0, MARGIN, 3 * MARGIN):
                report(draw, n_problems, loss)


if __name__ == "__main__":
    main()
