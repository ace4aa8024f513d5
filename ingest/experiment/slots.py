"""The planned prompts of a problem, before any has its text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ingest.experiment.design import Assignment
from ingest.experiment.rephrasing import ProtectedText
from ingest.problems.problem import Problem
from ingest.providers.base import Request
from ingest.study.loading import Study
from ingest.study.model_settings import Model
from warehouse.keys import key_of


@dataclass(frozen=True)
class Rephrasing:
    """A request to the rephraser, which is spelt out only when needed: most are long answered."""

    model: Model
    text: ProtectedText
    instructions: list[str]
    sample: int

    @property
    def request(self) -> Request:
        return Request(self.model, self.text.messages(self.instructions), self.sample)

    @cached_property
    def reply_id(self) -> str:
        return self.request.reply_id


class Slot(NamedTuple):
    """One planned prompt."""

    problem: Problem
    assignment: Assignment
    wording_id: str
    rephrasing: Rephrasing | None
    """None for the original, and for a problem with no prose to rephrase."""
    text: str | None = None
    """In a trial, a user's own prompt."""

    @property
    def identity(self) -> tuple[str, dict[str, str], bool]:
        return self.problem.problem_id, self.assignment.levels, self.assignment.is_combination


def slots_of(study: Study, problem: Problem, assignments: Iterable[Assignment]) -> Iterator[Slot]:
    rephraser, protected = study.settings.rephraser, ProtectedText(problem)
    source = key_of(problem.problem_id, problem.statement, problem.entry_point)
    for assignment in assignments:
        if not (assignment.is_rephrased and rephraser):
            yield Slot(problem, assignment, source, None)
            continue
        instructions = [
            factor.levels[assignment.levels[factor.name]].text
            for factor in study.factors
            if factor.kind == "intention" and assignment.levels[factor.name] != factor.reference
        ]
        wording_id = key_of(source, assignment.slot, sorted(instructions), rephraser.identity)
        rephrasing = Rephrasing(rephraser, protected, instructions, assignment.slot)
        yield Slot(problem, assignment, wording_id, rephrasing if protected.has_prose else None)
