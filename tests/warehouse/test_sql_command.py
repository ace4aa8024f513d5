import csv
import io
import json
import subprocess
import sys

import pytest

from promptcause.cli import main
from tests.support.studies import ROOT
from warehouse.draft import Draft


@pytest.fixture
def sql(study, capsys):
    with Draft(study.path) as draft:
        draft.publish(lambda: draft.db.execute("create table marts.t as select 1 as n"))

    def call(query, *options, target=study.path):
        status = main(["sql", str(target), query, *options])
        return status, *capsys.readouterr()

    return call


def test_json_is_one_array_of_objects(sql):
    query = "select n, n, 'nan'::double as x, 1.5 as d, [true] as l, date '2020-01-02' as t from marts.t"
    row = {"n": 1, "n_1": 1, "x": None, "d": 1.5, "l": [True], "t": "2020-01-02"}
    assert json.loads(sql(query, "--format", "json")[1]) == [row]
    assert json.loads(sql("from marts.t limit 0", "--format", "json")[1]) == []
    assert len(json.loads(sql("from range(5000)", "--format", "json")[1])) == 5000


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(sql):
    query = "select '=1+1' as a, -2 as b, '-3' as c, 'x,\n\"' as d, chr(27) || '[2J' as e"
    rows = list(csv.reader(io.StringIO(sql(query, "--format", "csv")[1])))
    assert rows[1][:4] == ["'=1+1", "-2", "-3", 'x,\n"']
    assert "\\x1b[2J" in sql(query)[1]


def test_a_renamed_file_explains_itself(sql, study):
    moved = study.warehouse.rename(study.path / "old results.duckdb")
    assert sql("from marts.t", target=moved)[1].split() == ["n", "-", "1"]


@pytest.mark.parametrize(
    "query",
    ["drop table marts.t", "copy marts.t to 'FILE'", "from read_text('FILE')", "selec 1", "", "from nothing",
     "use memory; detach warehouse; attach 'FILE' as w; drop table w.marts.t", "create table marts.u as select 1",
     "copy (pivot marts.t on n) to 'FILE' (format csv, use_tmp_file false)",
     "copy marts.t to 'FILE' (format csv, use_tmp_file false)", "explain analyze copy marts.t to 'FILE' (use_tmp_file false)",
     "set enable_external_access = true", "select error('late') from range(9)"],
)  # fmt: skip
def test_a_query_that_is_wrong_or_not_read_only_changes_nothing(sql, study, query):
    content = study.warehouse.read_bytes()
    status, _, errors = sql(query.replace("FILE", str(study.warehouse).replace("'", "''")))
    assert (status, errors[:6]) == (2, "Error:")
    assert study.warehouse.read_bytes() == content


@pytest.mark.parametrize(
    "query", ["describe marts.t", "show all tables", "explain from marts.t", "pivot marts.t on n"]
)
def test_other_ways_of_reading(sql, query):
    assert sql(query)[::2] == (0, "")


def test_show_tables_lists_the_marts_by_names_that_can_be_queried(sql):
    assert json.loads(sql("show tables", "--format", "json")[1]) == [{"name": "t"}]
    assert sql("from t") == sql("from marts.t")


@pytest.mark.parametrize(("is_query", "libraries"), [(False, set()), (True, {"duckdb", "_duckdb"})])
def test_help_and_a_query_import_no_library_but_duckdb(sql, study, is_query, libraries):
    script = """import atexit, sys
before = set(sys.modules)
atexit.register(lambda: print(*set(sys.modules) - before, file=sys.stderr))
from promptcause.cli import main
sys.exit(main())"""
    arguments = ["sql", study.path, "from marts.t"] if is_query else ["--help"]
    command = [sys.executable, "-c", script, *arguments]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {name.partition(".")[0] for name in ended.stderr.split()}
    others = {name for name in imported - sys.stdlib_module_names if "sysconfigdata" not in name}
    assert others == {"promptcause", "warehouse", *libraries}


def test_a_folder_without_a_warehouse(sql, tmp_path):
    status, _, errors = sql("select 1", target=tmp_path)
    assert status == 2
    assert "promptcause run" in errors
