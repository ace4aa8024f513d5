"""The tables that the pages show."""

from types import SimpleNamespace

from analysis.effects import FALSE_DISCOVERY_RATE
from dashboard.data import Warehouse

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


def load_results(warehouse: Warehouse) -> SimpleNamespace:
    return SimpleNamespace(**{name: warehouse.query(query) for name, query in _QUERIES.items()})
