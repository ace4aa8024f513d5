import pytest

from promptcause.workflows.pasted_prompt import features_of, place_prompt
from promptcause.workflows.run import run_study
from warehouse.reading import read

pytestmark = pytest.mark.xdist_group("built_study")

MODELS = {
    "texts": "{{ config(materialized='ephemeral') }} select * from {{ ref('prompts') }}",
    "of_the_text": """select prompt_id, len(prompt) + t_word as size,
        len(prompt) - avg(len(prompt)) over () as excess
        from {{ ref('texts') }} join {{ ref('prompt_features') }} using (prompt_id)""",
    "of_replies": "select prompt_id, count(*) as replies from {{ ref('programs') }} group by all",
}
COLUMNS = """models:
  - name: of_the_text
    columns: [{name: size, config: {meta: {kind: feature}}}, {name: excess, config: {meta: {kind: feature}}}]
  - {name: of_replies, columns: [{name: replies, config: {meta: {kind: feature}}}]}
"""


def test_only_those_that_need_nothing_but_the_prompt_are_worked_out(study):
    (models := study.path / "models").mkdir()
    for name, sql in MODELS.items():
        (models / f"{name}.sql").write_text(sql)
    (models / "columns.yml").write_text(COLUMNS)
    run_study(study.path, until="grade")

    with read(study.warehouse) as db:
        features = features_of(db, place_prompt(db, "add/0", "mixed", ""))
    assert features["size"] == len("mixed") + 1
    assert not {"excess", "replies"} & features.keys()
