"""Directed-edge F1 and time of each way to learn a graph, on simulated studies of the paper's size.

    python -m benchmarks.graph_recovery SCENARIO METHOD... [--seeds N] [--first-seed S]

Time is CPU time, and the first seed's includes importing and compiling. Our methods start from the
raw rows and every feature. The others pool the rows, as the paper does, and have no screening, so
they are handed the true features alone; edges against the tiers are counted, then removed.
"""

import argparse
import time

import numpy as np

from analysis.graph.learn import learn_graph
from analysis.graph.prepare import prepare
from analysis.graph.screening import screen_features
from analysis.simulation import MODEL, simulate
from analysis.within import Groups

PAPER = {
    "n_problems": 500,
    "n_features": 22,
    "n_metrics": 10,
    "heterogeneity": 0.3,
    "direct_share": 0.3,
    "combination_shift": 0.5,
}
SCENARIOS = {
    "linear": PAPER,
    "curved": PAPER | {"curved": True, "heavy_tails": True, "n_proxies": 200, "n_duplicates": 30},
    "dense": PAPER | {"n_parents": 4},
    "weak": PAPER | {"strength": 0.3},
}


def tier(name):
    return 0 if "=" in name else 2 if name.startswith("metric") else 1


def obeys_tiers(edge):
    return max(tier(edge[0]), 1) <= tier(edge[1])


def f1(found, simulation):
    """Score edges against the truth. A near-duplicate counts as its original; a proxy is wrong."""
    found = {tuple(simulation.originals.get(end, end) for end in edge) for edge in found}
    return 2 * len(found & simulation.edges) / (len(found) + len(simulation.edges))


def ours(study, discovery):
    graph = learn_graph(prepare(MODEL, study).data, discovery, seed=0)
    return {(edge.source.name, edge.target.name) for edge in graph.edges}


def our_dibs_alone(study, count=5, steps=1000):
    """Return the edges of most particles, with no refinement and no bootstrap."""
    from analysis.graph.particles import sample_particles

    data, rng = prepare(MODEL, study).data, np.random.default_rng(0)
    data = data.with_features(screen_features(data))
    return {
        (data.nodes[source].name, data.nodes[target].name)
        for name in ("feature", "metric")
        for source, target in np.argwhere(
            (sample_particles(data, data.tier(name), count, rng, steps) != 0).mean(axis=0) > 0.5
        )
    }


def pooled(study, tiers=(0, 1, 2), within=False):
    """Return the names and the standardised columns of the true nodes in some tiers."""
    rows = study.models[MODEL]
    columns = {level.node: rows.has(level.factor, level.name) * 1.0 for level in study.levels}
    columns |= {k: v for k, v in rows.values.items() if k.startswith(("feature", "metric"))}
    names = [name for name in columns if tier(name) in tiers]
    table = np.column_stack([columns[name] for name in names])
    if within:
        table = Groups(rows.problems).deviations(table)
    return names, (table - table.mean(axis=0)) / table.std(axis=0)


def boss(study, within=False):
    """Run causal-learn's BOSS. An edge that it leaves undirected points down the list of nodes."""
    import random

    from causallearn.search.PermutationBased.BOSS import boss as search

    random.seed(0)
    names, table = pooled(study, within=within)
    ends = search(table, verbose=False).graph
    points = (ends == -1) & ((ends.T == 1) | np.triu(ends.T == -1))
    return {(names[source], names[target]) for source, target in np.argwhere(points)}


def stock_dibs(table, samples=128):
    """Return dibs-lib's MarginalDiBS with BGe, at its defaults unless given fewer samples."""
    import jax.numpy as jnp
    from dibs.inference import MarginalDiBS
    from dibs.models import BGe, ErdosReniDAGDistribution

    size = table.shape[1]
    return MarginalDiBS(
        x=jnp.asarray(table),
        graph_model=ErdosReniDAGDistribution(size),
        likelihood_model=BGe(n_vars=size),
        n_grad_mc_samples=samples,
        n_acyclicity_mc_samples=samples // 4,
    )


def stock_dibs_cut_down(study):
    """Run the paper's two steps with one particle and 8 samples, in place of 10 and 128."""
    import jax

    found = set()
    for tiers in ((0, 1), (1, 2)):
        names, table = pooled(study, tiers)
        [graph] = stock_dibs(table, 8).sample(key=jax.random.key(0), n_particles=1, steps=4000)
        edges = {(names[source], names[target]) for source, target in np.argwhere(graph)}
        found |= {edge for edge in edges if tier(edge[1]) == tiers[1] or not obeys_tiers(edge)}
    return found


def time_stock_dibs(study, steps):
    """Time a few steps at the paper's settings, after one to compile, and scale up to 4,000."""
    import jax

    total = 0.0
    for tiers in ((0, 1), (1, 2)):
        times = []

        def note_time(zs, times=times, **_):
            zs.block_until_ready()
            times.append(time.process_time())

        stock_dibs(pooled(study, tiers)[1]).sample(
            key=jax.random.key(0),
            n_particles=10,
            steps=steps + 1,
            callback=note_time,
            callback_every=1,
        )
        total += 4000 * np.median(np.diff(times))
    return total


METHODS = {
    "default": lambda study: ours(study, "dibs"),
    "search": lambda study: ours(study, "search"),
    "our-dibs-alone": our_dibs_alone,
    "boss": boss,
    "boss-within": lambda study: boss(study, within=True),
    "stock-dibs-cut-down": stock_dibs_cut_down,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenario", choices=SCENARIOS)
    parser.add_argument("methods", nargs="+", choices=[*METHODS, "stock-dibs-time"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--stock-steps", type=int, default=5)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)

    def draw(seed):
        return simulate(np.random.default_rng(seed), **SCENARIOS[arguments.scenario])

    for method in arguments.methods:
        title = f"{arguments.scenario} {method}:"
        if method == "stock-dibs-time":
            seconds = time_stock_dibs(draw(seeds[0]).study, arguments.stock_steps)
            print(f"{title} {seconds:,.0f} s, scaled up from {arguments.stock_steps} steps a graph")
            continue
        scores, times, sizes, backwards = [], [], [], 0
        for simulation in map(draw, seeds):
            started = time.process_time()
            found = METHODS[method](simulation.study)
            times.append(time.process_time() - started)
            backwards += sum(not obeys_tiers(edge) for edge in found)
            scores.append(f1(filter(obeys_tiers, found), simulation))
            sizes.append(len(simulation.edges))
        error = np.std(scores, ddof=1) / len(scores) ** 0.5 if len(scores) > 1 else np.nan
        print(
            f"{title} F1 {np.mean(scores):.3f} ± {error:.3f} (least {min(scores):.3f}), "
            f"{np.median(times):.1f} s (first {times[0]:.1f} s), {backwards} edges against the "
            f"tiers, {np.mean(sizes):.0f} true edges, seeds {seeds[0]} to {seeds[-1]}"
        )


if __name__ == "__main__":
    main()
