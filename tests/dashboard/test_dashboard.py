"""The dashboard in real Chromium."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from dashboard.figures.network import paths_through
from tests.support.dashboard import serving
from tests.support.studies import write_jsonl
from warehouse.draft import Draft

MODEL = "<img src=x onerror=alert(1)> ![m](/image)"
LEVEL = '</script><a href="/link">**l**</a>'


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_every_page_shows_a_new_run_and_keeps_text_as_text(study):
    rows = [
        {"problem_id": n, "model": MODEL, "style": style, "score": n % 5 + (style == LEVEL) * (2 + n % 3), "size": n % 7 + (style == LEVEL) * (9 + n % 2)}
        for n in range(40)
        for style in ("plain", LEVEL)
    ]  # fmt: skip
    write_jsonl(study.path / "rows.jsonl", rows)
    study.write(
        '[[imports]]\npath = "rows.jsonl"\nfactors = { style = "plain" }\nmetrics = ["score"]\nfeatures = ["size"]\n'
    )
    with Draft(study.path) as draft:
        draft.publish(lambda: None)

    with serving(study) as port, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        expect.set_options(timeout=60_000)
        faults, addresses = [], []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: addresses.append(request.url))
        home = f"http://127.0.0.1:{port}/"
        page.goto(home)
        expect(page.get_by_text("No results yet")).to_be_visible()

        study.call("run")
        page.reload()
        expect(page.get_by_role("heading", name=MODEL)).to_be_visible()
        expect(page.get_by_text(LEVEL).first).to_be_visible()
        page.get_by_text("Effects", exact=True).click()
        expect(page.locator(".js-plotly-plot .ytick")).to_have_text(f"style: {LEVEL} vs plain")
        expect(page.locator(".js-plotly-plot .legendtext")).to_have_text("Clearly better")
        assert "page=effects" in page.url

        page.goto(f"{home}?page=graph")
        expect(page.frame_locator("iframe").locator("canvas")).to_be_visible()
        assert f"style={LEVEL}" in page.frames[1].evaluate("data.nodes.map(node => node.id)")
        assert page.locator("[data-testid=stException], img[src=x], a[href='/link']").count() == 0
    assert faults == []
    assert [
        url
        for url in addresses
        if not url.startswith((home, "data:", "blob:")) or url.endswith("/image")
    ] == []


def test_choosing_a_node_leaves_the_paths_through_it():
    edges = pd.DataFrame(["ab", "bc", "cd", "ad", "xc", "by", "xz"], columns=["pair"])
    edges = edges.assign(source=edges.pair.str[0], target=edges.pair.str[1])
    assert list(paths_through(edges, "b").pair) == ["ab", "bc", "cd", "by"]
