"""The terms of the features: each one's total effect, with the features that follow it let go.

The graph only says what to hold. The effect itself is measured, so a path too weak for an edge is
still counted, and a feature with no path gets an interval, not a certain zero. Assumes that no
unmeasured property of the prompt drives both the feature and the metric.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from analysis.estimates import Estimate
from analysis.feature_effects import FeatureEffect
from analysis.graph.data import STAND_IN, GraphData
from analysis.study import Observations, Study
from analysis.whatif.rewordings import rows_by_metrics
from analysis.whatif.slopes import SlopeFinder
from analysis.whatif.structure import Structure
from analysis.whatif.terms import NOTHING, Term
from analysis.within import Groups, as_columns

_NOT_IN_GRAPH = "the graph does not place `{}`, so none of the graph's features moves with it"


def shift_terms(
    model: str,
    study: Study,
    candidates: GraphData,
    structure: Structure,
    direct: Sequence[FeatureEffect],
) -> Iterator[Term]:
    rows = study.models[model]
    if not (needed := [candidates.nodes[i].name for i in candidates.tier("feature")]):
        return
    has_features = np.all([np.isfinite(rows.values[name]) for name in needed], axis=0)
    for its_rows, metrics in rows_by_metrics(rows.where(has_features), study):
        finder = SlopeFinder(its_rows, study.levels, structure.features)
        if not (metrics := list(filter(finder.varies, metrics))):
            continue
        features = [feature.name for feature in study.features if finder.varies(feature.name)]
        for speaker, causes in _by_speaker(its_rows, features, structure.features).items():
            if speaker is None:
                yield from _unplaced(finder, causes, metrics, structure)
            else:
                yield from _placed(finder, speaker, causes, metrics, structure, direct)


def _by_speaker(
    rows: Observations, features: Sequence[str], drawn: Sequence[str]
) -> dict[str | None, list[str]]:
    """Group features under the drawn one whose place they take, being it or very like it."""
    values = as_columns([rows.values[name] for name in features], len(rows))
    columns = Groups(rows.blocks).deviations(values)
    columns /= np.linalg.norm(columns, axis=0)
    places = [i for i, name in enumerate(features) if name in drawn]
    groups: dict[str | None, list[str]] = defaultdict(list)
    for name, likeness in zip(features, np.abs(columns.T @ columns[:, places]), strict=True):
        if name in drawn:
            groups[name].append(name)
        elif likeness.max(initial=0.0) >= STAND_IN:
            groups[features[places[likeness.argmax()]]].append(name)
        else:
            groups[None].append(name)
    return groups


def _unplaced(
    finder: SlopeFinder, causes: Sequence[str], metrics: Sequence[str], structure: Structure
) -> Iterator[Term]:
    for cause, slopes in finder.find(causes, metrics, structure.features).items():
        for metric, slope in slopes.items():
            yield Term(metric, cause, slope, caution=_NOT_IN_GRAPH.format(cause), is_core=False)


def _placed(
    finder: SlopeFinder,
    speaker: str,
    causes: Sequence[str],
    metrics: Sequence[str],
    structure: Structure,
    direct: Sequence[FeatureEffect],
) -> Iterator[Term]:
    held = structure.held(speaker)
    moved = [name for name in structure.features if name not in held]
    others = [finder.find(causes, metrics, each) for each in structure.held_otherwise(speaker)]
    for cause, slopes in finder.find(causes, [*metrics, *moved], held).items():
        curves = finder.find_curves(cause, metrics, held)
        for metric in metrics:
            slope = slopes[metric]
            slack = _slack(slope, [other[cause][metric] for other in others if cause in other])
            curve = curves.get(metric)
            line = curve.slope if curve else slope
            yield Term(metric, cause, line, slack=slack, is_core=cause == speaker)
            if curve:
                bend = Term(metric, cause, NOTHING, piece=0, is_core=False)
                one = replace(NOTHING, value=1.0)
                yield replace(bend, estimate=one, curve=[curve.shifts, curve.bend])
                yield replace(bend, piece=1, spare_error=1.0, curve=[curve.shifts, curve.error])
        for last_step in direct:
            via, metric = last_step.feature.name, last_step.metric.name
            if last_step.is_in_graph and via in moved and metric in metrics:
                yield Term(metric, cause, slopes[via] * last_step.estimate, via=via)


def _slack(slope: Estimate, others: Sequence[Estimate]) -> tuple[float, float]:
    """Return how far the interval must stretch on each side to hold the other intervals too."""
    own, *rest = (each.interval() for each in (slope, *others))
    return (
        min(each.low for each in (own, *rest)) - own.low,
        max(each.high for each in (own, *rest)) - own.high,
    )
