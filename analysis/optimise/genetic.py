"""The paper's genetic algorithm: top-N survival, two-point crossover and mutation."""

from collections.abc import Callable

import numpy as np

from analysis.optimise.space import Space
from analysis.study import Bools, Floats

Fitness = Callable[[Bools], Floats]

_SURVIVORS = 40
_PAIRS = 80
_FLIPS_PER_CHILD = 1.5
_GENERATIONS_WITHOUT_GAIN = 25


def evolve(space: Space, fitness: Fitness, rng: np.random.Generator) -> Bools:
    """Return the fittest string found. Every single level starts, so none of them is fitter."""
    drawn = rng.random((2 * _PAIRS, len(space))) < rng.random((2 * _PAIRS, 1))
    population = np.vstack([space.singles(), space.repaired(drawn, rng)])
    best, stalled = b"", 0
    while True:
        survivors = _fittest(population, fitness)
        stalled = stalled + 1 if survivors[0].tobytes() == best else 0
        best = survivors[0].tobytes()
        if stalled == _GENERATIONS_WITHOUT_GAIN:
            winner: Bools = survivors[0]
            return winner
        children = _crossed(survivors, rng)
        children ^= rng.random(children.shape) < min(0.5, _FLIPS_PER_CHILD / len(space))
        population = np.vstack([survivors, space.repaired(children, rng)])


def _fittest(population: Bools, fitness: Fitness) -> Bools:
    """Copies would crowd out the rest. Among equals the older stays ahead, so the search ends."""
    distinct = np.array(list({string.tobytes(): string for string in population}.values()))
    survivors: Bools = distinct[np.argsort(-fitness(distinct), kind="stable")[:_SURVIVORS]]
    return survivors


def _crossed(parents: Bools, rng: np.random.Generator) -> Bools:
    first, second = parents[rng.integers(len(parents), size=(2, _PAIRS))]
    places = np.arange(parents.shape[1])
    start, stop = np.sort(rng.integers(len(places) + 1, size=(2, _PAIRS, 1)), axis=0)
    between = (start <= places) & (places < stop)
    return np.vstack([np.where(between, second, first), np.where(between, first, second)])
