"""The limits on SQL that comes from a browser."""

import csv
import io
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from warehouse import console
from warehouse.console import Limits, ask
from warehouse.errors import StoppedError, UserError
from warehouse.query import user_query


@pytest.fixture
def warehouse(tmp_path):
    with duckdb.connect(path := tmp_path / "w.duckdb") as db:
        db.execute("create table notes as select '=1+1' as note, -2.5 as number")
    return path


def test_an_answer_has_its_rows_and_a_csv_that_runs_no_formula(warehouse):
    answer = ask(warehouse, """select *, note, [1] as "=a", null as b, repeat('x', 2000) as c from notes""")  # fmt: skip
    assert answer.first_rows == [["=1+1", -2.5, "=1+1", "[1]", None, "x" * 1000 + "…"]]
    assert list(csv.reader(io.StringIO(answer.csv))) == [
        ["note", "number", "note_1", "'=a", "b", "c"],
        ["'=1+1", "-2.5", "'=1+1", "[1]", "", "x" * 2000],
    ]
    assert (answer.n_rows, answer.is_complete) == (1, True)


@pytest.mark.parametrize(
    ("rows", "limits", "kept"),
    [(10**15, Limits(rows=1500), 1500), (10**15, Limits(characters=17), 3), (3, Limits(rows=3), 3)],
)
def test_a_long_answer_is_cut_and_says_so(warehouse, rows, limits, kept):
    answer = ask(warehouse, f"from range({rows})", limits)
    assert answer.csv.split() == ["range", *map(str, range(kept))]
    assert (answer.n_rows, answer.is_complete) == (kept, kept == rows)
    assert len(answer.first_rows) == min(kept, 1000)


def test_an_endless_query_is_stopped(warehouse):
    with pytest.raises(UserError, match=r"stopped after 0\.5 seconds"):
        ask(warehouse, "select sum(hash(range)) from range(1e18::bigint)", Limits(seconds=0.5))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")
@pytest.mark.parametrize(
    "sql", ["select len(repeat(note, 150000000)) from notes", "select list(range) from range(1e9::bigint)"]
)  # fmt: skip
def test_a_greedy_query_is_stopped(warehouse, sql):
    with pytest.raises(UserError, match=r"(?i)memory"):
        ask(warehouse, sql, Limits(seconds=120, megabytes=256))


def test_only_two_queries_run_at_once(warehouse):
    with console._AT_ONCE, console._AT_ONCE, pytest.raises(StoppedError, match="busy"):
        ask(warehouse, "select 1", Limits(seconds=0.01))
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda n: ask(warehouse, f"select {n}", Limits(seconds=120)), range(3))
    assert [answer.first_rows for answer in answers] == [[[0]], [[1]], [[2]]]


@pytest.mark.parametrize(
    "sql",
    [
        "delete from notes",
        "select 1; copy notes to '{folder}/out.csv'",
        "explain analyze copy notes to '{folder}/out.csv'",
        "export database '{folder}/out'",
        "attach '{folder}/out.duckdb'",
        "from read_text('{folder}/private.txt')",
        "from glob('{folder}/*')",
        "load '{folder}/own.duckdb_extension'",
        "set enable_external_access = true",
        "pragma profile_output = '{folder}/out.json'",
        "call enable_profiling(save_location = '{folder}/out.json'); select 1",
        "call enable_logging(storage = 'file', storage_path = '{folder}/out'); select 1",
    ],
)
def test_a_query_reaches_no_other_file_and_writes_nothing(warehouse, sql):
    (warehouse.parent / "private.txt").write_text("private")
    before = {path: path.read_bytes() for path in warehouse.parent.iterdir()}
    with pytest.raises(UserError), user_query(warehouse, sql.format(folder=warehouse.parent)) as db:
        db.fetchall()
    assert {path: path.read_bytes() for path in warehouse.parent.iterdir()} == before


def test_no_extension_is_fetched_or_loaded_on_demand(warehouse):
    sql = "select value from duckdb_settings() where name like 'auto%_known_extensions'"
    assert ask(warehouse, sql).first_rows == [["false"], ["false"]]


def test_a_mistake_is_explained(warehouse):
    with pytest.raises(UserError, match='Did you mean "notes"'):
        ask(warehouse, "from note")
