"""Wordings to try outside the randomised design, planned as the design's own prompts are."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import duckdb

from ingest.experiment.design import Assignment
from ingest.experiment.plan import Plan
from ingest.experiment.slots import Slot
from ingest.problems.problem import Problem
from ingest.rows import Prompt, Sample
from ingest.study.factors import REPHRASED
from ingest.study.loading import Study
from ingest.study.model_settings import Coder

Purpose = Literal["trial", "confirmation"]

# A reply's key holds its sample's number, and a design numbers its rephrasings and samples from 0
# to at most 999. So these replies are never the study's, however it grows. Nor does a confirmation
# get those of a trial, which its user has seen.
FIRST_SAMPLE: dict[Purpose, int] = {"confirmation": 1_000_000, "trial": 2_000_000}


class Trial(NamedTuple):
    model: str
    problem_id: str
    levels: frozenset[tuple[str, str]] = frozenset()
    """Those other than the reference. An intention implies rephrasing."""
    text: str | None = None
    """A user's own prompt, which is sent as it is."""


class Order(NamedTuple):
    """Some trials, with all that it takes to plan them."""

    study: Study
    problems: Mapping[str, Problem]
    purpose: Purpose
    n_samples: int
    trials: Sequence[Trial]

    @property
    def coders(self) -> list[Coder]:
        names = {trial.model for trial in self.trials}
        return [coder for coder in self.study.settings.models if coder.name in names]


class TrialPlan(Plan):
    def __init__(self, order: Order, db: duckdb.DuckDBPyConnection) -> None:
        self._order = order
        self._first = FIRST_SAMPLE[order.purpose]
        self._coders = {coder.name: coder for coder in order.coders}
        self._trials: defaultdict[str, list[Trial]] = defaultdict(list)
        self._slots: dict[Trial, Slot] = {}
        self._wanted: set[tuple[str, str, frozenset[tuple[str, str]]]] = set()
        for trial in dict.fromkeys(order.trials):
            self._trials[trial.problem_id].append(trial)
            levels = frozenset(self._all_levels(trial).items())
            self._wanted.add((trial.model, trial.problem_id, levels))
        super().__init__(order.study, [order.problems[key] for key in self._trials], db)

    def prompt_for(self, trial: Trial) -> Prompt:
        return self.prompt_of(self._slots[trial])

    def samples_for(self, trial: Trial) -> list[Sample]:
        return [
            each for each in self.samples([self.prompt_for(trial)]) if each.model == trial.model
        ]

    def is_answered(self, trial: Trial) -> bool:
        requests = self.generations(self.prompt_for(trial), self._coders[trial.model])
        is_waiting = self._awaits_rephrasing(self._slots[trial])
        return not (is_waiting or any(self.is_missing(each.reply_id) for each in requests))

    def prompt_of(self, slot: Slot) -> Prompt:
        prompt = super().prompt_of(slot)
        if slot.text is None:
            return prompt
        return Prompt.of(*slot.identity, slot.text, system=prompt.system)

    def _sample_numbers(self, prompt: Prompt, coder: Coder) -> range:
        levels = frozenset(prompt.levels.items())
        is_wanted = (coder.name, prompt.problem_id, levels) in self._wanted
        return range(self._first, self._first + self._order.n_samples * is_wanted)

    def _assignments_of(self, problem: Problem) -> Iterator[Assignment]:
        for trial in self._trials[problem.problem_id]:
            yield Assignment(self._first, self._all_levels(trial))

    def _slots_of(self, problem: Problem) -> Iterator[Slot]:
        """Models that try the same wording share its one rephrasing, as they do in the study."""
        distinct = {}
        for trial, slot in zip(
            self._trials[problem.problem_id], super()._slots_of(problem), strict=True
        ):
            self._slots[trial] = distinct[trial.levels, trial.text] = slot._replace(text=trial.text)
        return iter(distinct.values())

    def _all_levels(self, trial: Trial) -> dict[str, str]:
        factors, chosen = self._order.study.factors, dict(trial.levels)
        if any(factor.kind == "intention" and factor.name in chosen for factor in factors):
            chosen[REPHRASED] = "yes"
        return {factor.name: chosen.get(factor.name, factor.reference) for factor in factors}
