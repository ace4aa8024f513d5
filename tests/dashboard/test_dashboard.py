"""The dashboard in real Chromium, on a real run whose every text tries to be markup."""

import csv
import json
import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from dashboard.app import PAGES
from dashboard.data import Warehouse
from dashboard.pages.sql import EXAMPLES, examples_for
from dashboard.server import SECRET_VARIABLE
from tests.support.dashboard import serving
from tests.support.server import ScriptedServer, able_model, completion, model_sections, prompt_of
from tests.support.studies import StudyFolder
from warehouse.draft import Draft
from warehouse.query import user_query

pytestmark = [
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH"),
    pytest.mark.xdist_group("browser"),
]

MARKUP = "<img src=/planted onerror=alert(1)> ![m](/planted) [l](/planted)"
MODEL = f"=1 {MARKUP}"
LEVEL = '</script><a href="/planted">**l**</a> ![m](/planted)'
SECRET = "the team's own secret"
STUDY = f"""
[design]
intentions = ["formal"]
prompts_per_problem = 6
samples = 1

[factors.care]
kind = "template"
reference = "plain"
levels.plain = {{ template = "{{prompt}}" }}
levels.{json.dumps(LEVEL)} = {{ template = "{{prompt}}\\nTake care. <script>alert(1)</script> {MARKUP}" }}
"""


def script(body):
    """The coder is mostly wrong unless it is told to take care."""
    if body["model"] == "rephraser":
        return able_model(body)
    number = int(re.search(r"plus (\d+)", prompt_of(body))[1])
    is_right = "Take care" in prompt_of(body) or number % 4 == 0
    result = f"x + {number}" if is_right else f"{MARKUP!r} if x >= 0 else 1 / 0"
    return completion(f"{MARKUP}\n```python\ndef add(x):\n    return {result}\n```")


