"""The manual against the product: its examples work, and its reference leaves nothing out."""

import re
import shlex
import shutil
import textwrap
import tomllib
from pathlib import Path

import pytest

from docs import generate
from ingest.inputs import load_inputs
from ingest.study import settings
from ingest.study.loading import load_study
from promptcause.cli.parser import build_parser
from tests.support.studies import ROOT, adding_problem, write_jsonl
from warehouse.errors import UserError
from warehouse.query import user_query

PAGES = {path: path.read_text("utf-8") for path in [*sorted(ROOT.glob("*.md")), *generate.PAGES]}
SERVER = 'provider = "openai"\nmodel = "m"\nbase_url = "http://127.0.0.1:8000/v1"\n'
# What an example of one section needs around it, to be a study.
REST_OF_A_STUDY = {
    "problems": '[problems]\nsource = "problems.jsonl"\n',
    "rephraser": f"[rephraser]\n{SERVER}",
    "models": f'[[models]]\nname = "coder"\n{SERVER}',
}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def examples(language):
    """Each fenced block of a language, with the name of its page."""
    return [
        (page.name, textwrap.dedent(block))
        for page, text in PAGES.items()
        for block in re.findall(rf"(?s)```{language}\n(.*?)```", text)
    ]


def commands():
    """The arguments of each `promptcause` command in a shell example."""
    command = r'(?m)^promptcause ((?:"[^"]*"|\\\n|.)*)'
    return [
        (page, shlex.split(line.replace("\\\n", " "), comments=True))
        for page, block in examples("sh")
        for line in re.findall(command, block)
    ]


def queries():
    parsed = [
        (page, build_parser().parse_args(words)) for page, words in commands() if words[0] == "sql"
    ]
    # A block with Jinja is a dbt model, and not a query.
    plain = [(page, block) for page, block in examples("sql") if "{{" not in block]
    return plain + [(page, arguments.query) for page, arguments in parsed]


def named_by_page(cases):
    return [pytest.param(case, id=page) for page, case in cases]


def without_examples(text):
    return re.sub(r"(?s)```.*?```", "", text)


def anchors(text):
    titles = re.findall(r"(?m)^#+ (.*)", without_examples(text))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def names_in(text):
    return {
        name
        for span in re.findall(r"`([^`]+)`", without_examples(text))
        for name in re.findall(r"\w+", span)
    }


@each_page
def test_links_and_paths_lead_somewhere(page):
    text = without_examples(PAGES[page])
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked.read_text("utf-8")), f"{target}#{anchor}"
    folders = (
        "analysis|benchmarks|dashboard|docs|examples|ingest|promptcause|tests|warehouse|dbt/models"
    )
    paths = re.findall(rf"`((?:{folders})/[\w./-]*)`", text)
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[ROOT / "README.md"])
    assert set(linked) == {page.name for page in generate.PAGES}


@each_page
def test_generated_blocks_are_up_to_date(page):
    assert generate.filled(PAGES[page]) == PAGES[page], "run `make docs`"


def test_every_generated_block_is_on_a_page():
    shown = re.findall(r"<!-- generated: (.+?) -->", "".join(PAGES.values()))
    assert sorted(shown) == sorted(generate.blocks())


def test_the_changelog_begins_with_this_release(capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args(["--version"])
    newest = re.search(r"(?m)^## (\S+)", PAGES[ROOT / "CHANGELOG.md"])[1]
    assert capsys.readouterr().out == f"promptcause {newest}\n"


def test_the_features_are_counted_rightly():
    text = PAGES[ROOT / "docs" / "features.md"]
    families = generate.blocks()["features"].split("## ")[1:]
    counts = {anchors(f"## {family}").pop(): family.count("\n| `") for family in families}
    stated = re.findall(r"\(feature-list\.md#(.*?)\) \| (\d+) \|", text)
    assert {family: int(count) for family, count in stated} == counts
    assert f"{sum(counts.values())} features" in text


@pytest.mark.parametrize("words", named_by_page(commands()))
def test_an_example_command_is_understood(words):
    assert build_parser().parse_args(words).command.__module__.endswith(f".{words[0]}")


def test_every_key_of_the_study_file_is_described():
    keys = {key for section in settings.Section.__subclasses__() for key in section.model_fields}
    about_keys = [text for text in PAGES.values() if "| Key |" in text]
    assert keys - names_in("\n".join(about_keys)) == set()


@pytest.mark.parametrize("example", named_by_page(examples("toml")))
def test_an_example_study_file_loads(example, study):
    sections = tomllib.loads(example)
    rest = {} if "imports" in sections else dict(REST_OF_A_STUDY)
    if sections.get("design", {}).get("intentions") == []:
        rest.pop("rephraser", None)
    text = example + "".join(text for name, text in rest.items() if name not in sections)
    (study.path / "study.toml").write_text(text)
    while True:
        try:
            loaded = load_study(study.path)
            break
        except UserError as error:  # Make each file that the example names.
            if not (missing := re.match(r"(.*) does not exist\.", str(error))):
                raise
            path = Path(missing[1]).resolve()
            assert path.is_relative_to(study.path.parent.resolve())
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x") as file:
                file.write("{prompt}")
    assert loaded.settings.model_fields_set >= sections.keys()


@pytest.mark.parametrize(
    "file", sorted(ROOT.glob("examples/*/study.toml")), ids=lambda file: file.parent.name
)
def test_a_study_of_the_examples_folder_loads(file, study):
    folder = file.parent
    if folder.name == "ci":  # A user adds the problems, and gate.sh the old wording.
        folder = shutil.copytree(folder, study.path, dirs_exist_ok=True)
        (folder / "template.main.txt").write_text("{prompt}")
        (folder / "system.main.txt").touch()
        write_jsonl(folder / "problems.jsonl", [adding_problem(0)])
    elif folder.name == "paper":  # A user brings APPS.
        folder = shutil.copytree(folder, study.path, dirs_exist_ok=True)
        (folder / "APPS" / "test" / "0").mkdir(parents=True)
        (folder / "APPS" / "test" / "0" / "question.txt").write_text("Print 1.")
    assert load_inputs(load_study(folder)).problems


@pytest.mark.xdist_group("finished")
@pytest.mark.parametrize("query", named_by_page(queries()))
def test_an_example_query_runs(query, finished):
    with user_query(finished.warehouse, query) as result:
        assert result.description
        result.fetchall()


@pytest.mark.xdist_group("finished")
@pytest.mark.parametrize("schema", ["marts", "results"])
def test_every_table_and_column_is_described(schema, finished):
    introduction, *parts = re.split(
        rf"(?m)^#+ `{schema}\.(\w+)`$", PAGES[ROOT / "docs" / f"{schema}.md"]
    )
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    tables = finished.rows(
        "select table_name, list(column_name) from duckdb_columns() "
        f"where schema_name = '{schema}' and table_name not like 'whatif%' group by all"
    )
    assert sections.keys() == dict(tables).keys()
    everywhere = names_in(introduction).union(
        *finished.rows("select name from marts.dictionary union select factor from marts.factors")
    )
    for table, columns in tables:
        assert set(columns) - everywhere - names_in(sections[table]) == set(), table
        first_cells = re.findall(r"(?m)^\| (`.*?) \|", sections[table])
        assert names_in(" ".join(first_cells)) - set(columns) == set(), table
