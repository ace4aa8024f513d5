"""Which wording to ship (RQ3): the original, the best single level, or the best combination."""

import functools
import json

import pandas as pd
import streamlit as st

from dashboard import tables
from dashboard.data import Warehouse
from dashboard.labels import Labels, load_labels
from dashboard.markup import render
from dashboard.selection import choose, choose_name, choose_several
from dashboard.spending import offer, study_folder
from dashboard.theme import Verdict, verdict_of
from dashboard.widgets import empty, failure, heading, note, section
from promptcause.workflows.confirmation import confirm, preview_confirmation
from promptcause.workflows.optimize import optimize
from promptcause.workflows.recommendations import Recommendation
from warehouse.errors import UserError

_PASTED = {
    "instruction": "Give this to the model that rephrases your tasks",
    "system": "The coding model's system message",
    "template": "The coding model's prompt, with the task in place of {prompt}",
}


def show(warehouse: Warehouse) -> None:
    heading("Optimise", "The best wording for a metric, and what it gains over the original.")
    stored, labels = _stored(warehouse), load_labels(warehouse)
    if not stored:
        empty("Nothing to choose between", "It takes problems with results under several wordings.")
        return
    model, metric, guards = _choose_goal(warehouse, stored, labels)
    arms = [each for each in stored if (each.model, each.metric) == (model, metric)]
    if not arms or set(guards) != set(_guards_of(arms)):
        try:
            with st.spinner("Searching"):
                arms = _search(warehouse, model, metric, guards)
        except UserError as error:
            failure(error.what, error.fix)
            return
    reach = max(abs(value or 0) for arm in arms for value in (arm.effect, arm.ci_low, arm.ci_high))
    verdicts = {arm.arm: _verdict(arm, labels) for arm in arms}
    st.html(render("arms.html", arms=arms, reach=reach, verdicts=verdicts, labels=labels))

    wording, confirmation = st.columns([3, 2], gap="large")
    with wording:
        _show_wording(next(arm for arm in arms if arm.recommended))
    with confirmation:
        _offer_confirmation(warehouse, arms, guards)
    section("Every model and metric")
    st.html(tables.recommendations(warehouse).html())


def _choose_goal(
    warehouse: Warehouse, stored: list[Recommendation], labels: Labels
) -> tuple[str, str, tuple[str, ...]]:
    models, metrics, guarded = st.columns(3)
    with models:
        model = choose("Model", "model", sorted({each.model for each in stored}))
    stored = [each for each in stored if each.model == model]
    query = "select distinct metric from results.effects where model = ? and effect is not null"
    measured = {*warehouse.query(query, model).metric, *(each.metric for each in stored)}
    names = [name for name, m in labels.measures.items() if name in measured and m.good_direction]
    with metrics:
        metric = choose_name("Improve", "metric", names, labels, default=stored[0].metric)
    with guarded:
        options = {name: labels.of(name) for name in names if name != metric}
        default = _guards_of([each for each in stored if each.metric == metric])
        guards = choose_several("Without harming", "guards", options, default=default)
    return model, metric, tuple(guards)


def _stored(warehouse: Warehouse) -> list[Recommendation]:
    columns = ", ".join(Recommendation._fields)
    table = warehouse.query(f"select {columns} from results.recommendations order by rowid")
    rows = table.astype(object).where(pd.notna(table), None).to_dict("records")
    return [
        Recommendation(**row | {key: json.loads(row[key]) for key in ("levels", "guards")})
        for row in rows
    ]


@functools.lru_cache(maxsize=64)
def _search(
    warehouse: Warehouse, model: str, metric: str, guards: tuple[str, ...]
) -> list[Recommendation]:
    return optimize(warehouse.path, metric, model=model, guards=guards)


def _guards_of(arms: list[Recommendation]) -> list[str]:
    return list(dict.fromkeys(guard["metric"] for arm in arms for guard in arm.guards))


def _verdict(arm: Recommendation, labels: Labels) -> Verdict:
    is_clear = (arm.ci_low or 0) > 0 or (arm.ci_high or 0) < 0
    direction = labels.measures[arm.metric].good_direction
    return verdict_of(arm.effect or 0, arm.ci_low, is_clear, direction)


def _show_wording(best: Recommendation) -> None:
    section("Ready to paste")
    texts = {about: text for field, about in _PASTED.items() if (text := getattr(best, field))}
    for about, text in texts.items():
        note(about)
        st.code(text, None, wrap_lines=True)
    if not texts:
        note(
            "Nothing: keep your prompts as they are."
            if best.arm == "original"
            else "This level was imported, so the study does not have its wording."
        )


def _offer_confirmation(
    warehouse: Warehouse, arms: list[Recommendation], guards: tuple[str, ...]
) -> None:
    section("Confirm it")
    if all(arm.confirmed for arm in arms):
        note("Done: these figures were measured with fresh programs for the held-out problems.")
    elif folder := study_folder(warehouse):
        note(
            "The figures above are predictions. Fresh programs under each wording measure them."
            if any(arm.predicted for arm in arms)
            else "The figures above were measured. Fresh programs repeat that on half the problems."
        )
        goal = {"metric": arms[0].metric, "model": arms[0].model, "guards": guards}
        offer("confirm", "Confirm", preview_confirmation, confirm, {"target": folder, **goal})
