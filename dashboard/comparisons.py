"""The problems behind an effect, and the prompts, programs and tests behind each problem."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from analysis.study import REPHRASED
from dashboard.data import Warehouse
from warehouse.schema import identifier

_ROUNDING = 1e-9


class Comparison(NamedTuple):
    model: str
    factor: str
    level: str
    reference: str
    metric: str


def compared_prompts(warehouse: Warehouse, of: Comparison) -> pd.DataFrame:
    """Return each prompt at the level or its reference that has a like one on the other side.

    Like prompts are those that the analysis compares: of one problem, from one kind of source, and
    both or neither a random combination. So an intention is never set against the original.
    """
    factors = list(warehouse.query("select distinct factor from marts.factors order by all").factor)
    alike = ["problem_id", *(f"{identifier(each)} is null" for each in factors)]
    if REPHRASED in factors and of.factor != REPHRASED:
        alike.append(REPHRASED)
    prompts = _prompts(warehouse, of, factors, [*alike, "is_combination"])
    # In the smallest designs, only the plain rephrasing lacks the intention.
    return prompts if len(prompts) else _prompts(warehouse, of, factors, alike)


def _prompts(
    warehouse: Warehouse, of: Comparison, factors: Sequence[str], alike: Sequence[str]
) -> pd.DataFrame:
    factor, metric, keys = identifier(of.factor), identifier(of.metric), ", ".join(alike)
    levels = ", ".join(f"{identifier(each)}::varchar" for each in factors)
    return warehouse.query(
        f"""
        select problem_id, prompt_id, has_level, levels, value, stratum
        from (
            select problem_id, prompt_id, observed.{factor} = $2, [{levels}],
                observed.{metric}::double, dense_rank() over (order by {keys})
            from marts.observations as observed
            where model = $1 and observed.{factor} in ($2, $3) and isfinite(observed.{metric})
        ) as prompts (problem_id, prompt_id, has_level, levels, value, stratum)
        qualify count(distinct has_level) over (partition by stratum) = 2
        order by problem_id, prompt_id
        """,
        of.model,
        of.level,
        of.reference,
    ).assign(
        levels=lambda rows: [
            {f: v for f, v in zip(factors, each.tolist(), strict=True) if v is not None}
            for each in rows.levels
        ]
    )


def problem_changes(prompts: pd.DataFrame) -> pd.DataFrame:
    """Return each problem's mean `before`, mean `after` and `change`, from the largest fall up."""
    means = prompts.groupby(["problem_id", "stratum", "has_level"]).value.mean().unstack()
    problems = means.set_axis(["before", "after"], axis=1).groupby("problem_id").mean()
    change = problems.after - problems.before
    is_real = change.abs() > _ROUNDING * problems.before.abs()
    return problems.assign(change=change.where(is_real, 0.0)).sort_values("change", kind="stable")


def typical_pair(prompts: pd.DataFrame, change: float) -> tuple[str, str]:
    """Of one problem's prompts, pick the two whose gap is nearest its own, then the most alike."""
    pairs = prompts[~prompts.has_level].merge(prompts[prompts.has_level], on="stratum")
    best = min(
        pairs.itertuples(),
        key=lambda pair: (
            round(abs(pair.value_y - pair.value_x - change), 9),
            len(pair.levels_x.items() ^ pair.levels_y.items()),
        ),
    )
    return best.prompt_id_x, best.prompt_id_y


def prompt_text(warehouse: Warehouse, prompt_id: str) -> str:
    """Return all that the model was sent, which is nothing for an import without prompts."""
    row = warehouse.query("from marts.prompts where prompt_id = ?", prompt_id).fillna("").iloc[0]
    return f"System: {row.system}\n\n{row.prompt}" if row.system else str(row.prompt)


def programs_for(warehouse: Warehouse, prompt_id: str, model: str) -> pd.DataFrame:
    return warehouse.query(
        """
        select program_id, sample, coalesce(response, '') as response, coalesce(code, '') as code,
            coalesce(ungraded_reason, '') as ungraded_reason, pass_rate,
            coalesce(finish_reason = 'length', false) as is_truncated
        from marts.programs left join marts.program_metrics using (program_id)
        where prompt_id = ? and model = ?
        order by sample
        """,
        prompt_id,
        model,
    )


def failing_tests(warehouse: Warehouse, problem_id: str, before: str, after: str) -> pd.DataFrame:
    """Return the tests that either of two programs fails, first those on which they differ."""
    return warehouse.query(
        """
        with
            one as (from marts.test_outcomes where program_id = $2),
            other as (from marts.test_outcomes where program_id = $3),
            tests as (from marts.tests where problem_id = $1)
        select test_index, input, expected, one.outcome as before, one.detail as before_detail,
            other.outcome as after, other.detail as after_detail
        from one full join other using (test_index) left join tests using (test_index)
        where one.outcome != 'pass' or other.outcome != 'pass'
        order by one.outcome is not distinct from other.outcome, test_index
        """,
        problem_id,
        before,
        after,
    )
