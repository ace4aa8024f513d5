"""The answer for a prompt of the user's own, given how its features differ from the original's."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import duckdb
import numpy as np

from analysis.dictionary import read_metrics
from analysis.phrases import counted, listed
from analysis.study import WORD_COUNT, Measure
from analysis.whatif import lookups, tables
from analysis.whatif.answers import (
    OBSERVED,
    Answer,
    Change,
    FeatureChange,
    cannot_predict,
    strongest_first,
)
from analysis.whatif.predictor import Predictor
from analysis.whatif.rewordings import Span

Values = Mapping[str, float | None]

_ROUNDING = 1e-9
_NOTHING_TO_LEARN_FROM = "the study has too few free rewordings that change this metric"
_NO_SKILL = "on held-out problems, a prompt's features did not foretell this change"
_NO_ORIGINAL = "this model has no result for the problem's original"
_LIGHT_EDIT = (
    "this edit is lighter than 95% of the study's rewordings, so the interval allows for it to "
    "bring all or none of what rewording itself does"
)
_AVERAGE = (
    "The change and its interval are the average for prompts with features like these. One prompt "
    "lands anywhere in the range, and nothing here reads what the prompt means."
)


def answer_prompt(
    db: duckdb.DuckDBPyConnection,
    prompt: str,
    features: Values,
    originals: Sequence[lookups.Original],
) -> Answer:
    labels, metrics = lookups.read_feature_labels(db), read_metrics(db)
    predictors, spans = tables.read_predictors(db), tables.read_spans(db)
    baselines = lookups.read_mean_features(db, originals)
    changes = []
    for model in lookups.read_models(db):
        if not (own := {each.prompt for each in originals if each.model == model}):
            changes += [cannot_predict(model, metric, _NO_ORIGINAL) for metric in metrics]
        elif own == {prompt}:
            changes += [Change(model, metric, 0.0, 0.0, 0.0) for metric in metrics]
        else:
            moves = changes_in(features, baselines[model])
            routes = lookups.read_routes(db, model, moves, labels)
            outside = tuple(_beyond_spans(moves, spans[model]))
            for metric in metrics:
                predictor = predictors.get((model, metric.name))
                change = predicted_change(model, metric, predictor, moves, spans[model])
                shown = strongest_first(routes[metric.name]) if change.is_clear else ()
                changes.append(replace(change, outside=outside, routes=shown))

    before, notes = baselines[originals[0].model], [_AVERAGE, OBSERVED]
    if unknown := [name for name in labels if name not in features]:
        notes.append(
            f"{counted(len(unknown), 'feature')} cannot be worked out from a prompt's text alone, "
            f"and played no part: {listed(unknown)}."
        )
    is_one = len({each.prompt for each in originals if each.model == originals[0].model}) == 1
    return Answer(
        changes,
        "the original prompt" if is_one else "the average of the problem's reference prompts",
        notes,
        prompt,
        [
            FeatureChange(name, label, before.get(name), features[name])
            for name, label in labels.items()
            if name in features
        ],
    )


def changes_in(features: Values, original: Values) -> dict[str, float]:
    """Return the features that are known on both sides and differ."""
    return {
        name: value - before
        for name, value in features.items()
        if value is not None
        and (before := original.get(name)) is not None
        and not math.isclose(value, before, rel_tol=_ROUNDING)
    }


def predicted_change(
    model: str,
    metric: Measure,
    predictor: Predictor | None,
    changes: Mapping[str, float],
    spans: Mapping[str, Span],
) -> Change:
    if not predictor:
        return cannot_predict(model, metric, _NOTHING_TO_LEARN_FROM)
    # A line says nothing about what lies past the data, so it is not followed there.
    inputs = np.array(
        [
            min(max(changes.get(name, 0.0), spans[name].low), spans[name].high)
            for name in predictor.features
        ]
    )
    possible = metric.possible
    centre, change = 0.0, cannot_predict(model, metric, _NO_SKILL)
    if estimate := predictor.predict(inputs, depth := predictor.depth(inputs)):
        centre, note = estimate.value, _LIGHT_EDIT if depth < 1 else None
        extremes = [predictor.predict(inputs, 0), predictor.predict(inputs, 1)] if note else []
        intervals = [each.interval() for each in (estimate, *extremes) if each]
        margin = max(max(centre - each.low, each.high - centre) for each in intervals)
        low, high = possible(centre - margin), possible(centre + margin)
        change = Change(model, metric, possible(centre), low, high, note=note)
    return replace(
        change,
        range_low=possible(centre + predictor.residual_low),
        range_high=possible(centre + predictor.residual_high),
    )


def _beyond_spans(changes: Mapping[str, float], spans: Mapping[str, Span]) -> Iterator[str]:
    """Name the main features that moved further than in any prompt of the study.

    Among all the hundreds of features, a few of any new prompt's would.
    """
    for name, span in spans.items():
        change = changes.get(name, 0.0)
        is_inside = span.low - _ROUNDING <= change <= span.high + _ROUNDING
        if (span.in_graph or name == WORD_COUNT) and not is_inside:
            seen = f"{span.low:+.3g} to {span.high:+.3g}"
            yield f"`{name}` moves by {change:+.3g}, and in the study by {seen}"
