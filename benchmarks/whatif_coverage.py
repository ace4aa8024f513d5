"""How often a what-if's intervals and ranges hold the truth.

    python -m benchmarks.whatif_coverage simulated [--world W] [--problems N] [--seeds N]
    python -m benchmarks.whatif_coverage held-out WAREHOUSE

Each ± is one standard error, with whole studies or whole problems as the units.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np

from analysis import marts
from analysis.effects import estimate_effects
from analysis.graph import tables as graph_tables
from analysis.graph.learn import learn_graph
from analysis.graph.prepare import prepare
from analysis.simulation import MODEL, draw_study
from analysis.simulation.sampling import Size
from analysis.simulation.truth import Truth
from analysis.simulation.world import LEVELS, Recipe, draw_world
from analysis.whatif import tables
from analysis.whatif.pasted import predicted_change
from analysis.whatif.predictor import fit_predictors
from analysis.whatif.rewordings import Rewordings
from analysis.whatif.stage import fit_whatif
from analysis.whatif.sums import summed_change
from analysis.within import draw_folds
from benchmarks.calibration import FEATURE_WORLDS, print_summary
from warehouse.feature_sql import computable_features
from warehouse.reading import find_warehouse, read

WORLDS = FEATURE_WORLDS | {
    # Only here do features say all that a wording does, which fixes a pasted prompt's true average.
    "mediated": {"heterogeneity": 0.5, "heavy_tails": True},
    "null": {"strength": 0.0, "heterogeneity": 0.5},
}
_SHIFT = 1.0  # about one standard deviation within a problem
_NEW_PROBLEMS = 5
_FOLDS = 5


def fit(study):
    """Fit as a run does, but for the paths, which take EconML."""
    data, names = prepare(MODEL, study).data, [feature.name for feature in study.features]
    with duckdb.connect() as db:
        db.execute("create schema results")
        graph_tables.write(db, {MODEL: learn_graph(data, "search", 0)})
        structure = tables.read_structure(db, MODEL, names)
    return fit_whatif(MODEL, study, data, structure, estimate_effects(study), [], names, 0)


def answer(fitted, metric, levels, shifts):
    joint = next((each for each in fitted.joints if each.metric == metric.name), None)
    joint = joint if len(levels) > 1 else None
    return summed_change(MODEL, metric, fitted.terms, levels, shifts, joint, {})


def simulated(seeds, n_problems, world_name):
    recipe = Recipe(n_features=10, n_metrics=3, n_parents=3, **WORLDS[world_name])
    for seed in seeds:
        rng = np.random.default_rng(seed)
        world = draw_world(rng, recipe)
        study = draw_study(rng, world, Size(n_problems, missing_share=0.03)).study
        fitted, hits = fit(study), defaultdict(list)
        for kind, levels, shifts, truths in _questions(rng, world, study):
            for metric, truth in zip(study.metrics, truths, strict=True):
                change = answer(fitted, metric, levels, shifts)
                if change.ci_low is not None:
                    is_covered = change.ci_low <= truth <= change.ci_high
                    hits[f"covered, {kind}"].append(is_covered)
                    if len(levels) > 1 and not shifts:
                        hits["combinations found not to add up"].append(bool(change.note))
                    if kind == "one shift" and abs(truth) > 1e-9:
                        hits["covered, one shift that has an effect"].append(is_covered)
        new = draw_study(rng, world, Size(_NEW_PROBLEMS)).study.models[MODEL]
        spans = {span.feature: span for span in fitted.spans}
        slopes = Truth(world).feature_effects if world_name == "mediated" else None
        for _, change, moves, seen in paste(MODEL, study, new, fitted.predictors, spans):
            hits["covered, a pasted prompt's range"].append(in_range(change, seen))
            hits["pasted prompts that get a prediction"].append(change.change is not None)
            if slopes and change.change is not None:
                mean = sum(slopes[name, change.metric.name] * by for name, by in moves.items())
                hits["covered, a pasted prompt's mean"].append(
                    change.ci_low <= mean <= change.ci_high
                )
        yield hits


def _questions(rng, world, study):
    """Yield each question's kind, levels and shifts, and its true change in each metric."""
    truth, metrics = Truth(world), [metric.name for metric in study.metrics]
    pushes, features = truth.shift_effects(_SHIFT), [each.name for each in study.features]

    def of(effects, cause):
        return np.array([effects[cause, metric] for metric in metrics])

    for level in LEVELS:
        yield "one level", [level], {}, of(truth.effects, level.node)
    for feature in features:
        yield "one shift", [], {feature: _SHIFT}, of(pushes, feature)
    original = truth.means(np.zeros(len(LEVELS)), is_combination=False)
    for _ in range(4):
        by_factor = {LEVELS[i].factor: LEVELS[i] for i in rng.permutation(range(1, len(LEVELS)))}
        levels = [LEVELS[0], *list(by_factor.values())[:3]]
        means = truth.means(np.array([each in levels for each in LEVELS], dtype=float), True)
        yield "three intentions against the original", levels, {}, (means - original)[world.metrics]
        if not world.recipe.curved:
            level, (first, second) = levels[1], rng.choice(features, 2, replace=False)
            summed = of(truth.effects, level.node) + of(pushes, first) - of(pushes, second)
            yield "a level and two shifts", [level], {first: _SHIFT, second: -_SHIFT}, summed


