"""How much of an observation each metric rests on. An average hides the samples it left out."""

from collections.abc import Sequence
from typing import NamedTuple

import duckdb

from analysis.study import SHARE_MEASURED, Measure
from warehouse.schema import identifier, literal


class SharesSql(NamedTuple):
    columns: dict[str, str]  # by their names among a row's values
    join: str  # for a query on `marts.observations as o`


def measured_shares(
    db: duckdb.DuckDBPyConnection, model: str, metrics: Sequence[Measure]
) -> SharesSql:
    """A reply that a later run will fetch is no loss. A filtered one is, as is unparsable code."""
    per_sample = db.table("marts.program_metrics").columns
    counts, columns = "", {}
    for i, metric in enumerate(metrics):
        name = identifier(metric.name)
        counts += f", {f'count(m.{name})' if metric.name in per_sample else 0} as n_{i}"
        # An imported metric has no value per sample, and counts as whole.
        columns[SHARE_MEASURED + metric.name] = f"""case
            when isfinite(o.{name}) then if(counted.n_{i} > 0, counted.n_{i} / counted.n, 1)
            when counted.n > 0 then 0
        end::double"""
    return SharesSql(
        columns,
        f"""left join (
            select p.prompt_id, count(*) as n {counts}
            from marts.programs as p left join marts.program_metrics as m using (program_id)
            where p.model = {literal(model)} and p.ungraded_reason is distinct from 'no_reply'
            group by p.prompt_id
        ) as counted on counted.prompt_id = o.prompt_id""",
    )
