"""The report, and the files for a paper."""

import csv
import re
import shutil
from xml.etree import ElementTree

import duckdb
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from dashboard import tables
from dashboard.figure_folder import write_figures
from dashboard.figures.drawing import WIDTH
from dashboard.figures.graph import causal_graph
from dashboard.figures.network import network_page
from dashboard.graphs import load_links, load_tiers
from dashboard.labels import load_labels
from promptcause.cli import main
from tests.support.awkward_study import LEVEL, METRIC, MODEL
from warehouse.draft import Draft
from warehouse.errors import UserError

STEM = "1-1-img-src-x-onerror-alert-1-m-image-x-_"


def report(warehouse, *options):
    return main(["report", *map(str, (warehouse, *options))])


@pytest.fixture(scope="module")
def written(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    assert report(awkward.path, "-o", folder / "r.html", "--figures", folder / "new" / "figures") == 0  # fmt: skip
    return folder


@pytest.fixture(scope="module")
def figures(written):
    return written / "new" / "figures"


def test_each_figure_and_table_comes_with_its_numbers(written, figures):
    assert {file.parent for file in written.rglob("*.*")} == {written, figures}
    shown = {file.stem for file in figures.iterdir() if file.suffix in (".svg", ".tex")}
    assert shown == {file.stem for file in figures.glob("*.csv")}
    assert shown >= {
        *(f"{kind}-{STEM}" for kind in ("reasons", "graph")),
        *("heatmap", "forest-solved", "table3-graphs", "table5-recommendations"),
        *(f"table4-fit-{split}" for split in ("rows", "problems", "within")),
    }
    numbers = pd.read_csv(figures / "forest-solved.csv")
    assert list(numbers.effect) == pytest.approx([0.3, 0, 0, 0], abs=0.03)
    assert list(numbers.baseline) == pytest.approx([0.3] * 4, abs=0.03)


def test_an_svg_holds_only_shapes_and_text(figures):
    trees = [ElementTree.parse(file).getroot() for file in figures.glob("*.svg")]
    tags = {element.tag.split("}")[1] for tree in trees for element in tree.iter()}
    assert tags == {"svg", "g", "rect", "path", "polyline", "text", "title"}
    assert any(MODEL in tree.itertext() for tree in trees)


def test_no_cell_of_a_csv_is_a_formula(figures):
    cells = {c for file in figures.glob("*.csv") for row in csv.reader(file.open()) for c in row}
    assert f"'{MODEL}" in cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]


def test_latex_gets_no_command_from_a_name(figures):
    allowed = "begin end centering small caption toprule midrule bottomrule multicolumn usepackage dag textbf textless textgreater textbackslash textsuperscript"
    for file in figures.glob("*.tex"):
        source = file.read_text()
        assert set(re.findall(r"\\([a-z]+)", source)) <= set(allowed.split())
        body = source.split("\\midrule\n")[1].split("\\bottomrule")[0]
        n_columns = len(re.search(r"tabular\}\{([lr]+)", source)[1])
        assert {len(re.split(r"(?<!\\)&", row)) for row in body.splitlines()} == {n_columns}
    assert r"../\{\textbackslash{}x\}\%\_\&" in (figures / "table3-graphs.tex").read_text()


def test_the_tables_hold_the_warehouses_numbers(awkward):
    sizes = tables.graph_statistics(awkward).data.set_index("model")
    counted = awkward.query("select model, count(*) as n from results.edges group by all")
    assert sizes.edges.to_dict() == dict(zip(counted.model, counted.n, strict=True))
    fit = awkward.query("from results.graph_fit where split = 'within' and metric = 'solved' order by model")  # fmt: skip
    solved = [cell.text for cell in tables.graph_fit(awkward, "within").rows[0]]
    assert [float(text) for text in solved[1::3]] == pytest.approx(list(fit.r2), abs=0.005)
    advice = {(r[0].text, r[1].text): r[2:] for r in tables.recommendations(awkward).rows}
    assert [cell.is_bold for cell in advice["steady", "solved"]] == [True, False, False]
    [best] = [cell for cell in advice[MODEL, "solved"] if cell.is_bold]
    assert best.detail == f"Tone: {LEVEL}" and best.text.endswith("†")
    assert float(best.text.split()[0]) == pytest.approx(30, abs=3)


def test_models_whose_names_differ_only_in_case_or_marks_keep_their_own_files(awkward, tmp_path):
    with duckdb.connect(path := shutil.copy(awkward.path, tmp_path / "w.duckdb")) as db:
        db.execute(
            "delete from results.edges where model = 'steady'; delete from results.open_links"
        )
        db.execute("update results.edges set model = if(rowid % 2 = 0, 'org/a', 'Org:A')")
    assert report(path, "--figures", tmp_path) == 0
    models = [pd.read_csv(file).model[0] for file in tmp_path.glob("graph*.csv")]
    assert sorted(models) == ["Org:A", "org/a"]


