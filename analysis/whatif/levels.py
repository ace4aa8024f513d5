"""The terms of the levels: the experiment's own effects, so that a what-if agrees with them."""

from collections.abc import Iterator, Mapping, Sequence

from analysis.effects import Effect
from analysis.mediation import Explanation
from analysis.regression import Regression
from analysis.study import Level, Measure, Study
from analysis.whatif.rewordings import rows_by_metrics
from analysis.whatif.terms import COMBINATION, NOTHING, Term
from analysis.within import Groups, design_matrix


def level_terms(
    model: str,
    study: Study,
    effects: Sequence[Effect],
    explanations: Mapping[tuple[Level, Measure], Explanation],
) -> Iterator[Term]:
    for effect in (each for each in effects if each.model == model):
        yield Term(effect.metric.name, effect.level.node, effect.estimate, no_interval=effect.note)
    for (level, metric), explanation in explanations.items():
        for mediator in (each for each in explanation.mediators if each.slope.is_in_graph):
            yield Term(metric.name, level.node, mediator.effect, via=mediator.feature.name)

    rows = study.models[model].only(*(metric.name for metric in study.metrics))
    for its_rows, metrics in rows_by_metrics(rows, study):
        regression = Regression(design_matrix(its_rows, study.levels), its_rows.problems)
        for name in metrics:
            found = regression.fit(Groups(its_rows.blocks).deviations(its_rows.values[name]))[-1]
            # Where the indicator has no coefficient of its own, the levels' effects include it.
            yield Term(name, COMBINATION, found.estimate if found else NOTHING)
