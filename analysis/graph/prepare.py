"""Choosing the rows and nodes of a model's graph, and saying what was left out and why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.graph.data import NEAR_DUPLICATE, GraphData, Node, edge_threshold
from analysis.graph.screening import screen_features
from analysis.phrases import counted, listed
from analysis.study import MIN_PROBLEMS, Check, Floats, Level, Observations, Study
from analysis.within import (
    Groups,
    as_columns,
    design_matrix,
    least_squares_weights,
    problems_comparing,
    residuals,
)

_MIN_SHARE_OF_ROWS = 0.75
_NOTHING_LEFT = 1e-6
_RARELY_VARIES = f"varying in fewer than {MIN_PROBLEMS} problems"

LeftOut = dict[str, list[str]]  # names, by reason


@dataclass(frozen=True)
class Prepared:
    data: GraphData | None  # None when no graph can be learned
    checks: Sequence[Check]


def prepare(model: str, study: Study) -> Prepared:
    left_out: LeftOut = {}
    # Of near-duplicates the first is kept, and a short label tends to be the plain one.
    features = sorted(study.features, key=lambda feature: (len(feature.label), feature.name))
    measures = [Node(feature.name, "feature", feature.label) for feature in features]
    measures += [Node(metric.name, "metric", metric.label) for metric in study.metrics]
    rows, measures = _complete_rows(study.models[model], measures, left_out)
    if (n_problems := len(Groups(rows.problems))) < MIN_PROBLEMS:
        reason = f"it needs {MIN_PROBLEMS} problems with two or more measured prompts"
        return _skipped(model, f"{reason}, and has {n_problems}")

    candidates = _within_problems(rows, study.levels, measures, left_out)
    if not candidates.tier("metric"):
        return _skipped(model, f"no metric varies in {MIN_PROBLEMS} or more problems")
    usable = _distinct_features(candidates, left_out)
    data = screen_features(candidates, usable)
    if not usable and not data.tier("intention"):
        return _skipped(model, f"no level or feature varies in {MIN_PROBLEMS} or more problems")

    detail = f"Learned from {len(rows):,} prompts of {n_problems:,} problems."
    detail += "".join(f" Left out, {why}: {listed(names)}." for why, names in left_out.items())
    screened = "Skipped: no feature is measured and varies enough, so the graph has none."
    if usable:
        kept = len(data.tier("feature"))
        screened = f"Screening kept {kept} of {counted(len(usable), 'usable feature')}."
    checks = [
        Check(model, "graph", True, detail),
        Check(model, "graph_features", bool(usable), screened),
    ]
    return Prepared(data, checks)


def _skipped(model: str, reason: str) -> Prepared:
    return Prepared(None, [Check(model, "graph", False, f"Skipped: {reason}.")])


def _complete_rows(
    rows: Observations, measures: Sequence[Node], left_out: LeftOut
) -> tuple[Observations, list[Node]]:
    """Keep the measures that cost few rows, and the rows that have them all.

    Filling gaps instead would blur a mediator, and its causes would gain edges to its effects.
    """
    measured = {node: rows.measured(node.name) for node in measures}
    complete = rows.measured(*(node.name for node in measures if node.tier == "feature"))
    if len(Groups(rows.comparable(complete).problems)) < MIN_PROBLEMS:
        complete = np.ones(len(rows), dtype=np.bool_)
    counts = {node: int((measured[node] & complete).sum()) for node in measures}
    most = max((counts[node] for node in measures if node.tier == "metric"), default=0)

    kept = set()
    for node in sorted(measures, key=lambda node: (node.tier != "metric", -counts[node])):
        if (complete & measured[node]).sum() >= max(_MIN_SHARE_OF_ROWS * most, 1):
            complete = complete & measured[node]
            kept.add(node)
        else:
            left_out.setdefault("too often unmeasured", []).append(node.name)
    return rows.comparable(complete & bool(most)), [node for node in measures if node in kept]


def _within_problems(
    rows: Observations, levels: Sequence[Level], measures: Sequence[Node], left_out: LeftOut
) -> GraphData:
    """Remove problems, the combination indicator and levels unfit to be nodes from every column."""
    problems, blocks = Groups(rows.problems), Groups(rows.blocks)
    design = design_matrix(rows, levels)
    _, identified, _ = least_squares_weights(design)
    n_compared = np.array(problems_comparing(rows, levels)).sum(axis=1).min(axis=0)
    is_node = identified & np.append(n_compared >= MIN_PROBLEMS, False)

    columns: dict[Node, Floats] = {}
    for i, level in enumerate(levels):
        if is_node[i]:
            columns[Node(level.node, "intention", level.node)] = design[:, i]
        elif rows.has(level.factor, level.name).any():
            reason = _RARELY_VARIES if identified[i] else "inseparable from other levels"
            left_out.setdefault(reason, []).append(level.node)
        else:
            left_out.setdefault("absent from these prompts", []).append(level.node)
    for node in measures:
        deviations = blocks.deviations(rows.values[node.name])
        if problems.varies(deviations).sum() >= MIN_PROBLEMS:
            columns[node] = deviations
        else:
            left_out.setdefault(_RARELY_VARIES, []).append(node.name)

    matrix = as_columns(list(columns.values()), len(rows))
    matrix = residuals(matrix / np.linalg.norm(matrix, axis=0), design[:, ~is_node])
    lengths = np.linalg.norm(matrix, axis=0)
    remains = lengths > _NOTHING_LEFT
    nodes = []
    for node, has_variation in zip(columns, remains, strict=True):
        if has_variation:
            nodes.append(node)
        else:
            left_out.setdefault("fixed by the levels", []).append(node.name)
    freedom = max(len(rows) - len(blocks) - int(design[:, ~is_node].any(axis=0).sum()), 1)
    return GraphData(
        nodes,
        np.asfortranarray(matrix[:, remains] / lengths[remains]),
        problems,
        freedom,
        edge_threshold(freedom, len(nodes)),
        np.ones(len(problems)),
    )


def _distinct_features(data: GraphData, left_out: LeftOut) -> list[int]:
    """Return the features that vary apart from the levels and from those before them."""
    intentions = data.tier("intention")
    kept: list[int] = []
    for feature in data.tier("feature"):
        name = data.nodes[feature].name
        explained = data.coefficients(feature, intentions) @ data.moments[intentions, feature]
        twins = [other for other in kept if abs(data.moments[feature, other]) >= NEAR_DUPLICATE]
        if explained >= NEAR_DUPLICATE**2:
            left_out.setdefault("fixed by the levels", []).append(name)
        elif twins:
            twin = data.nodes[twins[0]].name
            left_out.setdefault("as near-duplicates", []).append(f"{name} (of {twin})")
        else:
            kept.append(feature)
    return kept
