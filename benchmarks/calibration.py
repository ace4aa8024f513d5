"""How often intervals cover the truth and null studies report a finding, on simulated studies.

    python -m benchmarks.calibration intentions|null|features --problems N [--seeds N] [--world W]

Each ± is one standard error of the simulation, with whole studies as the units.
"""

import argparse
from collections import defaultdict

import numpy as np

from analysis.differences import compare_models
from analysis.effects import estimate_effects, is_discovery
from analysis.feature_effects import estimate_feature_effects
from analysis.graph.learn import learn_graph
from analysis.graph.prepare import prepare
from analysis.mediation import explain_findings
from analysis.simulation import MODEL, draw_study, simulate
from analysis.simulation.sampling import Size
from analysis.simulation.truth import Truth
from analysis.simulation.world import Recipe, draw_world

ROUGH = {"heterogeneity": 0.5, "heavy_tails": True, "direct_share": 0.3, "combination_shift": 0.5}
FEATURE_WORLDS = {
    "linear": ROUGH,
    "weak": ROUGH | {"strength": 0.4},
    "curved": ROUGH | {"curved": True, "interaction": 0.5, "saturation": 0.1},
}
_STUDIES_PER_WORLD = 50  # since finding a curved world's truth takes longer than a study does


def covers(interval, truth):
    return interval.low <= truth <= interval.high


def intentions(seeds, n_problems):
    """Yield per study whether each level's interval holds the truth, by the kind of metric."""
    recipe = Recipe(
        **FEATURE_WORLDS["curved"]
        | {"n_features": 4, "n_metrics": 5, "base_rates": (0.5, 0.1, 0.02)}
    )
    kinds = {"metric_2": "yes/no at 50%", "metric_3": "yes/no at 10%", "metric_4": "yes/no at 2%"}
    for count, seed in enumerate(seeds):
        rng = np.random.default_rng(seed)
        if count % _STUDIES_PER_WORLD == 0:
            world = draw_world(rng, recipe)
            truth = Truth(world).effects
        hits = defaultdict(list)
        for e in estimate_effects(
            draw_study(rng, world, Size(n_problems, missing_share=0.03)).study
        ):
            if e.interval:
                kind = kinds.get(e.metric.name, "continuous")
                hits[f"covered, {kind}"].append(
                    covers(e.interval, truth[e.level.node, e.metric.name])
                )
        yield hits


def null(seeds, n_problems):
    """Yield whether a four-model study in which nothing has an effect reports one."""
    recipe = Recipe(n_features=2, n_metrics=6, strength=0.0, base_rates=(0.5, 0.2, 0.04))
    world = draw_world(np.random.default_rng(seeds[0]), recipe)
    size = Size(n_problems, n_models=4, missing_share=0.03)
    for seed in seeds:
        study = draw_study(np.random.default_rng(seed), world, size).study
        effects = estimate_effects(study)
        gaps = compare_models(study, effects)
        yield {
            "studies with a finding": [any(effect.is_finding for effect in effects)],
            "studies where two models differ": [any(is_discovery(gap.q_value) for gap in gaps)],
        }


def features(seeds, n_problems, world="linear"):
    """Yield how the slopes and mediators that the whole analysis would show compare with truth."""
    size = {"n_features": 10, "n_metrics": 3, "n_parents": 3, "n_proxies": 10}
    for seed in seeds:
        rng = np.random.default_rng(seed)
        simulation = simulate(
            rng, n_problems=n_problems, missing_share=0.03, **size, **FEATURE_WORLDS[world]
        )
        study, truth = simulation.study, simulation.truth
        data, effects = prepare(MODEL, study).data, estimate_effects(study)
        edges = [(e.source.name, e.target.name) for e in learn_graph(data, "search", 0).edges]
        slopes = list(estimate_feature_effects(MODEL, study, data, edges, effects, 0))

        hits = defaultdict(list)
        for slope in slopes:
            true = truth.feature_effects.get((slope.feature.name, slope.metric.name), 0.0)
            hits["covered, features" if slope.is_in_graph else "covered, leads"].append(
                covers(slope.estimate.interval(), true)
            )
        for (level, metric), found in explain_findings(MODEL, study, effects, slopes).items():
            routes = {
                feature: truth.effects[level.node, feature] * slope
                for (feature, outcome), slope in truth.feature_effects.items()
                if outcome == metric.name
            }
            named = [mediator.feature.name for mediator in found.mediators]
            hits["covered, mediators"] += [
                covers(mediator.effect.interval(), routes[mediator.feature.name])
                for mediator in found.mediators
                if abs(routes.get(mediator.feature.name, 0.0)) > 1e-9
            ]
            rest = truth.effects[level.node, metric.name] - sum(routes.get(n, 0.0) for n in named)
            hits["covered, unexplained part"].append(covers(found.unexplained.interval(), rest))
            strongest = max(routes, key=lambda feature: abs(routes[feature]))
            if abs(routes[strongest]) > 1e-9:
                hits["strongest mediator is first"].append(strongest in named[:1])
                hits["strongest mediator is in the top two"].append(strongest in named[:2])
        yield hits


def summarise(studies):
    """Return each measure's share of hits, its standard error, and the number of cases."""
    counts = defaultdict(list)
    for hits in studies:
        for name, outcomes in hits.items():
            counts[name].append((sum(outcomes), len(outcomes)))
    summary = {}
    for name, pairs in sorted(counts.items()):
        hits, cases = np.array(pairs).T
        share = hits.sum() / cases.sum()
        summary[name] = share, np.linalg.norm(hits - share * cases) / cases.sum(), cases.sum()
    return summary


def print_summary(studies):
    for name, (share, error, cases) in summarise(studies).items():
        print(f"  {name}: {share:.1%} ± {error:.1%} of {cases:,}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["intentions", "null", "features"])
    parser.add_argument("--problems", type=int, required=True)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--world", choices=FEATURE_WORLDS, default="linear", help="for features")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    if arguments.part == "features":
        title = f"features ({arguments.world})"
        studies = features(seeds, arguments.problems, arguments.world)
    else:
        title = arguments.part
        studies = {"intentions": intentions, "null": null}[title](seeds, arguments.problems)
    print(f"{title}, {arguments.problems} problems, seeds {seeds[0]} to {seeds[-1]}")
    print_summary(studies)


if __name__ == "__main__":
    main()
