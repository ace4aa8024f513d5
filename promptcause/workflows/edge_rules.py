"""The edges that a study file forbids or requires, checked before anything is spent."""

import graphlib

from analysis.graph.rules import EdgeRules, Node, Pair, Tier, why_impossible
from ingest.inputs import Inputs
from ingest.study.loading import STUDY_FILE
from ingest.study.suggestions import suggest
from warehouse.dictionary import built_in_columns
from warehouse.errors import UserError

_DIRECTIONS = "Edges run from levels to features to metrics, or among features, or among metrics."


def edge_rules(inputs: Inputs) -> EdgeRules:
    settings, nodes = inputs.study.settings.analysis, _nodes(inputs)
    rules = EdgeRules(
        tuple((source, target) for source, target in settings.forbidden_edges),
        tuple((source, target) for source, target in settings.required_edges),
    )
    where = f"{inputs.study.folder / STUDY_FILE}, key analysis."
    for key, pairs in (("forbidden_edges", rules.forbidden), ("required_edges", rules.required)):
        for pair in pairs:
            _check_edge(pair, nodes, where + key)
    _check_consistency(rules, where + "required_edges")
    return rules


def _nodes(inputs: Inputs) -> dict[str, Node]:
    """Return every possible node. Features come last, since a listing has no room for them all."""
    tiers: dict[str, Tier] = {
        f"{factor.name}={level}": "intention"
        for factor in (*inputs.study.factors, *inputs.imported.factors.values())
        for level in factor.levels
        if level != factor.reference
    }
    kinds = {name: column["kind"] for name, column in inputs.imported.columns.items()}
    kinds |= built_in_columns()
    tiers |= {name: "metric" for name in sorted(kinds) if kinds[name] == "metric"}
    tiers |= {name: "feature" for name in sorted(kinds) if kinds[name] == "feature"}
    return {name: Node(name, tier, name) for name, tier in tiers.items()}


def _check_edge(pair: Pair, nodes: dict[str, Node], where: str) -> None:
    for name in pair:
        if name not in nodes:
            raise UserError(
                f"there is no node {name!r}.",
                where=where,
                fix=f"{suggest(name, nodes)} A node is a metric, a feature (see marts.dictionary), "
                "or `factor=level` for a level other than the reference.",
            )
    source, target = pair
    if reason := why_impossible(nodes[source], nodes[target]):
        valid = [name for name, node in nodes.items() if not why_impossible(nodes[source], node)]
        raise UserError(
            f"there can be no edge from {source!r} to {target!r}: {reason}.",
            where=where,
            fix=f"take it out, or as its target {suggest('', valid)} {_DIRECTIONS}",
        )


def _check_consistency(rules: EdgeRules, where: str) -> None:
    order: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for source, target in rules.required:
        if (source, target) in rules.forbidden:
            raise UserError(
                f"the edge from {source!r} to {target!r} is both required and forbidden.",
                where=where,
                fix="take it out of one of the two lists.",
            )
        order.add(target, source)
    try:
        order.prepare()
    except graphlib.CycleError as error:
        raise UserError(
            f"the required edges run in a circle: {' -> '.join(error.args[1])}.",
            where=where,
            fix="take one of them out.",
        ) from error
