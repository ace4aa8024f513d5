"""The study as one HTML file, and as the separate figures and tables that a paper needs."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from dashboard import notes, overview, tables
from dashboard.csv_export import to_csv
from dashboard.data import Warehouse
from dashboard.figure_folder import write_figures
from dashboard.figures.drawing import Drawing
from dashboard.figures.forest import effects_forest
from dashboard.figures.graph import causal_graph
from dashboard.figures.heatmap import heatmap
from dashboard.figures.reasons import reasons
from dashboard.figures.svg import to_svg
from dashboard.graphs import load_links, load_tiers, with_stand_ins
from dashboard.labels import load_labels
from dashboard.markup import render
from dashboard.results import load_effects, load_mediators, load_subgroups
from warehouse.errors import UserError

_SIGNATURE = '<meta name="generator" content="promptcause">'


class Exhibit(NamedTuple):
    name: str  # of its files, before it is made safe
    title: str
    content: Drawing | tables.Table


class Section(NamedTuple):
    title: str
    lead: str
    exhibits: list[Exhibit]


def write_report(path: Path, output: Path, figures: Path | None) -> None:
    warehouse = Warehouse.at(path)
    if not warehouse.has("results.findings"):
        raise UserError("there is nothing to report yet.", where=path, fix="run the study.")
    try:
        if output.exists() and not _is_a_report(output):
            raise UserError(
                "this exists, and is not an earlier report.",
                where=output,
                fix="give -o another name.",
            )
        sections = [section for section in _sections(warehouse) if section.exhibits]
        page = _page(warehouse, sections)
        if figures:
            write_figures(figures, dict(_files(sections)))
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(page, encoding="utf-8", newline="")
    except OSError as error:
        raise UserError(
            f"this cannot be written: {error.strerror}.",
            where=error.filename or output,
            fix="choose another place.",
        ) from error


def _is_a_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(500)
    return not start or _SIGNATURE.encode() in start


def _sections(warehouse: Warehouse) -> list[Section]:
    labels, effects, tiers = load_labels(warehouse), load_effects(warehouse), load_tiers(warehouse)
    groups, mediators = load_subgroups(warehouse), load_mediators(warehouse)
    heatmaps, explained, graphs = [], [], []
    if not effects.empty:
        heatmaps.append(Exhibit("heatmap", "Wording by metric", heatmap(effects, labels)))
    for model, own in effects.groupby("model"):
        if own.is_clear.any():
            explained.append(Exhibit(f"reasons {model}", model, reasons(own, mediators, labels)))
    for model, links in load_links(warehouse).groupby("model"):
        graph = causal_graph(links, tiers, with_stand_ins(labels, warehouse, model))
        graphs.append(Exhibit(f"graph {model}", model, graph.drawing))
    forests, subgroups = (
        [
            Exhibit(f"{kind} {metric}", labels.of(metric), effects_forest(rows, metric, labels))
            for metric in labels.in_order(rows.metric)
        ]
        for kind, rows in (("forest", effects), ("difficulty", groups))
    )
    statistics = {"table3-graphs": ("Size of the graphs", tables.graph_statistics(warehouse))}
    for split, (name, _) in tables.SPLITS.items():
        statistics[f"table4-fit-{split}"] = (name, tables.graph_fit(warehouse, split))
    advice = {"table5-recommendations": ("Best wordings", tables.recommendations(warehouse))}
    fits, best = (
        [Exhibit(name, title, table) for name, (title, table) in each.items() if table.rows]
        for each in (statistics, advice)
    )
    return [
        Section("Every metric", f"{notes.HEATMAP} {notes.on_effects(effects)}", heatmaps),
        Section("Models compared", notes.FOREST, forests),
        Section("By difficulty", notes.SUBGROUPS, subgroups),
        Section("Why it happens", notes.REASONS, explained),
        Section("Causal graphs", notes.GRAPH, graphs),
        Section("Size and fit", "How large the graphs are, and how well they predict.", fits),
        Section("Best wordings", "The original prompt against the best alternatives.", best),
    ]


def _page(warehouse: Warehouse, sections: list[Section]) -> str:
    metrics = load_labels(warehouse).in_order(load_effects(warehouse).metric)
    return render(
        "report.html",
        name=warehouse.name,
        day=datetime.now(UTC).date().isoformat(),
        size=overview.study_size(warehouse),
        findings=overview.findings(warehouse, next(iter(metrics), None), has_links=False),
        sections=sections,
        html_of=lambda each: (
            to_svg(each, is_file=False) if isinstance(each, Drawing) else each.html()
        ),
    )


def _files(sections: list[Section]) -> Iterator[tuple[str, str]]:
    taken: set[str] = set()
    for name, _, content in (exhibit for section in sections for exhibit in section.exhibits):
        # Lower case, since some file systems would take two spellings for one file.
        stem = plain = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:80].strip("-")
        while stem in taken:
            stem = f"{plain}-{len(taken)}" if stem == plain else f"{stem}_"
        taken.add(stem)
        yield f"{stem}.csv", to_csv(content.data)
        if isinstance(content, Drawing):
            yield f"{stem}.svg", to_svg(content, is_file=True)
        else:
            yield f"{stem}.tex", content.latex()
