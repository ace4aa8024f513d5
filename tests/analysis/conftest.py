"""A warehouse with hand-filled marts, and shortcuts for analysing it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pytest

from analysis.graph.learn import Discovery
from analysis.graph.rules import NO_RULES, EdgeRules
from analysis.run import analyse
from analysis.simulation import MODEL, simulate
from warehouse.progress import Progress

_SCHEMA = """
    create schema marts; create schema results; create schema meta;
    create table meta.stages (stage varchar primary key, key varchar);
    create table marts.factors (
        factor varchar, level varchar, wording varchar, is_reference boolean, randomised boolean,
        kind varchar);
    create table marts.program_metrics (program_id varchar);
    create table marts.dictionary (name varchar, kind varchar, label varchar, description varchar,
        good_direction varchar, unit varchar);
    create table marts.programs (program_id varchar, prompt_id varchar, problem_id varchar,
        model varchar, sample integer, passed boolean, finish_reason varchar,
        ungraded_reason varchar);
    create table marts.problems (
        problem_id varchar, difficulty varchar, n_tests integer, status varchar);
    create table marts.trials (trial_id varchar, purpose varchar, model varchar, problem_id varchar,
        levels json, n_samples integer, metrics map(varchar, double));
    create table marts.confirmations (model varchar, metric varchar, guards varchar[]);
"""


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Marts:
    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self.db = db
        db.execute(_SCHEMA)

    def fill(
        self,
        frame: pd.DataFrame,
        factors: Mapping[str, Sequence[str]],
        metrics: Sequence[str],
        features: Sequence[str] = (),
        *,
        randomised: bool = True,
    ) -> None:
        """Store one observation and one graded program per row. A factor's reference is first."""
        defaults = {"prompt_id": range(len(frame)), "model": "m", "is_combination": False}
        self.db.register(
            "frame", frame.assign(**{k: v for k, v in defaults.items() if k not in frame})
        )

        def typed(names: Sequence[str], kind: str) -> str:
            return "".join(f", {_quoted(name)}::{kind} as {_quoted(name)}" for name in names)

        levels = typed(list(factors), "varchar")
        self.db.execute(f"""
            create table marts.observations as
            select is_combination, 1 as n_samples
                {typed(["prompt_id", "problem_id", "model"], "varchar")}
                {levels} {typed(metrics, "double")} from frame;
            create table marts.prompt_features as
            select distinct prompt_id::varchar as prompt_id {typed(features, "double")} from frame;
            create table marts.missing_prompts as
            select problem_id, '' as reason, is_combination {levels} from frame limit 0;
            insert into marts.programs select prompt_id || model, prompt_id, problem_id, model,
                0, true, 'stop', null from marts.observations;
            insert into marts.problems select distinct problem_id, null, 1, 'ok' from frame;
        """)
        for factor, names in factors.items():
            for name in names:
                row = [factor, name, name == names[0], randomised]
                self.db.execute(
                    "insert into marts.factors values (?, ?, null, ?, ?, 'intention')", row
                )
        for name in [*metrics, *features]:
            kind, direction = ("metric", "higher") if name in metrics else ("feature", None)
            row = [name, kind, name, direction]
            self.db.execute("insert into marts.dictionary values (?, ?, ?, null, ?, null)", row)

    def analyse(
        self, discovery: Discovery = "search", seed: int = 0, rules: EdgeRules = NO_RULES
    ) -> None:
        analyse(self.db, Progress(), discovery=discovery, seed=seed, rules=rules)

    def rows(self, table: str, where: str = "true") -> list[dict[str, Any]]:
        found = self.db.sql(f"from results.{table} where {where} order by all")
        return [dict(zip(found.columns, row, strict=True)) for row in found.fetchall()]

    def row(self, table: str, where: str = "true") -> dict[str, Any]:
        [row] = self.rows(table, where)
        return row

    def edges(self) -> set[tuple[str, str]]:
        return {(edge["source"], edge["target"]) for edge in self.rows("edges")}

    def sentences(self) -> list[str]:
        return [finding["sentence"] for finding in self.rows("findings")]


class Simulated:
    """A simulated study as a frame, which a test may change before it fills the marts."""

    def __init__(self, seed: int = 0, **settings: Any) -> None:
        self.truth = simulate(np.random.default_rng(seed), **settings)
        study = self.truth.study
        rows = study.models[MODEL]
        self.frame = pd.DataFrame(
            {"problem_id": rows.problems, "is_combination": rows.is_combination}
            | dict(rows.factors)
            | dict(rows.values)
        )
        self.factors: dict[str, list[str]] = {}
        for level in study.levels:
            self.factors.setdefault(level.factor, [level.reference]).append(level.name)
        self.metrics = [metric.name for metric in study.metrics]
        self.features = [feature.name for feature in study.features]

    def fill(self, marts: Marts) -> None:
        marts.fill(self.frame, self.factors, self.metrics, self.features)


@pytest.fixture
def marts() -> Iterator[Marts]:
    with duckdb.connect() as db:
        yield Marts(db)


@pytest.fixture
def simulated() -> type[Simulated]:
    return Simulated


@pytest.fixture
def pairs() -> pd.DataFrame:
    """Sixty problems under two tones, where `kind` adds 1 to the score."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"problem_id": np.repeat(range(60), 4), "tone": ["plain", "kind"] * 120})
    noise = rng.normal(size=60)[frame.problem_id] * 5 + rng.normal(size=240) * 0.5
    return frame.assign(score=(frame.tone == "kind") + noise)
