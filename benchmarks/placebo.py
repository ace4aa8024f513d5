"""How often a factor with no effect gives a finding on real data.

    python -m benchmarks.placebo TASKEVAL_PARQUET [--seeds N] [--first-seed S]

TaskEval has six wordings of each problem at each of three levels of detail. Their labels are
shuffled within problem and level, in the same way for the four models.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np

from analysis.effects import estimate_effects
from analysis.study import Level, Measure, Observations, Study
from benchmarks.calibration import print_summary

METRIC = Measure("published_pass", "published_pass", "higher", is_share=True)
WORDINGS = [Level("wording", str(number), "0", False) for number in range(1, 6)]
DETAILS = [Level("detail", name, "level1", False) for name in ("level2", "level3")]


def read_models(parquet):
    query = """
        select model, dense_rank() over (order by problem_id) as problem, detail, wording,
            avg(published_pass::double) as passed
        from read_parquet(?) where detail != 'original'
        group by model, problem_id, detail, wording order by all"""
    frame = duckdb.execute(query, [str(parquet)]).df()
    return {
        model: Observations(
            rows.problem.to_numpy(),
            rows.problem.to_numpy(),
            np.zeros(len(rows), dtype=bool),
            {name: rows[name].astype(str).to_numpy(object) for name in ("detail", "wording")},
            {METRIC.name: rows.passed.to_numpy()},
        )
        for model, rows in frame.groupby("model")
    }


def placebos(parquet, seeds):
    models = read_models(parquet)
    wordings = next(iter(models.values())).factors["wording"].reshape(-1, len(WORDINGS) + 1)
    for seed in seeds:
        shuffled = {"wording": np.random.default_rng(seed).permuted(wordings, axis=1).ravel()}
        rows = {
            name: replace(each, factors=each.factors | shuffled) for name, each in models.items()
        }
        alone, beside = (
            [e.level for e in estimate_effects(Study(levels, [], [METRIC], rows)) if e.is_finding]
            for levels in (WORDINGS, WORDINGS + DETAILS)
        )
        yield {
            "shuffles with a finding": [bool(alone)],
            "beside detail, shuffles with a false finding": [bool({*beside} & {*WORDINGS})],
            "beside detail, findings that are false": [level in WORDINGS for level in beside],
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parquet", type=Path)
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=1000)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    print(f"placebo, seeds {seeds[0]} to {seeds[-1]}")
    print_summary(placebos(arguments.parquet, seeds))


if __name__ == "__main__":
    main()
