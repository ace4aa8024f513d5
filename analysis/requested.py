"""All that a study asked its models for, and what became of it, for the checks on losses."""

from collections.abc import Mapping
from dataclasses import dataclass

import duckdb

from analysis.dictionary import read_factors
from analysis.marts import read_columns
from analysis.study import REPHRASED, Bools, Texts
from warehouse.schema import identifier


@dataclass(frozen=True)
class Samples:
    """Every sample that the study asks for, whatever became of it."""

    models: Texts
    finish_reasons: Texts
    ungraded_reasons: Texts
    factors: Mapping[str, Texts]


@dataclass(frozen=True)
class Rephrasings:
    """Every planned rephrasing."""

    is_missing: Bools
    reasons: Texts
    factors: Mapping[str, Texts]


def read_samples(db: duckdb.DuckDBPyConnection) -> Samples:
    factors = sorted(read_factors(db))
    selected = ["p.model", "p.finish_reason", "p.ungraded_reason"]
    selected += [f"o.{identifier(factor)}" for factor in factors]
    models, finish_reasons, ungraded_reasons, *levels = read_columns(
        db,
        [f"{column}::varchar" for column in selected],
        """from marts.programs as p
        left join marts.observations as o on o.prompt_id = p.prompt_id and o.model = p.model""",
    )
    return Samples(
        models, finish_reasons, ungraded_reasons, dict(zip(factors, levels, strict=True))
    )


def read_rephrasings(db: duckdb.DuckDBPyConnection) -> Rephrasings:
    planned = db.table("marts.missing_prompts").columns
    factors = [factor for factor in sorted(read_factors(db)) if factor in planned]
    levels = "".join(f", {identifier(name)}::varchar as f{i}" for i, name in enumerate(factors))
    arrived = f"{REPHRASED} = 'yes'" if REPHRASED in factors else "false"
    is_missing, reasons, *columns = read_columns(
        db,
        ["is_missing", "reason", *(f"f{i}" for i in range(len(factors)))],
        f"""from (
            select true as is_missing, reason::varchar as reason {levels}
            from marts.missing_prompts
            union all
            select distinct on (prompt_id) false, null {levels}
            from marts.observations where {arrived}
        )""",
    )
    return Rephrasings(is_missing, reasons, dict(zip(factors, columns, strict=True)))
