"""The tables that the pages show. They are read afresh each time, so a new run needs no restart."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis.effects import FALSE_DISCOVERY_RATE
from warehouse.reading import read
from warehouse.schema import tables_in

_QUERIES = {
    "effects": f"""
        select
            effects.*,
            label,
            good_direction,
            if(unit = 'share', 100, 1) as scale,
            coalesce(q_value < {FALSE_DISCOVERY_RATE}, false) as is_finding
        from results.effects
        inner join marts.dictionary on name = metric
        order by dictionary.rowid, effects.rowid
    """,
    "edges": "from results.edges",
    "nodes": "from results.nodes",
    "findings": """
        select model, sentence, coalesce(explanation, '') as explanation
        from results.findings order by model, rank
    """,
    "checks": "from results.checks order by passed, model nulls first",
    "size": """
        select
            count(distinct problem_id) as Problems,
            count(distinct prompt_id) as Prompts,
            count(distinct model) as Models,
            count(*) as Programs
        from marts.programs
        where passed is not null or ungraded_reason in ('no_response', 'no_tests')
    """,
    "spend": "select coalesce(sum(spend_usd), 0) as usd from marts.runs",
}


@dataclass(frozen=True)
class Results:
    effects: pd.DataFrame
    edges: pd.DataFrame
    nodes: pd.DataFrame
    findings: pd.DataFrame
    checks: pd.DataFrame
    size: pd.DataFrame
    spend: pd.DataFrame


def load_results(warehouse: Path) -> Results | None:
    with read(warehouse) as db:
        if "results.findings" not in tables_in(db, "results"):
            return None
        return Results(**{name: db.sql(query).df() for name, query in _QUERIES.items()})
