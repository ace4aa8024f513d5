"""One problem under two wordings, side by side."""

from typing import Any

import pandas as pd
import streamlit as st

from analysis.phrases import counted
from analysis.study import REPHRASED
from dashboard.comparisons import (
    Comparison,
    failing_tests,
    programs_for,
    prompt_text,
    typical_pair,
)
from dashboard.data import Warehouse
from dashboard.labels import Labels, load_labels
from dashboard.markup import render
from dashboard.programs import language_of, outcome_words, show_program
from dashboard.selection import choose, selected
from dashboard.widgets import html, note, section
from dashboard.word_diff import word_diff

_TESTS_SHOWN = 5


def show_pair(warehouse: Warehouse, of: Comparison, prompts: pd.DataFrame, change: float) -> None:
    labels = load_labels(warehouse)
    titles = [labels.of(f"{of.factor}={level}") for level in (of.reference, of.level)]
    sides = [prompts[prompts.has_level == has].set_index("prompt_id") for has in (False, True)]
    keys, problem_id = ("before", "after"), prompts.problem_id.iloc[0]
    factors = warehouse.query("select factor, level from marts.factors where is_reference")
    references = dict(zip(factors.factor, factors.level, strict=True))
    defaults = typical_pair(prompts, change)
    chosen = [selected(keys[i], sides[i].index, defaults[i]) for i in (0, 1)]
    texts = [prompt_text(warehouse, prompt_id) for prompt_id in chosen]

    for i, (column, marked) in enumerate(zip(st.columns(2), word_diff(*texts), strict=True)):
        with column:
            value = labels.value(of.metric, sides[i].value[chosen[i]])
            pattern = '<div class="pc-side"><h3>{}</h3><span title="{}">{}: <b>{}</b></span></div>'
            html(pattern, titles[i], labels.hover(of.metric), labels.of(of.metric), value)
            options = _describe_prompts(sides[i], of, references, labels)
            if len(prompts) > 2 or len(references) > 1:
                label = f"Its {counted(len(options), 'prompt')} for this problem"
                choose(label, keys[i], options, default=defaults[i])
            if texts[i]:
                html('<div class="pc-prompt" tabindex="0">{}</div>', marked)
    if any(texts):
        note("Words that only one of the two prompts has are coloured.")
    else:
        note("The prompts were not imported. With a prompt column, their differences show here.")

    samples = [programs_for(warehouse, prompt_id, of.model) for prompt_id in chosen]
    if all((each.ungraded_reason == "no_response").all() for each in samples):
        note("The replies were not imported. With a response column, programs and tests show here.")
        return
    section("The programs")
    programs = []
    for key, column, its_samples in zip(keys, st.columns(2), samples, strict=True):
        with column:
            programs.append(program := _choose_program(its_samples, f"{key}_sample"))
            show_program(program.code, program.response, language_of(warehouse, problem_id))
    if any(pd.notna(program.pass_rate) for program in programs):
        tests = failing_tests(warehouse, problem_id, *(each.program_id for each in programs))
        _show_tests(tests, titles)


def _describe_prompts(
    prompts: pd.DataFrame, of: Comparison, references: dict[str, str], labels: Labels
) -> dict[str, str]:
    """Name each prompt by its result and by the other wordings that it also has."""
    described = {}
    for number, row in enumerate(prompts.itertuples(), start=1):
        others = [
            labels.of(f"{factor}={level}")
            for factor, level in row.levels.items()
            if factor not in (of.factor, REPHRASED) and level != references[factor]
        ]
        also = f", also {', '.join(others)}" if others else ""
        described[row.Index] = f"Prompt {number}: {labels.value(of.metric, row.value)}{also}"
    return described


def _choose_program(samples: pd.DataFrame, key: str) -> Any:
    """Open on the sample that is in the middle of them all."""
    by_id = {row.program_id: row for row in samples.itertuples()}
    options = {
        name: f"Sample {number}: {outcome_words(row.pass_rate, row.ungraded_reason)}"
        + " (the reply was cut off)" * row.is_truncated
        for number, (name, row) in enumerate(by_id.items(), start=1)
    }
    gaps = (samples.pass_rate - samples.pass_rate.median()).abs().fillna(2)
    label = f"Its {counted(len(samples), 'sample')}"
    return by_id[choose(label, key, options, default=samples.program_id[gaps.idxmin()])]


def _show_tests(tests: pd.DataFrame, titles: list[str]) -> None:
    if tests.empty:
        section("The tests", "Neither program fails a test.")
        return
    lead = f"One program or both fail {counted(len(tests), 'test')}."
    if len(tests) > _TESTS_SHOWN:
        lead += f" Here are {_TESTS_SHOWN}, starting with those on which they differ."
    section("The failing tests", lead)
    rows = tests.head(_TESTS_SHOWN).astype(object).where(tests.notna(), None).itertuples()
    st.html(render("failing_tests.html", tests=list(rows), titles=titles))
