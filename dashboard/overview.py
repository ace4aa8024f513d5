"""The findings at a glance, as HTML for the Findings page and the report."""

from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from analysis.checks import GAPS
from analysis.phrases import counted, listed
from dashboard.data import Warehouse
from dashboard.labels import Labels, load_labels
from dashboard.markup import render
from dashboard.results import load_effects, load_recommendations
from dashboard.theme import Verdict

_SIZE = """
    select
        count(distinct problem_id) as problem,
        count(distinct prompt_id) as prompt,
        count(distinct model) as model,
        coalesce(sum(n_samples), 0) as program
    from marts.observations
"""
_NOTES = "select model, sentence from results.findings where factor is null order by model, rank"
_CHECKS = "select * replace (coalesce(model, '') as model) from results.checks order by model"


class Item(NamedTuple):
    node: str
    change: str
    sentence: str


class Card(NamedTuple):
    title: str
    verdict: Verdict
    items: list[Item]


def study_size(warehouse: Warehouse) -> Markup:
    size = warehouse.query(_SIZE).iloc[0]
    figures = [(f"{int(count):,}", noun + "s" * int(count != 1)) for noun, count in size.items()]
    spend = warehouse.query("select coalesce(sum(spend_usd), 0) as usd from marts.runs").usd[0]
    if spend:
        figures.append((f"${spend:,.2f}" if spend >= 0.01 else "< $0.01", "spent"))
    return render("size.html", figures=figures)


def findings(warehouse: Warehouse, metric: str | None, *, has_links: bool) -> Markup:
    """Judge each wording by one metric. It is None in a study where nothing could be measured."""
    labels, effects = load_labels(warehouse), load_effects(warehouse)
    rows, others = effects[effects.metric == metric], effects[effects.metric != metric]
    others = others[others.is_clear].sort_values("rank")
    notes, checks = warehouse.query(_NOTES), warehouse.query(_CHECKS)
    advice = load_recommendations(warehouse)
    direction = labels.measures[metric].good_direction if metric else None
    ranked = rows.assign(after=_after(rows, labels))
    ranked = ranked.sort_values("effect", ascending=direction == "lower")
    models = [
        {
            "name": model,
            "notes": list(notes.sentence[notes.model == model]),
            "rows": list(ranked[ranked.model == model].itertuples()),
            "others": list(others[others.model == model].itertuples()),
        }
        for model in sorted({*effects.model, *notes.model})
    ]
    is_doubt = ~checks.passed & ~checks.name.isin(GAPS)
    return render(
        "findings.html",
        metric=metric,
        direction=direction,
        labels=labels,
        has_links=has_links,
        cards=_cards(ranked, labels) if metric else [],
        unknown=_unknown(rows, labels),
        has_found=rows.is_clear.any(),
        has_near_miss=(~rows.is_clear & (rows.ci_low * rows.ci_high > 0)).any(),
        is_imported=not rows.randomised.all(),
        elsewhere=[
            (name, others.verdict[others.metric == name].value_counts())
            for name in labels.in_order(others.metric)
        ],
        advice=list(advice[advice.recommended & (advice.metric == metric)].itertuples()),
        models=models,
        reach=rows[["effect", "ci_low", "ci_high"]].abs().max().max(),
        doubts=list(checks[is_doubt].itertuples()),
        gaps=list(checks[~checks.passed & ~is_doubt].itertuples()),
        passed=list(checks[checks.passed].itertuples()),
    )


def _after(rows: pd.DataFrame, labels: Labels) -> list[float]:
    """Add the change to the baseline. The sum can stray outside what a share can be."""
    return [
        min(1.0, max(0.0, value)) if labels.measures[metric].is_share and pd.notna(value) else value
        for metric, value in zip(rows.metric, rows.baseline + rows.effect, strict=True)
    ]


def _cards(rows: pd.DataFrame, labels: Labels) -> list[Card]:
    if labels.measures[rows.metric.iloc[0]].good_direction is None:
        titles = ("What raises it", "What lowers it")
        sides = [(Verdict.CHANGED, rows.effect > 0), (Verdict.CHANGED, rows.effect < 0)]
    else:
        titles = ("What helps", "What hurts")
        sides = [(each, rows.verdict == each) for each in (Verdict.BETTER, Verdict.WORSE)]
    if not rows.randomised.any():
        titles = ("Goes with a rise", "Goes with a drop")
        if sides[0][0] is Verdict.BETTER:
            titles = ("Goes with better results", "Goes with worse results")
    cards = []
    for title, (verdict, is_on_side) in zip(titles, sides, strict=True):
        found = rows[rows.is_clear & is_on_side].sort_values("effect", key=abs, ascending=False)
        groups = found.groupby("node", sort=False)
        items = [_item(group, rows.model.nunique(), labels) for _, group in groups]
        cards.append(Card(title, verdict, items))
    return cards


def _item(found: pd.DataFrame, n_models: int, labels: Labels) -> Item:
    """Sum up one level from the models on which it is clear, largest change first."""
    most: Any = next(found.itertuples())
    metric = most.metric
    change = labels.change(metric, most.effect)
    interval = f"very likely {labels.interval(metric, most.ci_low, most.ci_high)}"
    if pd.notna(most.baseline):
        start, end = labels.value(metric, most.baseline), labels.value(metric, most.after)
        interval = f"from {start} to {end} ({interval})"
    if n_models == 1:
        return Item(most.node, change, f"{interval[0].upper()}{interval[1:]}.")
    if len(found) == 1:
        return Item(most.node, change, f"Clear only for {most.model}: {interval}.")
    change = f"{labels.change(metric, found.effect.iloc[-1], unit=False)} to {change}"
    share = "every model" if len(found) == n_models else f"{len(found)} of {n_models} models"
    return Item(most.node, change, f"Clear for {share}. Most for {most.model}: {interval}.")


def _unknown(rows: pd.DataFrame, labels: Labels) -> list[tuple[str, str]]:
    """Return a heading and a sentence for each way in which the answer is still open."""
    open_questions = []
    unclear = rows[rows.verdict == Verdict.UNCLEAR]
    on_some = unclear.node.isin(rows.node[rows.is_clear])
    for group, scope in ((unclear[~on_some], ""), (unclear[on_some], " on some models")):
        if not group.empty:
            bound = group[["ci_low", "ci_high"]].abs().max().max()
            size = labels.change(group.metric.iloc[0], bound).lstrip("+")
            names = [labels.of(node) for node in labels.in_order(group.node)]
            heading = f"{counted(len(names), 'wording')} with no clear effect{scope}"
            open_questions.append(
                (heading, f"A change of up to {size} could still be hiding in {listed(names, 3)}.")
            )
    if not (untested := rows[rows.verdict == Verdict.UNTESTED]).empty:
        heading = f"{counted(untested.node.nunique(), 'wording')} with too little data"
        models = listed(list(untested.model.unique()), 3)
        open_questions.append((heading, f"For {models}: {untested.note.mode()[0]}."))
    partial = rows[(rows.verdict == Verdict.CHANGED) & rows.is_partial]
    if not partial.empty:
        heading = f"{counted(partial.node.nunique(), 'wording')} whose change may mislead"
        open_questions.append((heading, "It also changes how often this metric can be measured."))
    return open_questions
