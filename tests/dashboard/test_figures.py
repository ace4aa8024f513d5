"""What the figures say, read back from their marks."""

import itertools
import json
import re
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest

from analysis.study import Measure
from dashboard.data import Warehouse
from dashboard.figures.chart import to_plotly
from dashboard.figures.forest import effects_forest
from dashboard.figures.graph import causal_graph
from dashboard.figures.heatmap import heatmap
from dashboard.figures.network import network_page
from dashboard.figures.reasons import reasons
from dashboard.graphs import paths_through
from dashboard.labels import Labels, load_labels
from dashboard.results import load_effects, load_mediators
from dashboard.theme import BETTER, GREY, LOWERS, RAISES, WORSE, Verdict
from tests.support import awkward_study
from tests.support.awkward_study import LEVEL, METRIC, MODEL

NO_LABELS = Labels({}, {}, {})


def links_of(pairs, weights=1.0):
    links = pd.DataFrame(map(tuple, pairs), columns=["source", "target"])
    return links.assign(weight=weights, confidence=0.9, required=False)


def test_colour_means_better_or_worse_and_only_a_finding_has_any(awkward):
    drawing = heatmap(load_effects(awkward), load_labels(awkward))
    cells = {
        (b.link["model"], b.link["level"], b.link["metric"]): b for b in drawing.boxes if b.link
    }
    assert len(cells) == 2 * 2 * 3
    # Both rise, and for the second that is bad.
    assert {key: box.colour for key, box in cells.items() if box.colour != GREY} == {
        (MODEL, LEVEL, "solved"): BETTER,
        (MODEL, LEVEL, METRIC): WORSE,
    }
    assert "varies in only 1 problem" in " ".join(cells[MODEL, LEVEL, "rare"].hover.split())


def test_a_forests_marks_stand_where_its_axis_says(awkward):
    effects = load_effects(awkward).query("model == @MODEL and metric == 'solved'")
    drawing = effects_forest(effects, "solved", load_labels(awkward))
    ticks = sorted((t.x, float(t.text) / 100) for t in drawing.texts if t.size == 13)
    slope, intercept = np.polyfit(*zip(*ticks, strict=True), 1)
    intervals = [line.points for line in drawing.lines if line.points[0][1] == line.points[1][1]]
    ends = np.array([[x for x, _ in points] for points in intervals]) * slope + intercept
    assert ends == pytest.approx(effects[["ci_low", "ci_high"]].to_numpy())
    dots = np.array([dot.x for dot in drawing.dots[-2:]]) * slope + intercept
    assert dots == pytest.approx([0.3, 0], abs=0.02)


def test_a_reason_is_stressed_only_where_the_analysis_stands_by_it(awkward):
    effects = load_effects(awkward).query("model == @MODEL")
    drawing = reasons(effects, load_mediators(awkward), load_labels(awkward))
    clear = drawing.data[drawing.data.clear.eq(True)]
    assert list(zip(clear.metric, clear.feature, strict=True)) == [(METRIC, "size")]
    assert clear.effect_through_feature.iloc[0] == pytest.approx(2, abs=0.2)
    assert [t.text for t in drawing.texts if t.is_bold and "size" in t.text] == ["↑ size"]


def test_plotly_gets_no_markup_and_a_click_finds_its_effect(awkward):
    drawing = heatmap(load_effects(awkward), load_labels(awkward))
    traces = to_plotly(drawing).data
    words = [text for trace in traces for text in (*(trace.text or ()), *(trace.hovertext or ()))]
    assert any("&lt;img" in text for text in words)
    assert not any("<" in text.replace("<br>", "") for text in words)
    [place] = [p for p, text in zip(traces[1].customdata, traces[1].hovertext, strict=True) if "Better" in text]  # fmt: skip
    assert drawing.boxes[place].link == {"model": MODEL, "factor": "tone", "level": LEVEL, "metric": "solved"}  # fmt: skip


def test_a_baseline_is_of_the_prompts_that_the_level_was_compared_with(tmp_path):
    kinds = [("none", "none", False, 0.9), ("yes", "none", False, 0.7), ("yes", "none", True, 0.2), ("yes", "kind", True, 0.5)]  # fmt: skip
    rows = [(problem, *kind) for problem in range(3) for kind in kinds]
    rows.append((3, "yes", "none", True, 1.0))  # This problem never got the level.
    frame = pd.DataFrame(rows, columns=["problem_id", "rephrased", "tone", "is_combination", "solved"])  # fmt: skip
    frame = frame.assign(size=1.0, rare=0.0, **{METRIC: 0.0})
    factors = {"rephrased": ["none", "yes"], "tone": ["none", "kind"]}
    path = awkward_study.write(tmp_path / "w.duckdb", frame, factors)
    solved = load_effects(Warehouse.at(path)).query("metric == 'solved'")
    assert list(solved.baseline) == pytest.approx([0.9, 0.2])
    assert list(solved.baseline + solved.effect) == pytest.approx([0.7, 0.5])


