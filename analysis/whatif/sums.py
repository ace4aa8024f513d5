"""The answer for some levels and shifts: the sum of their stored terms."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import duckdb

from analysis.dictionary import read_factors, read_metrics
from analysis.phrases import counted
from analysis.study import MIN_PROBLEMS, REPHRASED, Level, Measure
from analysis.whatif import lookups, tables
from analysis.whatif.answers import OBSERVED, Answer, Change, Route, cannot_predict, strongest_first
from analysis.whatif.joint import Joint
from analysis.whatif.rewordings import Span
from analysis.whatif.terms import COMBINATION, JOINT, NOTHING, Term, total

_NO_SLOPE = "`{}` or the metric varies too little on its own, or is too often unmeasured"
_TOO_FAR = "no rewording in the study moved the feature that far"
_TOO_LARGE = "these effects add up to more than a share can change"
_NOT_A_SUM = "levels saturate or interact here, so this is not the sum of their effects"
_UNDECIDED = "the graph cannot tell which way some links run, and the interval allows for both"


def answer_sum(
    db: duckdb.DuckDBPyConnection, levels: Sequence[Level], shifts: Mapping[str, float]
) -> Answer:
    is_several = len(levels) > 1
    causes = [*(level.node for level in levels), *shifts, *[COMBINATION, JOINT] * is_several]
    terms, labels = tables.read_terms(db, causes), lookups.read_feature_labels(db)
    joints = tables.read_joints(db) if is_several else {}
    models, metrics = lookups.read_models(db), read_metrics(db)
    spans = tables.read_spans(db) if shifts else {}
    outside = _outside(db, models, levels)
    changes = []
    for model, metric in itertools.product(models, metrics):
        joint = joints.get((model, metric.name))
        change = summed_change(model, metric, terms[model], levels, shifts, joint, labels)
        shifted = [(s, shifts[name]) for name, s in spans.get(model, {}).items() if name in shifts]
        if any(abs(by) > max(-span.low, span.high) for span, by in shifted):
            change = cannot_predict(model, metric, _TOO_FAR)
        changes.append(replace(change, outside=(*outside[model], *_unusual(shifted))))
    return Answer(changes, _against(levels, shifts), list(_notes(levels, shifts)))


def is_against_original(levels: Sequence[Level]) -> bool:
    """Say whether the levels make a combination that is compared with the unrephrased original."""
    factors = {level.factor for level in levels if level.randomised}
    return REPHRASED in factors and len(factors) > 1


def summed_change(
    model: str,
    metric: Measure,
    terms: Sequence[Term],
    levels: Sequence[Level],
    shifts: Mapping[str, float],
    joint: Joint | None,
    labels: Mapping[str, str],
) -> Change:
    """Add up one model's terms. Several levels come with their `joint`."""
    if not (amounts := {level.node: 1.0 for level in levels} | dict(shifts)):
        return Change(model, metric, 0.0, 0.0, 0.0)
    terms = [term for term in terms if term.metric == metric.name]
    wholes = {term.cause: term for term in terms if term.via is None and term.piece is None}
    for cause in amounts:
        if cause not in wholes:
            return cannot_predict(model, metric, _NO_SLOPE.format(cause))
        if not wholes[cause].estimate:
            return cannot_predict(model, metric, f"for `{cause}`, {wholes[cause].no_interval}")
    asked = [wholes[cause] for cause in amounts]
    cautions = [term.caution for term in asked if term.caution]
    cautions += [_UNDECIDED] * any(any(term.slack) for term in asked)

    parts = []
    if joint:
        parts.append((Term(metric.name, JOINT, NOTHING, spare_error=1.0), joint.doubt(levels)))
    if joint and joint.weights:
        together = joint.amounts(levels)
        parts += [(term, float(together[term.piece or 0])) for term in terms if term.cause == JOINT]
        amounts, cautions = dict(shifts), [_NOT_A_SUM, *cautions]
    elif is_against_original(levels):
        # An intention's effect is against other rephrasings. Against the original, the prompt
        # also has whatever sets the random combinations apart from a plain rephrasing.
        amounts[COMBINATION] = 1.0
    parts += [
        (term, term.amount_in(amounts[term.cause])) for term in terms if term.cause in amounts
    ]

    summed = total([part for part in parts if part[0].via is None])
    value, low, high = map(metric.possible, summed)
    if value != summed[0] and (shifts or len(levels) > 1):
        return cannot_predict(model, metric, _TOO_LARGE)
    if reason := next((term.no_interval for term in asked if term.no_interval), None):
        return Change(model, metric, value, note=f"no interval: {reason}")
    change = Change(model, metric, value, low, high, note="; ".join(cautions) or None)
    return replace(change, routes=_routes(parts, labels)) if change.is_clear else change


def _routes(parts: Sequence[tuple[Term, float]], labels: Mapping[str, str]) -> tuple[Route, ...]:
    by_feature = defaultdict(list)
    for term, amount in parts:
        if term.via:
            by_feature[term.via].append((term, amount))
    return strongest_first(
        [
            Route(tuple(term.cause for term, _ in own), via, labels.get(via, via), *total(own))
            for via, own in by_feature.items()
        ]
    )


def _outside(
    db: duckdb.DuckDBPyConnection, models: Sequence[str], levels: Sequence[Level]
) -> dict[str, list[str]]:
    outside: dict[str, list[str]] = {model: [] for model in models}
    if len(levels) > 1:
        wanted = {level.factor: level.name for level in levels}
        if is_against_original(levels):
            every = (next(iter(each.values())) for each in read_factors(db).values())
            wanted = {each.factor: each.reference for each in every if each.randomised} | wanted
        counts = lookups.count_problems_with(db, wanted)
        for model in models:
            if (count := counts.get(model, 0)) < MIN_PROBLEMS:
                outside[model].append(f"this combination was tried on {counted(count, 'problem')}")
    return outside


def _unusual(shifted: Sequence[tuple[Span, float]]) -> Iterator[str]:
    for span, by in shifted:
        if abs(by) > span.reach:
            yield f"99% of rewordings moved `{span.feature}` by {span.reach:.3g} or less"
        elif not span.low <= by <= span.high:  # A prompt can grow far more than it can shrink.
            yield f"rewordings moved `{span.feature}` from {span.low:+.3g} to {span.high:+.3g}"


def _against(levels: Sequence[Level], shifts: Mapping[str, float]) -> str:
    if any(level.factor == REPHRASED and level.randomised for level in levels):
        return "the original prompt"
    if levels:
        references = ", ".join(f"{level.factor}={level.reference}" for level in levels)
        return f"{'a rephrasing' if _has_intention(levels) else 'a prompt'} with {references}"
    return "the same prompt without the shift" if shifts else "the reference levels"


def _notes(levels: Sequence[Level], shifts: Mapping[str, float]) -> Iterator[str]:
    if _has_intention(levels) and not is_against_original(levels):
        yield (
            "This is an average over the other intentions. "
            f"Set {REPHRASED}=yes as well to compare with the original prompt."
        )
    if len(levels) + len(shifts) > 1:
        yield "Unless a row says otherwise, its change is the sum of the separate effects."
    if not all(level.randomised for level in levels):
        yield "An imported factor was not randomised here: other things may have changed with it."
    if shifts:
        yield OBSERVED


def _has_intention(levels: Sequence[Level]) -> bool:
    return any(level.is_intention for level in levels)
