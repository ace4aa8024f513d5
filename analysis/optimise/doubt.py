"""How far a combination's prediction may be off, because levels interact unseen.

A shape holds only the interactions that stand out. The others are taken to be random, with one
spread for every pair of levels. Before the data speak, it is anything up to a part of the levels'
own effects, so idle levels bring no doubt.
"""

import numpy as np
from scipy import special

from analysis.optimise.shape import Sample, Shape
from analysis.optimise.space import Space
from analysis.study import Bools, Floats
from analysis.within import decompose, residuals

_RELATIVE_SPREADS = np.linspace(0, 0.7, 71)


def pair_spread(sample: Sample, outcome: Floats, shape: Shape) -> float:
    """Return the root of the posterior mean square of a pair's interaction."""
    products, design = sample.pair_products(), shape.design(sample)
    if not products.any():
        return 0.0
    candidates, left = residuals(products, design), residuals(outcome, design)
    if not (noise := float(left @ left) / max(sample.freedom - design.shape[1], 1)):
        return 0.0
    sizes, directions = np.linalg.eigh(candidates.T @ candidates)
    scores = left @ candidates @ directions

    ratios = _RELATIVE_SPREADS**2 * _mean_square_effect(sample, outcome, noise) / noise
    inflation = 1 + np.outer(ratios, np.maximum(sizes, 0))
    evidence = (np.outer(ratios, scores**2) / (noise * inflation) - np.log(inflation)).sum(axis=1)
    return float(np.sqrt(special.softmax(evidence / 2) @ ratios * noise))


def exposure(
    space: Space, shape: Shape, tried: Bools, chosen: Bools, reference: Bools | None
) -> float:
    """Return the error in a change from `reference` to `chosen`, per unit of `pair_spread`.

    A level's effect already holds its interactions at the rates at which the others were `tried`.
    There is no reference where it was measured apart, as the original is beside combinations.
    """

    def products(strings: Bools) -> Floats:
        centred = strings - tried.mean(axis=0)
        means: Floats = centred.T @ centred / len(strings)
        return means

    change = products(chosen) - (0 if reference is None else products(reference))
    for pair in shape.pairs:
        change[pair] = 0
    return float(np.linalg.norm(change[space.pairs]))


def _mean_square_effect(sample: Sample, outcome: Floats, noise: float) -> float:
    basis, loadings, _ = decompose(Shape().design(sample))
    loadings = loadings[:, :-1][:, ~sample.space.is_rephrased]
    squares = (outcome @ basis @ loadings) ** 2 - noise * (loadings**2).sum(axis=0)
    return max(float(squares.mean()), 0.0)
