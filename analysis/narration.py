"""What stands beneath a finding: why it happens, on which problems, and how other models differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from analysis.differences import Difference
from analysis.effects import Effect, is_discovery
from analysis.estimates import Estimate
from analysis.mediation import Explanation, Mediator
from analysis.phrases import amount, quoted, unit
from analysis.study import Level, Measure
from analysis.subgroups import Subgroup

_MEDIATORS_NAMED = 2


@dataclass(frozen=True)
class Narrator:
    explanations: Mapping[tuple[Level, Measure], Explanation]  # of one model
    subgroups: Sequence[Subgroup]
    differences: Sequence[Difference]

    def explain(self, finding: Effect) -> str:
        why = _why(self.explanations[finding.level, finding.metric])
        return " ".join([*self._where(finding), *self._other_models(finding), why])

    def _where(self, finding: Effect) -> Iterator[str]:
        groups = [each for each in self.subgroups if _is_same(each.effect, finding)]
        if any(is_discovery(group.q_value) for group in groups):
            sizes = [
                f"{_change(group.effect.estimate, finding.metric)} on {group.difficulty} problems"
                for group in groups
                if group.effect.estimate and group.effect.interval
            ]
            yield f"It depends on the problem: {', '.join(sizes)}."

    def _other_models(self, finding: Effect) -> Iterator[str]:
        others = [
            f"{_change(each.other.estimate, finding.metric)} for {each.other.model}"
            for each in self.differences
            if _is_same(each.effect, finding) and is_discovery(each.q_value) and each.other.estimate
        ]
        if others:
            yield f"It depends on the model: {', '.join(others)}."


def _is_same(one: Effect, other: Effect) -> bool:
    return (one.model, one.level, one.metric) == (other.model, other.level, other.metric)


def _why(explanation: Explanation) -> str:
    metric, named = explanation.metric, explanation.leading[:_MEDIATORS_NAMED]
    if not named:
        reason = explanation.note or "no feature of the prompt clearly carries the change"
        moved = [each for each in explanation.aligned if each.shift.interval().excludes_zero]
        example = f" The best candidate could be luck: {_route(moved[0], metric)}." if moved else ""
        return f"Why it happens is not known: {reason}.{example}"
    opening = "A lead to explore" if explanation.is_exploratory else "A likely reason"
    sentences = [f"{opening}: {', and '.join(_route(mediator, metric) for mediator in named)}."]
    if explanation.unexplained.interval().excludes_zero:
        sentences.append(
            f"The features leave {_change(explanation.unexplained, metric)} unexplained."
        )
    sentences.append(
        "This is a pattern in the prompts, not an experiment: something else that changes with "
        "these features may be the real cause."
    )
    return " ".join(sentences)


def _route(mediator: Mediator, metric: Measure) -> str:
    moves = "raises" if mediator.shift.value > 0 else "lowers"
    interval = mediator.effect.interval()
    low, high = (_number(x, mediator.effect, metric) for x in (interval.low, interval.high))
    return (
        f"it {moves} the prompt's {quoted(mediator.feature)}, which accounts for "
        f"{_change(mediator.effect, metric)} (very likely between {low} and {high})"
    )


def _change(estimate: Estimate, metric: Measure) -> str:
    return _number(estimate.value, estimate, metric) + unit(metric)


def _number(value: float, estimate: Estimate, metric: Measure) -> str:
    interval = estimate.interval()
    precision = max((interval.high - interval.low) / 4, abs(estimate.value) / 1000)
    return amount(value, metric, precision, signed=True)
