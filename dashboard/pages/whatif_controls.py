"""The What-if page's controls. Like every other choice, theirs live in the URL."""

import math
import re

import streamlit as st

from analysis.study import REPHRASED
from analysis.whatif.answers import Choices, FeatureChoice
from dashboard.data import Warehouse
from dashboard.labels import Labels
from dashboard.selection import bind, choose, choose_several, selected
from dashboard.widgets import as_code, html, note
from promptcause.workflows.whatif import Question, original_prompt

_SLIDERS_AT_FIRST = 3
_STEPS_EACH_WAY = 20
_ABOUT_REPHRASING = (
    "An intention is given to a rephraser. With this on, the change includes what rephrasing "
    "itself does, and so is measured against the original prompt."
)


def set_levels(
    warehouse: Warehouse, choices: Choices, labels: Labels, model: str
) -> dict[str, str]:
    """Return the levels other than references. The page opens on the model's leading finding."""
    leading = warehouse.query(
        """
        select factor, level from results.findings
        where model = ? and factor is not null order by rank limit 1
        """,
        model,
    )
    defaults = dict(zip(leading.factor, leading.level, strict=True))
    is_switch = {factor: list(each[1:]) == ["yes"] for factor, each in choices.factors.items()}
    chosen = {}
    for kind, control in ((False, _choose_level), (True, _switch_level)):
        factors = [factor for factor in choices.factors if is_switch[factor] == kind]
        for start in range(0, len(factors), 2):
            row = factors[start : start + 2]
            for factor, column in zip(row, st.columns(min(2, len(factors))), strict=False):
                levels = list(choices.factors[factor])
                with column:
                    level = control(factor, levels, defaults.get(factor), labels)
                if level != levels[0]:
                    chosen[factor] = level
    return chosen


def _choose_level(factor: str, levels: list[str], default: str | None, labels: Labels) -> str:
    key = f"set.{factor}"
    hover = as_code(labels.hover(f"{factor}={selected(key, levels, default)}"))
    return choose(_as_label(factor.capitalize()), key, levels, default=default, help=hover)


def _switch_level(factor: str, levels: list[str], default: str | None, labels: Labels) -> str:
    key, node = f"set.{factor}", f"{factor}={levels[1]}"
    is_on = st.toggle(
        _as_label(factor.capitalize()),
        help=_ABOUT_REPHRASING if factor == REPHRASED else as_code(labels.hover(node)),
        **bind(key, selected(key, levels, default) == levels[1], levels.__getitem__),
    )
    return levels[is_on]


def shift_features(choices: Choices, labels: Labels) -> dict[str, float]:
    features = {each.name: each for each in choices.features if each.reach > 0}
    if not features:
        return {}
    html('<div class="pc-side"><h3>{}</h3></div>', "Shift features of the text")
    in_graph = [name for name, each in features.items() if each.in_graph]
    options = {name: labels.of(name) for name in features}
    names = choose_several("Features", "features", options, default=in_graph[:_SLIDERS_AT_FIRST])
    return {name: shift for name in names if (shift := _slide(features[name], labels))}


def _slide(feature: FeatureChoice, labels: Labels) -> float:
    decimals = -math.floor(math.log10(feature.reach / _STEPS_EACH_WAY))
    step, reach = 10.0**-decimals, round(float(feature.reach), decimals)
    key = f"shift.{feature.name}"
    try:
        wanted = float(st.query_params.get(key, 0))
    except ValueError:
        wanted = 0.0
    shift: float = st.slider(
        _as_label(labels.of(feature.name)),
        -reach,
        reach,
        step=step,
        format=f"%+.{max(0, decimals)}f",
        help=as_code(labels.hover(feature.name)),
        **bind(key, wanted if abs(wanted) <= reach else 0.0),
    )
    return round(shift, decimals)


def edit_prompt(warehouse: Warehouse, choices: Choices) -> Question:
    if not choices.problems:
        note("This takes the problems' own statements, which [problems] in study.toml names.")
        return Question()
    problem_id = choose("Problem", "problem", choices.problems)
    original = original_prompt(warehouse.path, problem_id)
    # An edit belongs to its problem, and is not carried over to another.
    is_edited = st.query_params.get("edited") == problem_id
    st.session_state["whatif_prompt"] = st.query_params.get("prompt") if is_edited else original

    def write() -> None:
        text = st.session_state["whatif_prompt"]
        st.query_params.update(problem=problem_id, edited=problem_id, prompt=text)

    with st.form("prompt", border=False):
        prompt = st.text_area("Prompt", key="whatif_prompt", height=360) or ""
        with st.container(horizontal=True):
            st.form_submit_button("Predict", type="primary", on_click=write)
            st.form_submit_button("Back to the original", on_click=_forget_edit)
    return Question() if prompt == original else Question(prompt=prompt, problem_id=problem_id)


def _forget_edit() -> None:
    st.query_params.pop("edited", None)


def _as_label(words: str) -> str:
    """A label is Markdown, so any but plain words are set as code."""
    return words if re.fullmatch(r"[A-Za-z][A-Za-z0-9 ,'()%-]*", words) else as_code(words)