def held_out(warehouse):
    """Fit on four fifths of a real study's problems, and paste every prompt of the rest."""
    with read(warehouse) as db:
        study, computable = marts.read_study(db), computable_features(db)
    by_problem = defaultdict(lambda: defaultdict(list))
    for model, rows in study.models.items():
        folds = draw_folds(rows.problems, _FOLDS, np.random.default_rng(1000))
        for fold in range(_FOLDS):
            known = rows.where(folds != fold)
            spans = {s.feature: s for s in Rewordings(known, study.levels).spans(computable, [])}
            predictors = fit_predictors(
                model, replace(study, models={model: known}), list(spans), 0
            )
            new = rows.where(folds == fold)
            for problem, change, _, seen in paste(model, study, new, predictors, spans):
                kind = "predicted" if change.change is not None else "said to be unpredictable"
                for name in ("all", f"all that are {kind}", change.metric.name):
                    by_problem[problem][f"in range, {name}"].append(in_range(change, seen))
    return by_problem.values()


def paste(model, study, rows, predictors, spans):
    """Yield each rewording's problem, prediction, changes in features, and observed change."""
    metrics = {metric.name: metric for metric in study.metrics}
    for predictor in predictors:
        new = Rewordings(rows.comparable(rows.measured(predictor.metric)), study.levels)
        inputs, observed = new.changes(list(spans)), new.changes([predictor.metric])[:, 0]
        for row in np.flatnonzero(new.stretch):
            moves = dict(zip(spans, (inputs[row] * new.stretch[row]).tolist(), strict=True))
            change = predicted_change(model, metrics[predictor.metric], predictor, moves, spans)
            yield new.rows.problems[row], change, moves, observed[row] * new.stretch[row]


def in_range(change, seen):
    return change.range_low - 1e-9 <= seen <= change.range_high + 1e-9


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["simulated", "held-out"])
    parser.add_argument("warehouse", type=Path, nargs="?")
    parser.add_argument("--world", choices=WORLDS, default="linear")
    parser.add_argument("--problems", type=int, default=500)
    parser.add_argument("--seeds", type=int, default=60)
    parser.add_argument("--first-seed", type=int, default=1000)
    arguments = parser.parse_args()
    if arguments.part == "held-out":
        print("held-out problems")
        print_summary(held_out(find_warehouse(arguments.warehouse)))
        return
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    print(f"{arguments.world}, {arguments.problems} problems, seeds {seeds[0]} to {seeds[-1]}")
    print_summary(simulated(seeds, arguments.problems, arguments.world))


if __name__ == "__main__":
    main()