class Visit:
    def __init__(self, page, home, study, server):
        self.page, self.home, self.study, self.server = page, home, study, server
        self.faults = []
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("dialog", lambda dialog: self.faults.append(dialog))
        page.on("request", self._note_request)

    def _note_request(self, request):
        is_ours = request.url.startswith((self.home, "data:", "blob:"))
        if not is_ours or request.url.endswith("/planted"):
            self.faults.append(request.url)

    def open(self, name):
        self.press(PAGES[name].title, within=".st-key-navigation")
        expect(self.page.get_by_role("heading", name=PAGES[name].title, level=1)).to_be_visible()
        self.settle()

    def press(self, label, within="body"):
        self.page.locator(within).locator("button:visible").filter(has_text=label).click()

    def write(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Control+Enter")

    def settle(self):
        expect(self.page.locator("[data-test-script-state=notRunning]")).to_be_attached()
        expect(self.page.locator("[data-stale=true], [data-testid=stSkeleton]")).to_have_count(0)
        taken_for_markup = "img[src$='/planted'], a[href$='/planted']"
        for frame in self.page.frames:
            assert frame.locator(f"[data-testid=stException], {taken_for_markup}").count() == 0
        assert self.faults == []


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """Sign in to an empty study's dashboard, and see its first run arrive with no reload."""
    study = StudyFolder(tmp_path_factory.mktemp("browser"))
    with Draft(study.path) as draft:
        draft.publish(lambda: None)
    expect.set_options(timeout=240_000)
    with (
        ScriptedServer(script) as server,
        serving(study, env={SECRET_VARIABLE: SECRET}) as port,
        sync_playwright() as playwright,
    ):
        models = model_sections(server.url).replace('name = "coder"', f'name = "{MODEL}"')
        study.write(STUDY + models, 60)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(240_000)
        page.goto(f"http://127.0.0.1:{port}/?page=examples")
        page.get_by_label("Your team's secret").fill(SECRET)
        visit = Visit(page, f"http://127.0.0.1:{port}/", study, server)
        page.keyboard.press("Enter")
        expect(page.get_by_text("No results yet")).to_be_visible()
        study.call("run")
        expect(page.get_by_role("heading", name="Examples")).to_be_visible()
        yield visit


@pytest.mark.parametrize("name", [name for name in PAGES if name != "sql"])
def test_a_page_shows_names_as_text(visit, name):
    visit.open(name)
    page = visit.page
    if name == "graph":
        expect(page.frame_locator("iframe").locator("canvas")).to_be_visible()
        tooltips = page.frames[1].evaluate("[...nodes, ...edges].map(each => each.title)")
        assert any(LEVEL in each for each in filter(None, tooltips))
    elif name == "whatif":
        expect(page.get_by_role("combobox", name="Care", exact=True)).to_have_value(LEVEL)
    else:
        # A chart cuts a long name short.
        expect(page.get_by_text(LEVEL[:9]).locator("visible=true").first).to_be_visible()
    visit.settle()


def test_examples_lead_from_an_effect_to_a_failing_test(visit):
    visit.open("examples")
    page = visit.page
    expect(page.locator(".pc-counts span")).to_have_text(["0 got worse", "15 stayed the same", "45 got better"])  # fmt: skip
    expect(page.locator(".pc-prompt ins").last).to_contain_text(MARKUP)
    page.get_by_text("The whole reply").first.click()
    expect(page.locator("details code").first).to_contain_text(MARKUP)
    cells = page.locator(".pc-tests tbody tr").first.locator("td")
    expect(cells).to_have_text(["0", "add(0)", re.compile(r"\d+"), f"Wrong answer '{MARKUP}'", "Passes"])  # fmt: skip
    first = cells.nth(2).inner_text()
    visit.press("Next")
    expect(cells.nth(2)).not_to_have_text(first)
    assert urlencode({"problem": f"add/{cells.nth(2).inner_text()}"}) in page.url
    visit.settle()


def test_optimise_gives_the_wording_to_paste_and_asks_before_it_spends(visit):
    visit.open("optimise")
    page, sent = visit.page, len(visit.server.requests)
    expect(page.locator(".pc-arms .chosen")).to_contain_text(LEVEL)
    expect(page.locator(".pc-arms .chosen")).to_contain_text("Predicted")
    expect(page.locator("[data-testid=stCode]").last).to_contain_text("{prompt}\nTake care.")
    visit.press("Confirm")
    expect(page.get_by_text(re.compile(r"This sends \d+ requests"))).to_be_visible()
    visit.press("Cancel")
    expect(page.get_by_text("This sends")).to_have_count(0)
    assert len(visit.server.requests) == sent
    visit.settle()


def test_a_what_if_follows_its_controls_and_can_be_run(visit):
    visit.open("whatif")
    page = visit.page
    solved = page.locator(".pc-prediction [data-metric=solved] td.number span")
    expect(solved).to_have_text("+75.0 points")
    page.get_by_text("Formal", exact=True).click()
    expect(solved).not_to_have_text("+75.0 points")
    page.get_by_role("combobox", name="Care", exact=True).click()
    page.get_by_role("option", name="plain").click()
    query = "select effect from results.effects where factor = 'formal' and metric = 'solved'"
    expect(solved).to_have_text(f"{100 * visit.study.value(query):+.1f} points")
    assert "set.formal=yes" in page.url and "set.care=plain" in page.url

    visit.press("Edit a prompt")
    expect(page.get_by_label("Prompt", exact=True)).to_be_visible()
    page.get_by_role("combobox", name="Problem", exact=True).click()
    page.get_by_role("combobox", name="Problem", exact=True).fill("add/1")
    page.get_by_role("option", name="add/1", exact=True).click()
    expect(page.get_by_label("Prompt", exact=True)).to_have_value(re.compile("plus 1,"))
    visit.write("Prompt", page.get_by_label("Prompt", exact=True).input_value() + f"\nTake care. {MARKUP}")  # fmt: skip
    expect(page.locator(".pc-prediction")).to_contain_text("against the original")
    sent = len(visit.server.requests)
    visit.press("Run it")
    expect(page.get_by_text("This sends 2 requests")).to_be_visible()
    assert len(visit.server.requests) == sent
    visit.press("Start")
    outcome = page.locator(".pc-trial [data-metric=solved] td")
    expect(outcome).to_contain_text(["0.0%", "100.0%", "+100.0 points"])
    assert len(visit.server.requests) == sent + 2
    visit.settle()


def test_the_console_answers_refuses_and_downloads(visit):
    visit.open("sql")
    page = visit.page
    visit.write("Query", f'select * from "{MARKUP}"')
    expect(page.locator(".pc-failure")).to_contain_text(MARKUP)
    visit.write("Query", "drop table marts.programs")
    expect(page.locator(".pc-failure")).to_contain_text("not a read-only query")
    visit.write("Query", "select distinct model from marts.programs")
    expect(page.locator("b[role=status]")).to_have_text("1 row")
    visit.settle()
    with page.expect_download() as download:
        visit.press("Download CSV")
    with download.value.path().open(newline="") as file:
        assert list(csv.reader(file)) == [["model"], [f"'{MODEL}"]]
    # The grid's own export escapes nothing.
    expect(page.get_by_label("Download as CSV")).to_have_css("display", "none")


def test_every_example_query_finds_rows(visit):
    assert examples_for(Warehouse.at(visit.study.warehouse)) == EXAMPLES
    for title, sql in EXAMPLES.items():
        with user_query(visit.study.warehouse, sql) as result:
            assert result.fetchall(), title