def test_a_change_that_may_come_from_what_went_unmeasured_is_not_called_better(tmp_path):
    frame = awkward_study.observations().query("model == @MODEL")
    frame.loc[(frame.tone == LEVEL) & (frame.prompt_id % 2 == 0), METRIC] = np.nan
    effects = load_effects(Warehouse.at(awkward_study.write(tmp_path / "w.duckdb", frame)))
    assert list(effects.verdict[effects.is_clear]) == [Verdict.BETTER, Verdict.CHANGED]


def test_a_replaced_file_is_read_afresh(awkward, tmp_path):
    path, draft = (shutil.copy(awkward.path, tmp_path / name) for name in ("a.duckdb", "b.duckdb"))
    assert load_effects(Warehouse.at(path)) is load_effects(Warehouse.at(path))
    with duckdb.connect(draft) as db:
        db.execute("delete from results.effects where model = 'steady'")
    draft.replace(path)
    assert set(load_effects(Warehouse.at(path)).model) == {MODEL}


@pytest.mark.parametrize(
    ("name", "change", "written"),
    [
        ("share", 0.0412, "+4.1 points"),
        ("share", -0.0002, "-0.02 points"),
        ("share", 1e-17, "0 points"),
        ("count", 1234.6, "+1,235"),
        ("count", -0.3216, "-0.322"),
        ("count", 0.0000331, "+0.000033"),
        ("count", float("nan"), ""),
    ],
)
def test_a_change_never_rounds_to_nothing(name, change, written):
    measures = {each: Measure(each, each, None, each == "share") for each in ("share", "count")}
    assert Labels(measures, {}, {}).change(name, change) == written


def test_choosing_a_node_leaves_the_paths_through_it():
    pairs = ["ab", "bc", "cd", "ad", "xc", "by", "xz", "bq", "qz", "cr"]
    links = links_of(pairs, [1] * 7 + [None, 1, None])  # No path goes on through an open link.
    assert list(itertools.compress(pairs, paths_through(links, "b"))) == ["ab", "bc", "cd", "by", "bq"]  # fmt: skip


def test_a_link_shows_its_sign_and_an_open_one_has_no_arrow():
    tiers = {"m": "intention", "a": "feature", "b": "feature", "c": "metric"}
    links = links_of(["ma", "ac", "ab"], [0.9, -0.1, None])
    strong, weak, undirected = causal_graph(links, tiers, NO_LABELS).drawing.curves[:3]
    assert [(c.colour, c.has_arrow) for c in (strong, weak, undirected)] == [(RAISES, True), (LOWERS, True), (GREY, False)]  # fmt: skip
    assert strong.width > weak.width
    assert len({strong.dashes, weak.dashes, undirected.dashes}) == 3


def test_in_a_graph_of_the_papers_size_no_box_covers_a_box_or_a_link():
    sizes = {"intention": 12, "feature": 28, "metric": 10}
    tiers = {f"{tier}{n}": tier for tier, size in sizes.items() for n in range(size)}
    possible = [p for p in itertools.combinations(tiers, 2) if tiers[p[1]] != "intention"]
    pairs = np.random.default_rng(0).choice(possible, 190, replace=False).tolist()
    graph = causal_graph(links_of(pairs), tiers, NO_LABELS)
    boxes = dict(zip(graph.nodes, graph.drawing.boxes, strict=True))
    assert len(boxes) == 50
    for one, other in itertools.combinations(boxes.values(), 2):
        assert one.x != other.x or abs(one.y - other.y) > one.height
    for pair, curve in zip(pairs, graph.drawing.curves, strict=False):
        for node, (_, y) in zip(pair, (curve.points[0], curve.points[-1]), strict=True):
            assert 0 < y - boxes[node].y < boxes[node].height
        features = [box for node, box in boxes.items() if tiers[node] == "feature"]
        assert not any(0 <= y - b.y <= b.height for b in features for _, y in curve.points[1:-1])
    assert any(len(curve.points) > 2 for curve in graph.drawing.curves)


def test_a_name_cannot_end_the_graphs_script():
    graph = causal_graph(links_of([(LEVEL, METRIC)]), {LEVEL: "intention", METRIC: "metric"}, NO_LABELS)  # fmt: skip
    page = network_page(graph)
    assert page.count("</script>") == 2
    assert json.loads(re.search(r"nodes = (\[.*\]), edges", page)[1])[0]["title"] == LEVEL
