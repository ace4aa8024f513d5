"""The answer for some levels and shifts: the sum of their stored terms."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import duckdb

from analysis.phrases import counted
from analysis.study import MIN_PROBLEMS, REPHRASED, Level, Measure
from analysis.whatif import lookups, tables
from analysis.whatif.answers import OBSERVED, Answer, Change, Route, cannot_predict, strongest_first
from analysis.whatif.terms import COMBINATION, Term, total

_NO_SLOPE = "`{}` or the metric varies too little on its own, or is too often unmeasured"
_UNDECIDED = "the graph cannot tell which way some links run, and the interval allows for both"


def answer_sum(
    db: duckdb.DuckDBPyConnection, levels: Sequence[Level], shifts: Mapping[str, float]
) -> Answer:
    amounts = amounts_of(levels, shifts)
    terms, labels = tables.read_terms(db, amounts), lookups.read_feature_labels(db)
    models, metrics = lookups.read_models(db), lookups.read_metrics(db)
    outside = _outside(db, models, levels, shifts)
    changes = [
        replace(
            summed_change(model, metric, terms[model], amounts, labels),
            outside=tuple(outside[model]),
        )
        for model in models
        for metric in metrics
    ]
    return Answer(changes, _against(levels, shifts), list(_notes(levels, shifts)))


def amounts_of(levels: Sequence[Level], shifts: Mapping[str, float]) -> dict[str, float]:
    """Return how much of each cause a question holds.

    An intention's effect is against other rephrasings. Set against the original, the prompt also
    has whatever sets the random combinations apart from a plain rephrasing. Other sums of levels
    hold none of that term, and still heed its caution.
    """
    amounts = {level.node: 1.0 for level in levels} | dict(shifts)
    if len(levels) > 1:
        amounts[COMBINATION] = float(is_against_original(levels))
    return amounts


def is_against_original(levels: Sequence[Level]) -> bool:
    """Say whether the levels make a combination that is compared with the unrephrased original."""
    factors = {level.factor for level in levels if level.randomised}
    return REPHRASED in factors and len(factors) > 1


def summed_change(
    model: str,
    metric: Measure,
    terms: Sequence[Term],
    amounts: Mapping[str, float],
    labels: Mapping[str, str],
) -> Change:
    """Add up one model's terms for one metric."""
    if not amounts:
        return Change(model, metric, 0.0, 0.0, 0.0)
    own = [term for term in terms if term.metric == metric.name and term.cause in amounts]
    wholes = {term.cause: term for term in own if term.via is None}
    for cause in amounts:
        if cause not in wholes:
            return cannot_predict(model, metric, _NO_SLOPE.format(cause))
        if not wholes[cause].estimate:
            return cannot_predict(model, metric, f"for `{cause}`, {wholes[cause].no_interval}")

    parts = [term for term in wholes.values() if amounts[term.cause]]
    value, low, high = total(parts, amounts)
    if reason := next((term.no_interval for term in parts if term.no_interval), None):
        return Change(model, metric, value, note=f"no interval: {reason}")
    cautions = [term.caution for term in wholes.values() if term.caution]
    cautions += [_UNDECIDED] * any(any(term.slack) for term in parts)
    change = Change(model, metric, value, low, high, note="; ".join(cautions) or None)
    return replace(change, routes=_routes(own, amounts, labels)) if change.is_clear else change


def _routes(
    terms: Sequence[Term], amounts: Mapping[str, float], labels: Mapping[str, str]
) -> tuple[Route, ...]:
    by_feature = defaultdict(list)
    for term in terms:
        if term.via:
            by_feature[term.via].append(term)
    return strongest_first(
        [
            Route(tuple(t.cause for t in parts), via, labels.get(via, via), *total(parts, amounts))
            for via, parts in by_feature.items()
        ]
    )


def _outside(
    db: duckdb.DuckDBPyConnection,
    models: Sequence[str],
    levels: Sequence[Level],
    shifts: Mapping[str, float],
) -> dict[str, list[str]]:
    outside: dict[str, list[str]] = {model: [] for model in models}
    if len(levels) > 1:
        wanted = {level.factor: level.name for level in levels}
        if is_against_original(levels):
            every = (next(iter(each.values())) for each in lookups.read_factors(db).values())
            wanted = {each.factor: each.reference for each in every if each.randomised} | wanted
        counts = lookups.count_problems_with(db, wanted)
        for model in models:
            if (count := counts.get(model, 0)) < MIN_PROBLEMS:
                outside[model].append(f"this combination was tried on {counted(count, 'problem')}")
    for model, spans in (tables.read_spans(db, shifts) if shifts else {}).items():
        outside.setdefault(model, []).extend(
            f"99% of rewordings moved `{name}` by {span.reach:.3g} or less"
            for name, span in spans.items()
            if abs(shifts[name]) > span.reach
        )
    return outside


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
        yield "The change is the sum of the separate effects."
    if not all(level.randomised for level in levels):
        yield "An imported factor was not randomised here: other things may have changed with it."
    if shifts:
        yield OBSERVED


def _has_intention(levels: Sequence[Level]) -> bool:
    return any(
        level.randomised and not level.is_template and level.factor != REPHRASED for level in levels
    )
