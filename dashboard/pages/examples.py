"""From an effect to the problems behind it: all of them counted, then any one in full."""

import numpy as np
import pandas as pd
import streamlit as st

from analysis.phrases import counted
from dashboard.comparisons import Comparison, compared_prompts, problem_changes
from dashboard.data import Warehouse
from dashboard.labels import Labels, load_labels
from dashboard.markup import render
from dashboard.pages.example_pair import show_pair
from dashboard.results import load_effects
from dashboard.selection import choose, choose_name, when_chosen
from dashboard.widgets import empty, heading, section

_MOST_BARS = 200
# By good direction and the sign of a problem's change: what became of it, and the class of colour.
_GROUPS = {
    "higher": {-1: ("got worse", "worse"), 1: ("got better", "better")},
    "lower": {-1: ("got better", "better"), 1: ("got worse", "worse")},
}
_NEITHER = {-1: ("went down", "changed"), 1: ("went up", "changed")}
_SAME = {0: ("stayed the same", "unclear")}


def show(warehouse: Warehouse) -> None:
    heading("Examples", "The problems behind an effect, with their prompts, programs and tests.")
    # The leading finding comes first, and so is what the page opens with.
    effects = load_effects(warehouse).dropna(subset="effect").sort_values(["rank", "q_value"])
    if effects.empty:
        advice = "Examples need problems that have results under two levels of a factor."
        empty("Nothing to compare", advice)
        return
    labels = load_labels(warehouse)
    effect = _choose_effect(effects, labels)
    comparison = Comparison(*effect[list(Comparison._fields)])
    prompts = compared_prompts(warehouse, comparison)
    if prompts.empty:
        advice = "No problem has both this wording and its reference: its effect is indirect."
        empty("No direct comparison", advice)
        return
    problems = problem_changes(prompts)
    problems["sign"] = np.sign(problems.change).astype(int)
    groups = dict(sorted((_GROUPS.get(effect.good_direction, _NEITHER) | _SAME).items()))
    overview = st.container()
    section("One problem", "Each list opens on a typical case, not on the most striking one.")
    problem_id = _choose_problem(problems, groups, effect, labels)
    with overview:
        _show_overview(problems, problem_id, groups, effect, labels)
    its_prompts = prompts[prompts.problem_id == problem_id]
    show_pair(warehouse, comparison, its_prompts, problems.change[problem_id])


def _choose_effect(effects: pd.DataFrame, labels: Labels) -> pd.Series:
    models, wordings, metrics = st.columns(3)
    with models:
        model = choose("Model", "model", sorted(set(effects.model)), default=effects.model.iloc[0])
    effects = effects[effects.model == model]
    with wordings:
        levels = {each.node: (each.factor, each.level) for each in effects.itertuples()}
        effects = effects[effects.node == _choose_level(levels, labels)]
    with metrics:
        names = labels.in_order(effects.metric)
        metric = choose_name("Metric", "metric", names, labels, default=effects.metric.iloc[0])
    return effects[effects.metric == metric].iloc[0]


def _choose_level(levels: dict[str, tuple[str, str]], labels: Labels) -> str:
    """One list for the two keys of the address, `factor` and `level`."""
    wanted = f"{st.query_params.get('factor')}={st.query_params.get('level')}"
    st.session_state["example_level"] = wanted if wanted in levels else next(iter(levels))

    def write() -> None:
        factor, level = levels[st.session_state["example_level"]]
        st.query_params.update(factor=factor, level=level)

    chosen: str = st.selectbox(
        "Wording",
        sorted(levels),
        format_func=labels.of,
        key="example_level",
        on_change=when_chosen(write),
    )
    return chosen


def _choose_problem(
    problems: pd.DataFrame, groups: dict[int, tuple[str, str]], effect: pd.Series, labels: Labels
) -> str:
    counts = problems.sign.value_counts()
    names = {
        str(sign): f"{counts[sign]:,} that {groups[sign][0]}" for sign in groups if sign in counts
    }
    left, middle, right = st.columns(3, vertical_alignment="bottom")
    with left:
        sign = choose("Among the", "moved", names, default=str(int(np.sign(effect.effect))))
    group = problems[problems.sign == int(sign)].sort_values(
        "change", key=abs, ascending=False, kind="stable"
    )
    ids = list(group.index)
    options = {
        key: f"{key}  ({labels.change(effect.metric, change)})"
        for key, change in group.change.items()
    }
    with middle:
        problem_id = choose("Problem", "problem", options, default=ids[len(ids) // 2])
    with right, st.container(horizontal=True):
        for label, step in (("Previous", -1), ("Next", 1)):
            neighbour = ids[(ids.index(problem_id) + step) % len(ids)]
            st.button(label, on_click=st.query_params.update, args=[{"problem": neighbour}])
    return problem_id


def _show_overview(
    problems: pd.DataFrame,
    problem_id: str,
    groups: dict[int, tuple[str, str]],
    effect: pd.Series,
    labels: Labels,
) -> None:
    spaced = np.linspace(0, len(problems) - 1, min(len(problems), _MOST_BARS)).round().astype(int)
    bars = problems.iloc[sorted({*spaced, problems.index.get_loc(problem_id)})]
    overview = render(
        "problem_changes.html",
        effect=effect,
        labels=labels,
        total=counted(len(problems), "problem"),
        counts=problems.sign.value_counts().to_dict(),
        groups=groups,
        bars=list(bars.itertuples()),
        is_thinned=len(bars) < len(problems),
        high=max(0, problems.change.max()),
        low=min(0, problems.change.min()),
        chosen=problem_id,
    )
    st.html(overview)