def test_an_earlier_reports_figures_go_and_no_other_file_does(tmp_path):
    def contents():
        return {file.name: file.read_text() for file in tmp_path.glob("[!.]*")}

    write_figures(tmp_path, {"kept.svg": "1", "outdated.svg": "1", "edited.tex": "1"})
    (tmp_path / "edited.tex").write_text("mine")
    (tmp_path / "forest-own.csv").write_text("mine")
    write_figures(tmp_path, {"kept.svg": "2"})
    after = {"kept.svg": "2", "edited.tex": "mine", "forest-own.csv": "mine"}
    assert contents() == after
    for name in ("edited.tex", "forest-own.csv"):
        with pytest.raises(UserError, match="not as an earlier report left it"):
            write_figures(tmp_path, {"kept.svg": "3", name: "3"})
    assert contents() == after


def test_a_study_with_no_comparison_gets_a_report_that_says_so(nothing_to_compare, tmp_path):
    assert report(nothing_to_compare, "-o", tmp_path / "report.html") == 0
    assert "Nothing can be said" in (tmp_path / "report.html").read_text()


def test_a_failed_trust_check_comes_before_any_finding(awkward, tmp_path):
    path = shutil.copy(awkward.path, tmp_path / "w.duckdb")
    with duckdb.connect(path) as db:
        db.execute(
            "insert into results.checks values (null, 'truncated_replies', false, 'Cut off.')"
        )
    assert report(path) == 0
    page = (tmp_path / "report.html").read_text()
    assert page.index("Cut off.") < page.index("What helps")


@pytest.mark.parametrize(
    "damage", ["drop table results.recommendations", "alter table results.findings drop rank"]
)
def test_a_missing_table_or_column_is_explained(awkward, tmp_path, capsys, damage):
    with duckdb.connect(path := shutil.copy(awkward.path, tmp_path / "w.duckdb")) as db:
        db.execute(damage)
    assert report(path) == 2
    assert "`promptcause run` builds the marts and results again" in capsys.readouterr().err


def test_it_replaces_an_earlier_report_and_no_other_file(awkward, written, tmp_path, capsys):
    earlier = shutil.copy(written / "r.html", tmp_path / "earlier.html")
    assert report(awkward.path, "-o", earlier) == 0
    (tmp_path / "notes.html").write_text("mine")
    for output in (tmp_path / "notes.html", tmp_path, tmp_path / "notes.html" / "below.html"):
        assert report(awkward.path, "-o", output) == 2
        assert str(tmp_path) in capsys.readouterr().err
    assert (tmp_path / "notes.html").read_text() == "mine"


def test_a_study_that_has_not_run_is_refused(tmp_path, capsys):
    with Draft(tmp_path) as draft:
        draft.publish(lambda: None)
    assert report(tmp_path) == 2
    assert "nothing to report yet" in capsys.readouterr().err


@pytest.fixture(scope="module")
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        # A page's own policy is off, so that it cannot hide a fault in escaping.
        yield browser.new_page(
            offline=True, bypass_csp=True, viewport={"width": WIDTH, "height": 800}
        )


def test_it_opens_offline_and_text_stays_text(written, page):
    faults, addresses = [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(address := (written / "r.html").as_uri(), timeout=120_000)
    assert page.locator("script, img, a:not([href^='#'])").count() == 0
    assert page.locator(".pc-results h2").all_inner_texts() == [MODEL, "steady"]
    helps = page.locator(".pc-cards .better").inner_text()
    assert LEVEL in helps
    rates = re.search(r"from ([\d.]+)% to ([\d.]+)%", helps).groups()
    assert list(map(float, rates)) == pytest.approx([30, 60], abs=3)
    assert page.locator("svg").first.bounding_box()["height"] > 100
    assert any(METRIC[:-1] in text for text in page.locator("svg title").all_text_contents())
    assert (faults, addresses) == ([], [address])


def test_pointing_at_a_node_lights_its_paths_and_its_tooltip_stays_text(awkward, page):
    links = load_links(awkward).query("model == @MODEL").reset_index(drop=True)
    graph = causal_graph(links, load_tiers(awkward), load_labels(awkward))
    box = graph.drawing.boxes[graph.nodes.index(METRIC)]
    page.goto("about:blank")
    page.set_content(network_page(graph), timeout=120_000)
    page.wait_for_function(f"network.getViewPosition().x == {WIDTH / 2}")
    page.mouse.move(box.x + box.width / 2, box.y + box.height / 2, steps=3)
    expect(page.locator(".vis-tooltip")).to_contain_text(METRIC[:-1], timeout=60_000)
    faded = page.evaluate("data.edges.get().filter(e => e.color.opacity < 0.1).map(e => e.link)")
    assert set(links.target[faded]) == {"solved"}
