"""'Run it': the what-if sent to the real model, with prediction and outcome side by side."""

import streamlit as st

from analysis.phrases import counted
from analysis.whatif.answers import Answer, Choices
from dashboard.data import Warehouse
from dashboard.labels import load_labels
from dashboard.markup import render
from dashboard.programs import language_of, outcome_words, show_program
from dashboard.selection import choose
from dashboard.spending import offer, study_folder
from dashboard.widgets import html, note, section
from dashboard.word_diff import word_diff
from promptcause.workflows.trials import TrialResult, preview_trial, run_trial
from promptcause.workflows.whatif import Question, against_the_original, ask

_ARMS = {"original": "The original", "trial": "Your wording"}


def offer_trial(
    warehouse: Warehouse, choices: Choices, question: Question, answer: Answer, model: str
) -> tuple[str, TrialResult] | None:
    """Return the problem and what came of it, once this very question has been run."""
    section("Try it for real", "Fresh programs for this wording and for the original.")
    if not (folder := study_folder(warehouse)) or not choices.problems:
        return None
    if question.shifts:
        note("A shifted feature is no text that could be sent. Set the sliders back to 0 first.")
        return None
    problem_id = question.problem_id or choose("On the problem", "problem", choices.problems)
    prompt, levels = (answer.prompt, None) if question.prompt else (None, dict(question.levels))
    wording: dict[str, object] = {"prompt": prompt, "levels": levels}
    arguments = {"target": folder, "problem_id": problem_id, "model": model, **wording}
    if not (result := offer("trial", "Run it", preview_trial, run_trial, arguments)):
        return None
    st.success("Done. The outcome is at the foot of this page.")
    return problem_id, result


def show_trial(
    warehouse: Warehouse, question: Question, answer: Answer, problem_id: str, result: TrialResult
) -> None:
    section("Outcome and prediction", f"On {problem_id}, against its original prompt.")
    if (whole := against_the_original(warehouse.path, question)) != question:
        answer = ask(warehouse.path, whole)
    _show_outcome(warehouse, answer, result)
    _show_programs(result, language_of(warehouse, problem_id))


def _show_outcome(warehouse: Warehouse, answer: Answer, result: TrialResult) -> None:
    labels = load_labels(warehouse)
    predicted = {(each.model, each.metric.name): each for each in answer.changes}
    measured = [each for each in result.changes if each.change is not None]
    rows = [(each, predicted.get((each.model, each.metric))) for each in measured]
    st.html(render("trial.html", rows=rows, labels=labels))
    samples = counted(sum(each.arm == "trial" for each in result.programs), "sample")
    note(
        f"This is one problem and {samples} of each wording, so much of the outcome is luck. "
        "It can lie far from the predicted average without proving that wrong."
    )


def _show_programs(result: TrialResult, language: str) -> None:
    sides = {arm: [each for each in result.programs if each.arm == arm] for arm in _ARMS}
    prompts = word_diff(
        *(programs[0].prompt or "" if programs else "" for programs in sides.values())
    )
    for column, (arm, programs), prompt in zip(st.columns(2), sides.items(), prompts, strict=True):
        options = {}
        for number, each in enumerate(programs, start=1):
            share = each.outcomes.count("pass") / len(each.outcomes) if each.outcomes else None
            options[str(number)] = f"Sample {number}: {outcome_words(share, each.ungraded_reason)}"
        with column:
            html('<div class="pc-side"><h3>{}</h3></div>', _ARMS[arm])
            html('<div class="pc-prompt" tabindex="0">{}</div>', prompt)
            if programs:
                label = f"Its {counted(len(programs), 'sample')}"
                program = programs[int(choose(label, f"{arm}_sample", options)) - 1]
                show_program(program.code, program.response, language)
