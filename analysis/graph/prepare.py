"""Choosing the rows and nodes of a model's graph, and saying what was left out and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.graph.data import NEAR_DUPLICATE, GraphData, edge_threshold
from analysis.graph.rules import NO_RULES, EdgeRules, Node, edge_masks
from analysis.phrases import counted, listed
from analysis.readability import is_incidental
from analysis.study import MIN_PROBLEMS, WORD_COUNT, Check, Floats, Level, Observations, Study
from analysis.within import (
    Groups,
    as_columns,
    decompose,
    design_matrix,
    problems_comparing,
    residuals,
)

# The share of rows that a tier's columns may cost. A feature's gaps are seldom random (short
# prompts have no adverbs to measure), and there are hundreds more to take its place.
_AFFORDABLE_LOSS = {"metric": 0.25, "feature": 0.05}
_ONLY_TOKENISATION = 0.001  # of the variance in a word count that a template fixes
_NOTHING_LEFT = 1e-6
_RARELY_VARIES = f"varying in fewer than {MIN_PROBLEMS} problems"

LeftOut = dict[str, list[str]]  # names, by reason


@dataclass(frozen=True)
class Prepared:
    data: GraphData | None  # every candidate node; None when no graph can be learned
    checks: Sequence[Check]


def prepare(model: str, study: Study, rules: EdgeRules = NO_RULES) -> Prepared:
    left_out: LeftOut = {}
    # Of near-duplicates the first is kept, and a short label tends to be the plain one.
    named = rules.names
    features = sorted(
        study.features,
        key=lambda each: (each.name not in named, is_incidental(each), len(each.label), each.name),
    )
    if _has_only_templates(study.models[model], study.levels):
        left_out["fixed by the templates"] = [feature.name for feature in features]
        features = []
    measures = [Node(feature.name, "feature", feature.label) for feature in features]
    measures += [Node(metric.name, "metric", metric.label) for metric in study.metrics]
    rows, measures = _complete_rows(study.models[model], measures, left_out)
    if (n_problems := len(Groups(rows.problems))) < MIN_PROBLEMS:
        reason = f"it needs {MIN_PROBLEMS} problems with two or more measured prompts"
        return _skipped(model, f"{reason}, and has {n_problems}")

    candidates = _within_problems(rows, study.levels, measures, rules, left_out)
    if not candidates.tier("metric"):
        return _skipped(model, f"no metric varies in {MIN_PROBLEMS} or more problems")
    usable = _distinct_features(candidates, left_out)
    data = candidates.with_features(usable)
    if not usable and not data.tier("intention"):
        return _skipped(model, f"no level or feature varies in {MIN_PROBLEMS} or more problems")

    detail = f"Learned from {len(rows):,} prompts of {n_problems:,} problems."
    detail += "".join(
        f" Left out, {why}: {listed(names)}." for why, names in left_out.items() if names
    )
    screened = f"The graph could draw on {counted(len(usable), 'distinct feature')}."
    if not usable:
        screened = "Skipped: no feature is measured and varies on its own, so the graph has none."
    checks = [
        Check(model, "graph", True, detail),
        Check(model, "graph_features", bool(usable), screened),
        *_check_rules(model, data, rules),
    ]
    return Prepared(data, checks)


def _has_only_templates(rows: Observations, levels: Sequence[Level]) -> bool:
    """Then a problem and its levels fix the prompt, and no feature can be told from the levels."""
    used = [level for level in levels if rows.has(level.factor, level.name).any()]
    if used and all(level.is_template for level in used):
        return True
    # An imported template gives itself away by adding as many words to every problem.
    if WORD_COUNT not in rows.values or not len(rows := rows.complete(WORD_COUNT)):
        return False
    changes = Groups(rows.blocks).deviations(rows.values[WORD_COUNT])
    unexplained = residuals(changes, design_matrix(rows, levels))
    return bool(unexplained @ unexplained < _ONLY_TOKENISATION * (changes @ changes))


def _check_rules(model: str, data: GraphData, rules: EdgeRules) -> Iterator[Check]:
    unmet = [
        f"{source} -> {target}"
        for source, target in rules.required
        if source not in data.places or target not in data.places
    ]
    if unmet:
        detail = f"Not drawn, because one end was left out of the graph: {listed(unmet)}."
        yield Check(model, "required_edges", False, detail)
    elif rules.required:
        yield Check(model, "required_edges", True, "Every required edge is in the graph.")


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
    for tier, loss in _AFFORDABLE_LOSS.items():
        needed = max((1 - loss) * min(most, complete.sum()), 1)
        for node in sorted(measures, key=lambda node: -counts[node]):
            if node.tier == tier and (complete & measured[node]).sum() >= needed:
                complete = complete & measured[node]
                kept.add(node)
    left_out["too often unmeasured"] = [node.name for node in measures if node not in kept]
    return rows.comparable(complete & bool(most)), [node for node in measures if node in kept]


def _within_problems(
    rows: Observations,
    levels: Sequence[Level],
    measures: Sequence[Node],
    rules: EdgeRules,
    left_out: LeftOut,
) -> GraphData:
    """Remove problems, the combination indicator and levels unfit to be nodes from every column."""
    problems, blocks = Groups(rows.problems), Groups(rows.blocks)
    design = design_matrix(rows, levels)
    _, _, identified = decompose(design)
    n_compared = np.array(problems_comparing(rows, levels)).sum(axis=1).min(axis=0)
    is_node = identified & np.append(n_compared >= MIN_PROBLEMS, False)

    columns: dict[Node, Floats] = {}
    for i, level in enumerate(levels):
        if is_node[i]:
            columns[Node(level.node, "intention", level.node, level.factor)] = design[:, i]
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

    candidates = list(columns)
    matrix = as_columns([columns.pop(node) for node in candidates], len(rows))
    matrix /= np.linalg.norm(matrix, axis=0)
    matrix = residuals(matrix, design[:, ~is_node])
    lengths = np.linalg.norm(matrix, axis=0)
    remains = lengths > _NOTHING_LEFT
    nodes = []
    for node, has_variation in zip(candidates, remains, strict=True):
        if has_variation:
            nodes.append(node)
        else:
            left_out.setdefault("fixed by the levels", []).append(node.name)
    freedom = max(len(rows) - len(blocks) - int(design[:, ~is_node].any(axis=0).sum()), 1)
    matrix = np.asfortranarray(matrix[:, remains])
    matrix /= lengths[remains]
    return GraphData(
        nodes,
        matrix,
        problems,
        freedom,
        edge_threshold(freedom, len(nodes)),
        np.ones(len(problems)),
        *edge_masks(nodes, matrix, rules),
    )


def _distinct_features(data: GraphData, left_out: LeftOut) -> list[int]:
    """Return the features that vary apart from the levels and from those before them."""
    intentions = data.tier("intention")
    kept: list[int] = []
    for feature in data.tier("feature"):
        name = data.nodes[feature].name
        explained = data.coefficients(feature, intentions) @ data.moments[intentions, feature]
        twins = np.compress(np.abs(data.moments[feature, kept]) >= NEAR_DUPLICATE, kept).tolist()
        if explained >= NEAR_DUPLICATE**2:
            left_out.setdefault("fixed by the levels", []).append(name)
        elif twins:
            twin = data.nodes[twins[0]].name
            left_out.setdefault("as near-duplicates", []).append(f"{name} (of {twin})")
        else:
            kept.append(feature)
    return kept
