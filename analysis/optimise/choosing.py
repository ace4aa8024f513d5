"""Choosing the best single level and the best combination, for one model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from analysis.graph.data import GraphData
from analysis.graph.prepare import prepare
from analysis.graph.screening import other_predictors
from analysis.optimise.genetic import evolve
from analysis.optimise.space import Space
from analysis.optimise.surrogate import Surrogate
from analysis.study import Bools, Floats, Measure, Study
from analysis.within import problems_comparing

# In standard errors of the gain. A level must earn its place, or idle ones would pad the advice.
_PRICE_OF_A_LEVEL = 0.02
_ERRORS_THAT_SHOW_HARM = 1.96
_PRICE_OF_HARM = 1e6


class Chooser:
    """It is given only the problems to choose on, so nothing that it learns can flatter a score."""

    def __init__(self, study: Study, model: str) -> None:
        self._model, self._rows = model, study.models[model]
        rows = self._rows.only().comparable(self._rows.measured(*(m.name for m in study.metrics)))
        levels = []
        if len(rows) and study.levels:
            by_level = problems_comparing(rows, study.levels)[0].T
            levels = list(compress(study.levels, map(np.any, by_level)))
        self._study = replace(study, levels=levels)
        self._surrogates: dict[str, Surrogate] = {}

    @cached_property
    def space(self) -> Space:
        return Space(self._study.levels)

    def knows(self, metric: Measure) -> bool:
        return bool(self._study.levels and len(self._rows.complete(metric.name)))

    def surrogate(self, metric: Measure) -> Surrogate:
        name = metric.name
        if name not in self._surrogates:
            self._surrogates[name] = Surrogate(self.space, self._rows, name, self._parents(name))
        return self._surrogates[name]

    def choose(self, metric: Measure, guards: Sequence[Measure]) -> dict[str, Bools]:
        """Neither arm is ever the original: if every wording loses, they show by how little."""
        goal, singles = self.surrogate(metric), self.space.singles()
        scale = max(float(goal.std_errors(singles).mean()), np.abs(goal.gains(singles)).max() / 100)
        scale = scale or 1.0  # No level varies where the metric was measured.

        def fitness(bits: Bools) -> Floats:
            price = _PRICE_OF_A_LEVEL * bits.sum(axis=1)
            price += sum(_PRICE_OF_HARM * self._harms(guard, bits) for guard in guards)
            gains = metric.sign * goal.gains(bits) / scale
            return np.where(bits.any(axis=1), gains - price, -np.inf)

        return {
            "single": singles[fitness(singles).argmax()],
            "combined": evolve(self.space, fitness, np.random.default_rng(0)),
        }

    def doubt(self, metric: Measure, guards: Sequence[Measure], string: Bools) -> str | None:
        """Say why these problems already speak against a wording, if they do."""
        if harmed := [guard.name for guard in guards if self._harms(guard, string[None]).any()]:
            return f"the guard {harmed[0]} seems to suffer"
        if metric.sign * self.surrogate(metric).gains(string[None])[0] <= 0:
            return "it gains nothing"
        return None

    def _harms(self, guard: Measure, bits: Bools) -> Bools:
        surrogate = self.surrogate(guard)
        margins = _ERRORS_THAT_SHOW_HARM * surrogate.std_errors(bits)
        return guard.sign * surrogate.gains(bits) < -margins

    @cached_property
    def _graph_data(self) -> GraphData | None:
        return prepare(self._model, self._study).data

    def _parents(self, metric: str) -> list[str]:
        """The stored graph has seen the held-out problems, so find this part of it afresh."""
        data = self._graph_data
        if data is None or metric not in data.places:
            return []
        found = other_predictors(data, data.places[metric], [], data.threshold)
        return [data.nodes[i].name for i in found]
