"""Choosing a study's problems from its source: the filter, then the seeded sample."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ingest.limits import check_value
from ingest.problems.checkers import with_checker
from ingest.problems.choice_of_language import read_problem, refuse_if_none_is_portable
from ingest.problems.filters import Filter
from ingest.problems.layouts import layout_of
from ingest.problems.problem import Problem, storable
from ingest.problems.records import folder_of, read_records
from ingest.problems.sizes import check_sizes
from ingest.study.settings import ProblemSource
from warehouse.errors import BadInputError, UserError, located
from warehouse.keys import key_of


@dataclass(frozen=True)
class ProblemSet:
    chosen: dict[str, Problem]
    all_ids: frozenset[str]
    """Includes the problems that the filter or the limit left out."""


def load_problems(settings: ProblemSource, seed: int) -> ProblemSet:
    places: dict[str, str] = {}
    where = Filter(settings.where)

    def wanted() -> Iterator[tuple[str, dict[str, Any]]]:
        for place, record in read_records(settings.source):
            with located(place):
                check_value(record, "this record")
                problem_id = _id_of(record, places)
            places[problem_id] = place
            if where.admits(record):
                yield problem_id, record

    # Ranking by a hash means that raising the limit keeps every problem chosen before.
    records = (
        heapq.nsmallest(settings.limit, wanted(), key=lambda each: key_of(seed, each[0]))
        if settings.limit
        else wanted()
    )
    chosen = {}
    for problem_id, record in records:
        with located(f"{places[problem_id]} (problem {problem_id})"):
            problem = read_problem(problem_id, record, settings.language)
            problem = with_checker(problem, record, folder_of(settings.source))
            check_sizes(problem)
        difficulty = record.get("difficulty")
        label = None if difficulty is None else storable(str(difficulty))
        references = tuple(map(storable, problem.references))
        chosen[problem_id] = replace(problem, difficulty=label, references=references)
    _refuse_empty_choice(settings, len(places), len(chosen), where)
    refuse_if_none_is_portable(chosen.values(), settings.language)
    return ProblemSet({key: chosen[key] for key in places if key in chosen}, frozenset(places))


def _id_of(record: object, places: dict[str, str]) -> str:
    if not isinstance(record, dict):
        raise BadInputError("this record is not a JSON object.", "give one object per problem.")
    field = layout_of(record).fields[0]
    given = record[field]
    if isinstance(given, float) and given.is_integer():  # As pandas writes a column with gaps.
        given = int(given)
    if not isinstance(given, str | int) or given == "":
        raise BadInputError(f"`{field}` is not text or a whole number.", "give the problem an id.")
    problem_id = storable(str(given))
    if problem_id in places:
        raise BadInputError(
            f"the id {problem_id!r} is already used at {places[problem_id]}.",
            "give each problem its own id, or name a single file as the source.",
        )
    return problem_id


def _refuse_empty_choice(
    settings: ProblemSource, n_read: int, n_chosen: int, where: Filter
) -> None:
    if not n_read:
        raise UserError(
            "there are no problems here.",
            where=settings.source,
            fix="point `source` at a problem file, or a folder of such files or of tasks.",
        )
    where.refuse_unseen_values()
    if not n_chosen:
        raise UserError(
            "no problem meets all the conditions.",
            where="study.toml, key problems.where",
            fix="loosen the filter.",
        )
