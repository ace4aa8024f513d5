"""What a limit on DuckDB's memory must not break."""

import pytest

from promptcause.cli import main
from promptcause.workflows import dbt
from warehouse.draft import Draft
from warehouse.reading import read

LIMIT = "PROMPTCAUSE_MEMORY_LIMIT"


@pytest.fixture
def study(study):
    with Draft(study.path) as draft:
        draft.publish(lambda: None)
    return study.write("")


def test_each_reader_spills_into_a_folder_of_its_own_beside_the_file(study):
    settings = {"memory_limit": "30MB", "threads": "1"}
    query = "select max(n) from (select hash(range) as n from range(3000000) order by n offset 1)"
    with read(study.warehouse, settings) as first, read(study.warehouse, settings) as second:
        assert first.sql(query).fetchall() == second.sql(query).fetchall()
        assert len(list(study.path.glob("*.tmp"))) == 2
    assert not list(study.path.glob("*.tmp"))


@pytest.mark.parametrize(
    ("limit", "status", "said"), [("lots", 2, "not an amount"), ("20MB", 3, "ran out of memory")]
)
def test_a_limit_that_is_wrong_or_too_low_is_explained(
    study, monkeypatch, capsys, limit, status, said
):
    greedy = "select len(list(range)) from range(100000000)"
    monkeypatch.setattr(dbt, "run_dbt", lambda draft, _: draft.db.execute(greedy).fetchall())
    monkeypatch.setenv(LIMIT, limit)
    assert main(["dbt", str(study.path), "build"]) == status
    message = capsys.readouterr().err
    assert said in message and LIMIT in message
