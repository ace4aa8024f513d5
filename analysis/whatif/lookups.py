"""What a what-if reads from the marts and the other results, each in one small query."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import duckdb

from analysis.whatif.answers import FeatureChoice, Route
from warehouse.schema import identifier, literal


class Original(NamedTuple):
    model: str
    prompt_id: str
    prompt: str


def read_models(db: duckdb.DuckDBPyConnection) -> list[str]:
    rows = db.sql("select distinct model from marts.observations order by all").fetchall()
    return [model for (model,) in rows]


def read_feature_labels(db: duckdb.DuckDBPyConnection) -> dict[str, str]:
    """Return every feature's label. Those that a graph draws come first."""
    rows = db.sql("""
        select name, coalesce(label, name) from marts.dictionary where kind = 'feature'
        order by name not in (select node from results.nodes), rowid
    """)
    return dict(rows.fetchall())


def read_feature_choices(db: duckdb.DuckDBPyConnection) -> list[FeatureChoice]:
    rows = db.sql("""
        select name, coalesce(label, name), min(reach), bool_or(in_graph) as is_drawn
        from results.whatif_spans join marts.dictionary on name = feature
        where name in (select cause from results.whatif_terms)
        group by name, label
        order by is_drawn desc, min(dictionary.rowid)
    """)
    return [FeatureChoice(*row) for row in rows.fetchall()]


def count_problems_with(db: duckdb.DuckDBPyConnection, levels: Mapping[str, str]) -> dict[str, int]:
    """Count, by model, the problems that have a prompt with all these levels."""
    has_all = " and ".join(f"{identifier(factor)} = ?" for factor in levels)
    query = f"select model, count(distinct problem_id) from marts.observations where {has_all}"
    return dict(db.execute(f"{query} group by model", list(levels.values())).fetchall())


def originals_sql(db: duckdb.DuckDBPyConnection) -> str:
    """Return a query for the observations that `Rewordings` takes as originals."""
    references = db.sql("select factor, level from marts.factors where is_reference").fetchall()
    at_reference = "".join(
        f" and coalesce({identifier(factor)} = {literal(level)}, true)"
        for factor, level in references
    )
    return f"""(
        select model, problem_id, prompt_id, prompt from (
            select model, o.problem_id, prompt_id,
                not coalesce(is_combination, false) {at_reference} as is_original
            from marts.observations as o
        )
        join (select prompt_id, prompt from marts.prompts) using (prompt_id)
        where prompt is not null
        qualify is_original or not bool_or(is_original) over (partition by model)
    )"""


def read_problems(db: duckdb.DuckDBPyConnection) -> list[str]:
    rows = db.sql(f"""
        select problem_id from marts.problems
        where problem_id in (select problem_id from {originals_sql(db)}) order by rowid
    """)
    return [problem_id for (problem_id,) in rows.fetchall()]


def read_originals(db: duckdb.DuckDBPyConnection, problem_id: str) -> list[Original]:
    query = f"select model, prompt_id, prompt from {originals_sql(db)} where problem_id = ?"
    return [Original(*row) for row in db.execute(f"{query} order by all", [problem_id]).fetchall()]


def read_mean_features(
    db: duckdb.DuckDBPyConnection, originals: Sequence[Original]
) -> dict[str, dict[str, float]]:
    """Return, by model, the mean of each feature that its originals have."""
    query = (
        "select prompt_id, * exclude (prompt_id) from marts.prompt_features where prompt_id in ?"
    )
    result = db.execute(query, [[original.prompt_id for original in originals]])
    names = [column[0] for column in result.description][1:]
    stored = {prompt_id: values for prompt_id, *values in result.fetchall()}
    known: dict[str, dict[str, list[float]]] = {each.model: defaultdict(list) for each in originals}
    for model, prompt_id, _ in originals:
        for name, value in zip(names, stored[prompt_id], strict=True):
            if value is not None:
                known[model][name].append(value)
    return {
        model: {name: fmean(values) for name, values in features.items()}
        for model, features in known.items()
    }


def read_routes(
    db: duckdb.DuckDBPyConnection,
    model: str,
    changes: Mapping[str, float],
    labels: Mapping[str, str],
) -> dict[str, list[Route]]:
    """Return, by metric, what the graph's features would carry if they all changed like this."""
    rows = db.execute(
        """select metric, feature, effect, ci_low, ci_high from results.feature_effects
        where model = ? and in_graph""",
        [model],
    )
    routes = defaultdict(list)
    for metric, feature, effect, low, high in rows.fetchall():
        if amount := changes.get(feature):
            low, high = sorted((amount * low, amount * high))
            label = labels.get(feature, feature)
            route = Route((feature,), feature, label, amount * effect, low, high)
            routes[metric].append(route)
    return routes
