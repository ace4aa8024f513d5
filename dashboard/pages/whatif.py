"""What would happen to every metric under another wording, as the controls move."""

import functools
from collections import defaultdict

import streamlit as st

from analysis.whatif.answers import Answer, Change, Choices
from dashboard.data import Warehouse
from dashboard.labels import Labels, load_labels, number
from dashboard.markup import render
from dashboard.pages.whatif_controls import edit_prompt, set_levels, shift_features
from dashboard.pages.whatif_trial import offer_trial, show_trial
from dashboard.results import KEY, load_effects
from dashboard.selection import choose, switch
from dashboard.theme import Verdict, verdict_of
from dashboard.widgets import empty, failure, heading, note
from promptcause.workflows.whatif import Question, ask, list_choices
from warehouse.errors import UserError

_MODES = {"wording": "Change the wording", "prompt": "Edit a prompt"}


def show(warehouse: Warehouse) -> None:
    heading("What-if", "Change the wording, and see what the study predicts for the code.")
    choices, labels = _choices(warehouse), load_labels(warehouse)
    if not choices.models:
        empty("Nothing to predict from", "No model has results yet.", "promptcause run DIR")
        return
    controls, results = st.columns([2, 3], gap="large")
    with controls:
        model = choose("Model", "model", choices.models)
        if switch("What to change", "change", _MODES, hide_label=True) == "prompt":
            question = edit_prompt(warehouse, choices)
        else:
            levels = set_levels(warehouse, choices, labels, model)
            question = Question(levels=levels, shifts=shift_features(choices, labels))
    with results:
        if not (question.levels or question.shifts or question.prompt):
            empty(
                "Nothing is changed yet", "Use a control on the left, and the answer appears here."
            )
            return
        try:
            with st.spinner("Predicting"):
                answer = _ask(warehouse, question)
        except UserError as error:
            failure(error.what, error.fix)
            return
        _show_prediction(warehouse, question, answer, model)
        _show_features(answer, labels)
    with controls:
        trial = offer_trial(warehouse, choices, question, answer, model)
    if trial:
        show_trial(warehouse, question, answer, *trial)


@functools.lru_cache(maxsize=4)
def _choices(warehouse: Warehouse) -> Choices:
    return list_choices(warehouse.path)


def _ask(warehouse: Warehouse, question: Question) -> Answer:
    """Ask again only for a new question, since a pasted prompt is parsed each time."""
    if st.session_state.get("whatif_asked") != (warehouse, question):
        st.session_state["whatif_answer"] = ask(warehouse.path, question)
        st.session_state["whatif_asked"] = warehouse, question
    answer: Answer = st.session_state["whatif_answer"]
    return answer


def _show_prediction(warehouse: Warehouse, question: Question, answer: Answer, model: str) -> None:
    labels = load_labels(warehouse)
    changes = {each.metric.name: each for each in answer.changes if each.model == model}
    rows, left_out = [], defaultdict(list)
    for name in labels.in_order(changes):
        each = changes[name]
        if each.ci_low is None and each.range_low is None:
            left_out[each.note].append(each)
        else:
            rows.append((each, *_judge(warehouse, question, each), _reach(warehouse, each)))
    prediction = render(
        "prediction.html",
        against=answer.against,
        rows=rows,
        has_ranges=any(each.range_low is not None for each in changes.values()),
        left_out=left_out,
        outside=list(dict.fromkeys(words for each in changes.values() for words in each.outside)),
        labels=labels,
    )
    st.html(prediction)
    for sentence in answer.notes:
        note(sentence)


def _judge(warehouse: Warehouse, question: Question, change: Change) -> tuple[Verdict, str]:
    """One level keeps the verdict of the other pages, which allows for all that were tested."""
    effects, direction = load_effects(warehouse), change.metric.good_direction
    for level in question.levels.items():
        key = [change.model, *level, change.metric.name]
        for effect in effects[(effects[KEY] == key).all(axis=1)].itertuples():
            if len(question.levels) == 1 and not question.shifts:
                return effect.verdict, effect.verdict.words
            if effect.is_partial:  # Adding another level does not make it better or worse.
                direction = None
    verdict = verdict_of(change.change or 0, change.ci_low, change.is_clear, direction)
    words = f"{verdict.words} on average" if question.prompt else f"Likely {verdict.words.lower()}"
    return verdict, words


def _reach(warehouse: Warehouse, change: Change) -> float:
    """Scale a bar by the study's largest effect on the metric, so that it grows with a slider."""
    sizes = warehouse.query(
        """
        select metric, coalesce(max(greatest(abs(effect), abs(ci_low), abs(ci_high))), 0) as size
        from results.effects group by metric
        """
    )
    own = [abs(each or 0) for each in (change.change, change.ci_low, change.ci_high)]
    return float(max(*own, *sizes[sizes.metric == change.metric.name]["size"])) or 1.0


def _show_features(answer: Answer, labels: Labels) -> None:
    moved = [
        (each.name, number(each.original), number(each.value))
        for each in answer.features
        if each.original is not None and each.value is not None and each.original != each.value
    ]
    if moved:
        with st.expander(f"Your edit changes {len(moved)} of the prompt's features"):
            st.html(render("feature_changes.html", moved=moved, labels=labels))
