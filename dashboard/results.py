"""The results tables, with what the pages add to them. Callers must not change what they get."""

import functools
import json
import math

import pandas as pd

from analysis.baselines import baselines_of
from analysis.effects import is_discovery
from analysis.study import Level
from dashboard.data import Warehouse
from dashboard.labels import load_labels
from dashboard.theme import Verdict, verdict_of

KEY = ["model", "factor", "level", "metric"]

_EFFECTS = """
    select
        effects.*,
        factor || '=' || level as node,
        coalesce(only_where_measured, false) as is_partial,
        if(only_where_measured, null, good_direction) as good_direction,
        coalesce(sentence, '') as sentence,
        coalesce(explanation, '') as explanation,
        findings.rank
    from results.effects
    inner join marts.dictionary on name = metric
    inner join marts.factors using (factor, level)
    left join results.findings using (model, factor, level, metric)
    qualify count(effect) over (partition by metric) > 0
    order by model, dictionary.rowid, factors.rowid
"""
_SUBGROUPS = "from results.difficulty_effects where effect is not null order by model, rowid"


@functools.lru_cache(maxsize=4)
def load_effects(warehouse: Warehouse) -> pd.DataFrame:
    """Return the effects on each metric that has any, with a verdict and a baseline."""
    effects = warehouse.query(_EFFECTS)
    if effects.empty:
        return effects.assign(verdict=None, is_clear=False, baseline=0.0)
    effects = effects.assign(is_clear=effects.q_value.map(is_discovery))
    return effects.assign(verdict=_verdicts(effects), baseline=_baselines(warehouse, effects))


@functools.lru_cache(maxsize=4)
def load_subgroups(warehouse: Warehouse) -> pd.DataFrame:
    """Return, grade by grade, the findings that clearly depend on a problem's difficulty."""
    groups = warehouse.query(_SUBGROUPS)
    groups = groups.merge(load_effects(warehouse)[[*KEY, "node", "good_direction"]], on=KEY)
    groups = groups[groups.groupby(KEY).gap_q_value.transform("min").map(is_discovery).astype(bool)]
    groups = groups.assign(is_clear=(groups.ci_low > 0) | (groups.ci_high < 0))
    return groups.assign(verdict=_verdicts(groups))


def load_mediators(warehouse: Warehouse) -> pd.DataFrame:
    return warehouse.query("from results.mediators order by rank")


def load_recommendations(warehouse: Warehouse) -> pd.DataFrame:
    arms = warehouse.query("from results.recommendations order by rowid")
    chosen = [json.loads(levels).items() for levels in arms.levels]
    return arms.assign(nodes=[[f"{factor}={level}" for factor, level in each] for each in chosen])


def _verdicts(rows: pd.DataFrame) -> list[Verdict]:
    directions = [None if pd.isna(each) else each for each in rows.good_direction]
    return list(map(verdict_of, rows.effect, rows.ci_low, rows.is_clear, directions))


def _baselines(warehouse: Warehouse, effects: pd.DataFrame) -> list[float]:
    metrics = [load_labels(warehouse).measures[name] for name in effects.metric.unique()]
    levels = list(map(Level, effects.factor, effects.level, effects.reference, effects.randomised))
    with warehouse.connect() as db:
        means = {level: baselines_of(db, [level], metrics) for level in set(levels)}
    return [
        means[level].get((model, metric), math.nan)
        for level, model, metric in zip(levels, effects.model, effects.metric, strict=True)
    ]
