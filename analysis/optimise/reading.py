"""What the optimiser reads beside the study: the held-out problems, and what was confirmed."""

import json
from collections import defaultdict
from collections.abc import Collection

import duckdb

from analysis.optimise.arms import Confirmations
from warehouse.keys import key_of


def held_out_problems(db: duckdb.DuckDBPyConnection) -> dict[str, int]:
    """Map half of the problems to their numbers in a `Study`.

    The half is seeded by the problems' ids alone. So a growing study keeps nearly the same half,
    and nobody can try splits until one gives a gain.
    """
    ids = db.sql("select distinct problem_id from marts.observations order by all").fetchall()
    numbers = {problem_id: number for number, (problem_id,) in enumerate(ids, start=1)}
    shuffled = sorted(numbers, key=lambda problem_id: key_of("held out", problem_id))
    return {problem_id: numbers[problem_id] for problem_id in shuffled[len(shuffled) // 2 :]}


def read_confirmations(
    db: duckdb.DuckDBPyConnection, model: str, held_out: Collection[str]
) -> Confirmations:
    found: dict[frozenset[tuple[str, str]], dict[str, dict[str, float | None]]] = defaultdict(dict)
    rows = db.execute(
        """select levels, problem_id, metrics from marts.trials
        where purpose = 'confirmation' and model = ? order by n_samples, trial_id""",
        [model],
    ).fetchall()
    for levels, problem_id, metrics in rows:  # Of two, the one with more samples comes last.
        if problem_id in held_out:
            found[frozenset(json.loads(levels).items())][problem_id] = metrics
    return dict(found)
