"""How much of the possible gain the recommendations get, on simulated studies with known truth.

python -m benchmarks.optimiser --seed 1000 > benchmarks/results/optimiser.txt
"""

import argparse
import time

import numpy as np

from analysis.optimise.arms import Comparison, Optimiser
from analysis.optimise.choosing import Chooser
from analysis.optimise.genetic import evolve
from analysis.optimise.space import Space
from analysis.simulation import MODEL, simulate
from analysis.simulation.gains import SOLVED, WORDINGS, draw_gains_study, draw_response
from analysis.study import REPHRASED, Level, Measure, Observations, Study

WORLDS = {
    "additive": {},
    "saturating": {"saturation": 0.5},
    "interacting": {"n_pairs": 3},
}
CURVE = [
    *(("additive", best_gain, False) for best_gain in (0.03, 0.05, 0.1, 0.15)),
    ("additive", 0.15, True),
    *(("saturating", best_gain, False) for best_gain in (0.05, 0.1, 0.15)),
    ("interacting", 0.15, False),
]


def compare(study: Study) -> Comparison:
    held_out = np.unique(study.models[MODEL].problems)[1::2]
    return Optimiser(study, MODEL, held_out).compare(study.metrics[-1], [], {})


def gains(world: str, best_gain: float, through_features: bool, seeds: range) -> str:
    rows = []
    for seed in seeds:
        rng = np.random.default_rng([seed, round(best_gain * 100)])
        response = draw_response(rng, best_gain, **WORLDS[world])
        found = compare(draw_gains_study(rng, response, 500, through_features=through_features))
        best, combined = response.gain(response.best), found.rivals[1]
        truth, interval = response.gain(combined.levels), combined.gain.interval
        rows.append(
            (
                response.gain(found.recommended.levels) / best,
                truth / best,
                found.recommended is found.original,
                interval.low <= truth <= interval.high,
                combined.gain.value - truth,
            )
        )
    (share, chosen, kept, covered, bias), errors = np.mean(rows, 0), np.std(rows, 0, ddof=1)
    return (
        f"{world:12} {'features' if through_features else 'direct':9} {best_gain * 100:4.0f}"
        f" {share:11.1%} ±{errors[0] / len(rows) ** 0.5:5.1%} {chosen:9.1%} {kept:9.0%}"
        f" {covered:8.0%} {bias * 100:+6.2f}"
    )


def nulls(name: str, n_problems: int, seeds: range) -> str:
    found = []
    for seed in seeds:
        rng = np.random.default_rng([seed, n_problems])
        if name == "idle":
            response = draw_response(rng, 0)
            study = draw_gains_study(rng, response, n_problems, through_features=True)
        else:  # Levels help some problems and hurt others, and difficulty confounds every feature.
            world = {"strength": 0, "heterogeneity": 0.3, "base_rates": (0.3,), "n_proxies": 10}
            study = simulate(rng, n_problems=n_problems, **world).study
        found.append(compare(study))
    kept = np.mean([each.recommended is each.original for each in found])
    reported = 100 * np.array([[arm.gain.value for arm in each.rivals] for each in found])
    means, errors = reported.mean(axis=0), reported.std(axis=0, ddof=1) / len(found) ** 0.5
    return (
        f"{name:7} {n_problems} problems, {len(found)} studies: original {kept:.1%}; reported gain "
        f"single {means[0]:+.2f} ±{errors[0]:.2f}, combined {means[1]:+.2f} ±{errors[1]:.2f} points"
    )


def matches_enumeration(world: str, seeds: range) -> str:
    matches = 0
    for seed in seeds:
        rng = np.random.default_rng(seed)
        response = draw_response(rng, 0.15, **WORLDS[world])
        chooser = Chooser(draw_gains_study(rng, response, 100, through_features=True), MODEL)
        space, fitness = chooser.space, chooser.surrogate(SOLVED).gains
        every = [
            [e.factor == REPHRASED or wording.get(e.factor) == e.name for e in space.levels]
            for wording in WORDINGS
        ]
        found = fitness(evolve(space, fitness, rng)[None])[0]
        matches += found >= fitness(np.array(every)).max() - 1e-12
    return f"{world}: the search matches enumeration in {matches} of {len(seeds)}"


def forty_intentions(seed: int) -> str:
    rng, (problems, place) = np.random.default_rng(seed), np.divmod(np.arange(6000), 12)
    bits = np.column_stack([place > 0, (rng.random((6000, 40)) < 0.5) & (place > 1)[:, None]])
    names = [REPHRASED, *(f"intention_{i}" for i in range(40))]
    weights = rng.normal(size=41)
    rows = Observations(
        problems,
        problems,
        place > 1,
        {name: np.where(bits[:, i], "yes", "none").astype(object) for i, name in enumerate(names)},
        {"score": bits @ weights + rng.normal(size=6000)},
    )
    levels = [Level(name, "yes", "none", True) for name in names]
    started = time.process_time()
    found = compare(Study(levels, [], [Measure("score", "score", "higher")], {MODEL: rows}))
    whole = time.process_time() - started
    best = evolve(Space(levels), lambda strings: strings @ weights, rng)
    search = time.process_time() - started - whole
    helpful = {name for name, weight in zip(names[1:], weights[1:], strict=True) if weight > 0}
    return (
        f"40 intentions: {whole:.2f} CPU seconds in all, with "
        f"{len(helpful ^ found.recommended.levels.keys())} levels unlike the truth's; the search "
        f"alone takes {search:.2f} and finds the optimum: {all(best[1:] == (weights[1:] > 0))}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--studies", type=int, default=100)
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.studies)

    print(f"500 problems of 12 prompts and 3 samples; seeds from {seeds.start}")
    print(f"{len(seeds)} studies a row; best gain and bias in points")
    print("world        acting by best recommended         combined  original  covered   bias")
    for world, best_gain, through_features in CURVE:
        print(gains(world, best_gain, through_features, seeds), flush=True)
    many = range(seeds.start, seeds.start + 2 * len(seeds))
    for name, n_problems in (("idle", 500), ("uneven", 80)):
        print(nulls(name, n_problems, many), flush=True)
    print(matches_enumeration("interacting", seeds), flush=True)
    print(forty_intentions(seeds.start))


if __name__ == "__main__":
    main()
