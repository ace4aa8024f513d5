"""The paper's Tables 3 to 5, each as cells of text that HTML and LaTeX can both be made from."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from dashboard.data import Warehouse
from dashboard.graphs import load_links, load_tiers
from dashboard.labels import Labels, load_labels
from dashboard.markup import render
from dashboard.results import load_recommendations

SPLITS = {  # a name, and what is predicted
    "within": ("Rewording a new problem", "the change that rewording makes on an unseen problem"),
    "problems": ("New problems", "the metric itself on unseen problems"),
    "rows": (
        "As in the paper",
        "held-out prompts of problems already seen, which flatters the predictor",
    ),
}
_LATEX = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    # After a line break, these would be its option.
    **{letter: f"{{{letter}}}" for letter in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "²": r"\textsuperscript{2}",
    "†": r"\dag{}",
}


class Cell(NamedTuple):
    text: str
    hover: str = ""
    is_bold: bool = False
    detail: str = ""  # in smaller type, on a page only


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[str]
    rows: list[list[Cell]]
    data: pd.DataFrame
    n_labels: int = 1  # the columns of names, before those of numbers
    groups: tuple[str, ...] = ()  # headings that share the columns of numbers equally

    @property
    def group_width(self) -> int:
        return (len(self.columns) - self.n_labels) // len(self.groups)

    def html(self) -> Markup:
        return render("table.html", table=self)

    def latex(self) -> str:
        spans = [rf"\multicolumn{{{self.group_width}}}{{c}}{{{_tex(g)}}}" for g in self.groups]
        heads = [[""] * self.n_labels + spans] * bool(spans) + [list(map(_tex, self.columns))]
        body = [
            [_tex(c.text) if not c.is_bold else rf"\textbf{{{_tex(c.text)}}}" for c in row]
            for row in self.rows
        ]
        alignment = "l" * self.n_labels + "r" * (len(self.columns) - self.n_labels)
        return "\n".join([
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table*}", r"\centering\small", rf"\caption{{{_tex(self.caption)}}}",
            rf"\begin{{tabular}}{{{alignment}}}", r"\toprule",
            *(" & ".join(row) + r" \\" for row in heads), r"\midrule",
            *(" & ".join(row) + r" \\" for row in body), r"\bottomrule",
            r"\end{tabular}", r"\end{table*}", "",
        ])  # fmt: skip


def graph_statistics(warehouse: Warehouse) -> Table:
    """Table 3."""
    tiers, counts = load_tiers(warehouse), []
    for model, links in load_links(warehouse).groupby("model"):
        edges = links[links.weight.notna()]
        kinds = [tiers[node] for node in {*edges.source, *edges.target}]
        by_tier = [kinds.count(tier) for tier in ("intention", "feature", "metric")]
        counts.append([model, len(kinds), len(edges), *by_tier, len(links) - len(edges)])
    columns = ["Model", "Nodes", "Edges", "Wordings", "Features", "Metrics", "Undirected links"]
    names = [column.lower().replace(" ", "_") for column in columns]
    return Table(
        "Statistics of the learned causal graphs. A node counts if an edge reaches it.",
        columns,
        [[Cell(str(value)) for value in row] for row in counts],
        pd.DataFrame(counts, columns=names),
    )


def graph_fit(warehouse: Warehouse, split: str) -> Table:
    """Table 4."""
    labels = load_labels(warehouse)
    fits = warehouse.query("from results.graph_fit where split = ? order by model", split)
    models, by_key = list(fits.model.unique()), {(f.model, f.metric): f for f in fits.itertuples()}
    rows = []
    for metric in labels.in_order(fits.metric):
        rows.append([Cell(labels.of(metric), labels.hover(metric))])
        for model in models:
            values = [
                getattr(by_key.get((model, metric)), c, None) for c in ("r2", "mse", "ceiling")
            ]
            rows[-1] += [Cell("n/a" if pd.isna(value) else f"{value:z.2f}") for value in values]
    caption = (
        f"How well the wordings and the original prompt's features predict {SPLITS[split][1]}. "
        "R² is 1 for a perfect prediction and 0 for one no better than the average. MSE is of the "
        "standardised metric. Max is the R² that the luck of sampling allows."
    )
    columns = ["Metric", *["R²", "MSE", "Max"] * len(models)]
    return Table(caption, columns, rows, fits, groups=tuple(models))


def recommendations(warehouse: Warehouse) -> Table:
    """Table 5."""
    labels, arms, rows = load_labels(warehouse), load_recommendations(warehouse), []
    for (model, metric), group in arms.groupby(["model", "metric"], sort=False):
        cells = {arm.arm: _arm(arm, labels) for arm in group.itertuples()}
        names = [Cell(model), Cell(labels.of(metric), labels.hover(metric))]
        rows.append(names + [cells.get(a, Cell("n/a")) for a in ("original", "single", "combined")])
    problems = "held-out problems"
    if not (arms.confirmed | arms.predicted).all():  # A lone alternative is not chosen.
        problems = "all problems" + " (where confirmed, held-out ones)" * bool(arms.confirmed.any())
    caption = (
        f"The original prompt's result on {problems}, and the change under the best single "
        "wording and the best combination, with 95% intervals. The recommended one is in bold."
    )
    if arms.predicted.any():
        caption += " † marks a prediction that has not been confirmed with fresh programs."
    columns = ["Model", "Metric", "Original", "Best single", "Best combination"]
    return Table(caption, columns, rows, arms.drop(columns="nodes"), n_labels=2)


def _arm(arm: Any, labels: Labels) -> Cell:
    if arm.arm == "original":
        return Cell(labels.value(arm.metric, arm.baseline) or "n/a", is_bold=arm.recommended)
    note = "" if pd.isna(arm.note) else arm.note
    if pd.isna(arm.effect):
        return Cell("n/a", note)
    interval = labels.interval(arm.metric, arm.ci_low, arm.ci_high) or "no interval"
    text = f"{labels.change(arm.metric, arm.effect)} ({interval}){' †' if arm.predicted else ''}"
    return Cell(text, note, arm.recommended, " + ".join(map(labels.of, arm.nodes)))


def _tex(text: str) -> str:
    plain = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)
    escaped = "".join(_LATEX.get(letter, letter) for letter in plain)
    return re.sub(r"(?<![^ (])-(?=\d)", "$-$", escaped)
