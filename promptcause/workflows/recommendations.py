"""The rows of `results.recommendations`: the optimiser's arms, and the texts they stand for."""

import functools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

import analysis
from analysis.cores import one_thread_for_algebra
from analysis.dictionary import read_metrics
from analysis.effects import FALSE_DISCOVERY_RATE
from analysis.marts import GRAPH_TABLES, read_study
from analysis.optimise import advice
from analysis.optimise.arms import Comparison, Optimiser, is_shown
from analysis.optimise.reading import held_out_problems, read_confirmations
from analysis.optimise.scoring import Gain
from ingest.experiment.rephrasing import standing_instruction
from promptcause.workflows.wordings import texts_of
from warehouse.dictionary import built_in_columns
from warehouse.keys import is_current, key_of, key_of_files, key_of_tables, mark_current
from warehouse.schema import tables_in
from warehouse.tables import Row, insert

_TABLE = "results.recommendations"
_COLUMNS = """
    model varchar, metric varchar, arm varchar, levels json, effect double, ci_low double,
    ci_high double, confirmed boolean, recommended boolean, predicted boolean, baseline double,
    predicted_effect double, n_problems integer, guards json, instruction varchar, system varchar,
    template varchar, note varchar, sentence varchar
"""
_MAIN_METRICS = ("solved", "pass_rate", "gold_sim_b")
_DIVERSITY = "mut_sim_b"  # The second row of the paper's Table 5. It is last, so never the advice.


class Recommendation(NamedTuple):
    model: str
    metric: str
    arm: str
    levels: dict[str, str]
    effect: float | None
    ci_low: float | None
    ci_high: float | None
    confirmed: bool
    recommended: bool
    predicted: bool
    baseline: float | None
    predicted_effect: float | None
    n_problems: int
    guards: list[dict[str, Any]]
    instruction: str | None
    system: str | None
    template: str | None
    note: str | None
    sentence: str | None


class Adviser:
    """Reads the marts once, for any number of models and metrics."""

    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self._db = db
        self.study = read_study(db)
        self.metrics = {metric.name: metric for metric in self.study.metrics}
        self.held_out = held_out_problems(db)
        self._optimiser = functools.cache(
            lambda model: Optimiser(self.study, model, list(self.held_out.values()))
        )

    def knows(self, model: str, metric: str) -> bool:
        return metric in self.metrics and self._optimiser(model).knows(self.metrics[metric])

    def compare(self, model: str, metric: str, guards: Sequence[str]) -> Comparison:
        confirmations = read_confirmations(self._db, model, self.held_out)
        guarded = [self.metrics[guard] for guard in guards]
        with one_thread_for_algebra():
            return self._optimiser(model).compare(self.metrics[metric], guarded, confirmations)

    def rows(self, found: Comparison) -> Iterator[Recommendation]:
        for arm in (found.original, *found.rivals):
            guards = [
                {
                    "metric": guard.name,
                    **dict(zip(("effect", "ci_low", "ci_high"), _numbers(change), strict=True)),
                    "suffers": is_shown(change, -guard.sign),
                }
                for guard, change in arm.guards.items()
            ]
            yield Recommendation(
                found.model,
                found.metric.name,
                arm.name,
                arm.levels,
                *((0.0, 0.0, 0.0) if arm is found.original else _numbers(arm.gain)),
                arm.is_confirmed,
                arm is found.recommended,
                found.is_split and not arm.is_confirmed,
                found.baseline,
                arm.predicted,
                arm.gain.n_problems,
                guards,
                *texts_of(self._db, arm.levels),
                advice.note(found, arm),
                advice.sentence(found, self._helpful(found)) if arm is found.recommended else None,
            )

    def _helpful(self, found: Comparison) -> list[str]:
        """An intention is left out, since its finding is not a gain over the original."""
        if "results.effects" not in tables_in(self._db, "results"):
            return []
        query = """select factor || '=' || level from results.effects
            where model = ? and metric = ? and q_value < ? and effect * ? > 0"""
        asked = [found.model, found.metric.name, FALSE_DISCOVERY_RATE, found.metric.sign]
        gains = {node for (node,) in self._db.execute(query, asked).fetchall()}
        return [e.node for e in self.study.levels if e.node in gains and not e.is_intention]


def write_recommendations(db: duckdb.DuckDBPyConnection) -> None:
    """Bring the table up to date, for the main metrics and for whatever was confirmed."""
    if is_current(db, "recommendations", _key(db)):
        return
    adviser = Adviser(db)
    rows: list[Recommendation] = []
    own = [  # In the dictionary's order, where the one that the user listed first is first.
        metric.name
        for metric in read_metrics(db)
        if metric.good_direction and metric.name not in built_in_columns()
    ]
    for model in adviser.study.models:
        goals: dict[str, list[str]] = {metric: [] for metric in (*_MAIN_METRICS, *own, _DIVERSITY)}
        for metric, guards in (goals | _confirmed_goals(db, model)).items():
            if adviser.knows(model, metric):
                guards = [guard for guard in guards if adviser.knows(model, guard)]
                rows += adviser.rows(adviser.compare(model, metric, guards))
    db.execute(f"create or replace table {_TABLE} ({_COLUMNS})")
    insert(db, _TABLE, map(_as_stored, rows))
    mark_current(db, "recommendations", _key(db))


def _as_stored(row: Recommendation) -> Row:
    return row._asdict() | {"levels": json.dumps(row.levels), "guards": json.dumps(row.guards)}


def _confirmed_goals(db: duckdb.DuckDBPyConnection, model: str) -> dict[str, list[str]]:
    if "marts.confirmations" not in tables_in(db, "marts"):
        return {}
    query = "select metric, guards from marts.confirmations where model = ? order by all"
    return dict(db.execute(query, [model]).fetchall())


def _key(db: duckdb.DuckDBPyConnection) -> str:
    """The table itself counts too, so that a dropped or edited one is rebuilt."""
    tables = {*GRAPH_TABLES, "marts.trials", "marts.confirmations", _TABLE}
    existing = tables.intersection(tables_in(db, "marts", "results"))
    code = [*Path(analysis.__file__).parent.rglob("*.py"), *Path(__file__).parent.glob("*.py")]
    return key_of(key_of_files(code), standing_instruction([]), key_of_tables(db, existing))


def _numbers(gain: Gain) -> tuple[float | None, float | None, float | None]:
    interval = gain.interval
    return (gain.value, interval.low, interval.high) if interval else (gain.value, None, None)
