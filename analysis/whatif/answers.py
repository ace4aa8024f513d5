"""What a what-if returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from analysis.study import Measure

OBSERVED = (
    "Features were observed, not randomised: this assumes that no unmeasured property of the "
    "prompt drives both them and the metric."
)


@dataclass(frozen=True)
class Route:
    """The part of a change that passes through one feature. It is observed, never randomised."""

    causes: tuple[str, ...]  # as the graph names them
    feature: str
    label: str
    change: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Change:
    """What would happen to one metric of one model; `note` says why any number is missing."""

    model: str
    metric: Measure
    change: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    # Where 95% of single prompts land. The interval is only for their average.
    range_low: float | None = None
    range_high: float | None = None
    outside: tuple[str, ...] = ()  # the inputs that lie outside this model's data
    note: str | None = None
    routes: tuple[Route, ...] = ()  # strongest first

    @property
    def is_clear(self) -> bool:
        if self.ci_low is None or self.ci_high is None:
            return False
        return self.ci_low > 0 or self.ci_high < 0


@dataclass(frozen=True)
class FeatureChange:
    name: str
    label: str
    original: float | None
    value: float | None


@dataclass(frozen=True)
class Answer:
    changes: Sequence[Change]
    against: str
    notes: Sequence[str] = ()
    prompt: str | None = None  # the whole text that was judged
    features: Sequence[FeatureChange] = ()  # of that text


@dataclass(frozen=True)
class FeatureChoice:
    name: str
    label: str
    reach: float  # 99% of the study's rewordings moved it by no more than this
    in_graph: bool


@dataclass(frozen=True)
class Choices:
    models: Sequence[str]
    metrics: Sequence[Measure]
    factors: Mapping[str, Sequence[str]]  # the reference level first
    features: Sequence[FeatureChoice]
    problems: Sequence[str]  # those for which a prompt can be pasted


def cannot_predict(model: str, metric: Measure, reason: str) -> Change:
    return Change(model, metric, note=f"cannot predict: {reason}")


def strongest_first(routes: Sequence[Route]) -> tuple[Route, ...]:
    """Keep the routes that stand out from chance."""
    clear = [route for route in routes if route.ci_low > 0 or route.ci_high < 0]
    return tuple(sorted(clear, key=lambda route: -abs(route.change)))
