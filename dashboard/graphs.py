"""A model's causal graph as one table of links, and the paths through it."""

from dataclasses import replace

import pandas as pd

from analysis.phrases import listed
from dashboard.data import Warehouse
from dashboard.labels import Labels

# A link with no clear direction has no weight.
_LINKS = """
    select model, source, target, weight, confidence, required from results.edges
    union all
    select model, node, other_node, null, confidence, false from results.open_links
    order by all
"""


def load_links(warehouse: Warehouse) -> pd.DataFrame:
    return warehouse.query(_LINKS)


def load_tiers(warehouse: Warehouse) -> dict[str, str]:
    """Map every name that can be a node to `intention`, `feature` or `metric`."""
    names = warehouse.query("""
        select name, kind from marts.dictionary
        union all select factor || '=' || level, 'intention' from marts.factors
    """)
    return dict(zip(names.name, names.kind, strict=True))


def with_stand_ins(labels: Labels, warehouse: Warehouse, model: str) -> Labels:
    """Add to each node's description the near-duplicates that it speaks for in this graph."""
    descriptions = dict(labels.descriptions)
    query = "from results.nodes where model = ? and stand_ins is not null"
    for row in warehouse.query(query, model).itertuples():
        twins = listed([labels.of(name) for name in row.stand_ins.split(", ")], 4)
        descriptions[row.node] += f" It cannot be told apart from: {twins}."
    return replace(labels, descriptions=descriptions)


def paths_through(links: pd.DataFrame, node: str) -> list[bool]:
    """Mark the links that lead to the node or from it, and its own links of unknown direction."""
    rows = list(zip(links.source, links.target, links.weight.notna(), strict=True))
    arrows = [(source, target) for source, target, is_directed in rows if is_directed]
    after, before = _reached(node, arrows), _reached(node, [pair[::-1] for pair in arrows])
    return [
        source in after or target in before if is_directed else node in (source, target)
        for source, target, is_directed in rows
    ]


def _reached(node: str, arrows: list[tuple[str, str]]) -> set[str]:
    reached = {node}
    while further := {target for source, target in arrows if source in reached} - reached:
        reached |= further
    return reached
