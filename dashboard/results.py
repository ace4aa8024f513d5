"""The results tables, with what the pages add to them. Callers must not change what they get."""

import functools
import json

import pandas as pd

from analysis.effects import is_discovery
from analysis.findings import ONLY_WHERE_MEASURED
from analysis.study import REPHRASED
from dashboard.data import Warehouse
from dashboard.theme import verdict_of

KEY = ["model", "factor", "level", "metric"]

_EFFECTS = """
    select
        effects.*,
        factor || '=' || level as node,
        good_direction,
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
_SUBGROUPS = """
    from results.difficulty_effects where effect is not null order by model, rowid
"""


@functools.lru_cache(maxsize=4)
def load_effects(warehouse: Warehouse) -> pd.DataFrame:
    """Return the effects on each metric that has any, with a verdict and a baseline."""
    effects = warehouse.query(_EFFECTS)
    if effects.empty:
        return effects.assign(verdict=None, is_clear=False, is_partial=False, baseline=0.0)
    is_clear = effects.q_value.map(is_discovery)
    is_partial = effects.sentence.str.contains(ONLY_WHERE_MEASURED)
    directions = effects.good_direction.mask(is_partial)
    effects = effects.assign(is_clear=is_clear, is_partial=is_partial, good_direction=directions)
    baselines = _baselines(warehouse.query("from marts.observations"), effects)
    return effects.assign(verdict=_verdicts(effects), baseline=baselines)


@functools.lru_cache(maxsize=4)
def load_subgroups(warehouse: Warehouse) -> pd.DataFrame:
    """Return, grade by grade, the findings that clearly depend on a problem's difficulty."""
    groups = warehouse.query(_SUBGROUPS)
    groups = groups.merge(load_effects(warehouse)[[*KEY, "node", "good_direction"]], on=KEY)
    groups = groups[groups.groupby(KEY).gap_q_value.transform("min").map(is_discovery).astype(bool)]
    groups = groups.assign(is_clear=(groups.ci_low > 0) | (groups.ci_high < 0))
    return groups.assign(verdict=_verdicts(groups))


def load_mediators(warehouse: Warehouse) -> pd.DataFrame:
    mediators = warehouse.query("from results.mediators order by rank")
    # An older warehouse has no such column.
    return mediators.assign(clear=mediators.get("clear", False)).astype({"clear": bool})


def load_recommendations(warehouse: Warehouse) -> pd.DataFrame:
    if warehouse.has("results.recommendations"):
        arms = warehouse.query("from results.recommendations order by rowid")
        chosen = [json.loads(levels).items() for levels in arms.levels]
        return arms.assign(
            nodes=[[f"{factor}={level}" for factor, level in each] for each in chosen]
        )
    return pd.DataFrame(columns=["model", "metric", "recommended", "nodes"]).astype(
        {"recommended": bool}
    )


def _verdicts(rows: pd.DataFrame) -> list[object]:
    directions = [None if pd.isna(each) else each for each in rows.good_direction]
    return list(map(verdict_of, rows.effect, rows.ci_low, rows.is_clear, directions))


def _baselines(observations: pd.DataFrame, effects: pd.DataFrame) -> list[float]:
    """Average each metric over the prompts that a level was compared with, problem by problem."""
    metrics, problem = list(effects.metric.unique()), ["model", "problem_id"]
    means: dict[tuple[str, ...], float] = {}
    for factor, level, reference in set(
        zip(effects.factor, effects.level, effects.reference, strict=True)
    ):
        here = observations[observations[factor] == level]
        there = observations[observations[factor] == reference]
        there = there.merge(here[problem].drop_duplicates())
        # An intention is set against other rephrasings, though the original lacks it too.
        for kind in ("is_combination", REPHRASED):
            if kind in there and (alike := there[kind].isin(here[kind].unique())).any():
                there = there[alike]
        by_model = there.groupby(problem)[metrics].mean().groupby("model").mean()
        means |= {(m, factor, level, c): x for (m, c), x in by_model.stack().items()}
    return [means.get(key, float("nan")) for key in effects[KEY].itertuples(index=False)]
