"""The manual's examples are valid, and its links lead somewhere."""

import re
import tomllib

import pytest
from pydantic import ValidationError

from ingest.inputs import load_inputs
from ingest.study.loading import load_study
from ingest.study.settings import Settings
from tests.support.studies import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_and_settings(page):
    text = page.read_text()
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
    for example in re.findall(r"(?s)```toml\n(.*?)```", text):
        try:
            Settings.model_validate(tomllib.loads(example))
        except ValidationError as error:  # The files that an example names are not there.
            faults = [fault["ctx"]["error"].what for fault in error.errors()]
            assert all(fault.endswith("does not exist.") for fault in faults)


def test_the_example_study_loads():
    assert len(load_inputs(load_study(ROOT / "examples" / "local")).problems) == 10
