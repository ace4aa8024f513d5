"""Publishing, resuming and sharing the file, with real processes and real locks."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest

from tests.support.studies import ROOT
from warehouse.draft import Draft
from warehouse.errors import CheckError, StoppedError, UserError
from warehouse.locks import writer_lock
from warehouse.reading import read
from warehouse.schema import DRAFT_FOLDER, MIGRATIONS, format_of, migrate

ADD_WORDING = "insert into raw.wordings values ('{0}', 'p', null, '{0}')"


@contextmanager
def another_process(code):
    """Run some code in a process that then waits, and kill it afterwards."""
    script = f"import duckdb, pathlib\n{code}\nprint(flush=True)\ninput()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes) as process:
        assert process.stdout.readline() == b"\n"
        yield process
        process.kill()


def outside_writer(study, sql, then=""):
    return another_process(
        f"db = duckdb.connect({str(study.warehouse)!r})\ndb.execute({sql!r})\n{then}"
    )


def publish(study, sql):
    with Draft(study.path) as draft:
        draft.publish(lambda: draft.db.execute(sql))


def wordings(study):
    return [key for (key,) in study.rows("select wording_id from raw.wordings order by all")]


def test_readers_see_the_old_file_until_it_is_replaced_whole(study):
    publish(study, "create table marts.t as select 1 as n")
    with Draft(study.path) as draft, read(study.warehouse) as earlier:
        draft.db.execute("update marts.t set n = 2")
        assert study.value("from marts.t") == 1
        draft.publish(lambda: None)
        assert study.value("from marts.t") == 2
        assert earlier.sql("from marts.t").fetchall() == [(1,)]
    assert [path.name for path in study.path.iterdir()] == ["warehouse.duckdb"]


def test_a_killed_writers_raw_rows_are_resumed_and_its_half_built_marts_are_not(study):
    publish(study, "create table marts.t as select 1 as n")
    sql = ADD_WORDING.format("paid") + "; drop table marts.t"
    opens = f"from warehouse.draft import Draft\ndraft = Draft(pathlib.Path({str(study.path)!r}))"
    for _ in range(2):
        with another_process(f"{opens}\ndraft.db.execute({sql!r})"):
            sql = "select 1"
    assert wordings(study) == []
    publish(study, ADD_WORDING.format("later"))
    assert wordings(study) == ["later", "paid"]
    assert study.value("from marts.t") == 1


def test_after_a_failed_check_new_raw_rows_stand_beside_the_old_marts(study):
    publish(study, "create table marts.t as select 1 as n")
    with pytest.raises(CheckError), Draft(study.path) as draft:
        draft.db.execute(ADD_WORDING.format("paid") + "; update marts.t set n = 2")
        raise CheckError("a test failed", where="here", fix="none")
    assert (wordings(study), study.value("from marts.t")) == (["paid"], 1)


@pytest.mark.parametrize("ending", ["db.close()", ""], ids=["closed", "killed"])
def test_what_a_user_writes_during_a_run_survives(study, ending):
    publish(study, "select 1")
    with Draft(study.path) as draft:
        draft.db.execute(ADD_WORDING.format("paid"))
        with outside_writer(study, "create schema mine; create table mine.t as select 7", ending):
            pass
        assert study.warehouse.with_suffix(".duckdb.wal").exists() == (not ending)
        draft.publish(
            lambda: draft.db.execute("create or replace table marts.t as from raw.wordings")
        )
    assert study.value("from mine.t") == 7
    assert study.value("select wording from marts.t") == "paid"
    assert [path.name for path in study.path.iterdir()] == ["warehouse.duckdb"]


def test_an_open_outside_writer_stops_the_rename_and_nobody_loses_anything(study):
    publish(study, "select 1")
    draft = Draft(study.path)
    draft.db.execute(ADD_WORDING.format("paid"))
    with outside_writer(study, "create table mine as select 7"), pytest.raises(StoppedError):
        draft.publish(lambda: None)
    publish(study, "select 1")
    assert (wordings(study), study.value("from mine")) == (["paid"], 7)


def test_no_outsider_can_write_while_the_file_is_held(study):
    publish(study, "select 1")
    holds = (
        f"from warehouse.locks import *\nheld = hold_still(pathlib.Path({str(study.warehouse)!r}))"
    )
    with another_process(holds):
        assert wordings(study) == []
        with pytest.raises(duckdb.IOException, match="lock"):
            duckdb.connect(study.warehouse)


def test_a_second_writer_is_refused_until_the_first_is_gone(study):
    locks = (
        f"from warehouse.locks import *\nlock = writer_lock({str(study.path)!r})\nlock.__enter__()"
    )
    with another_process(locks), pytest.raises(StoppedError, match="already running"):
        writer_lock(study.path).__enter__()
    with writer_lock(study.path):
        publish(study, "select 1")


def test_the_files_permissions_are_kept(study):
    publish(study, "select 1")
    study.warehouse.chmod(0o600)
    publish(study, "select 1")
    assert study.warehouse.stat().st_mode & 0o777 == 0o600


def test_a_later_migration_is_applied_once_and_keeps_the_rows(study, tmp_path):
    publish(study, ADD_WORDING.format("old"))
    later = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    (later / "9999_note.sql").write_text("alter table raw.wordings add column note varchar")
    with duckdb.connect(study.warehouse) as db:
        before = format_of(db)
        migrate(db, later)
        migrate(db, later)
        assert format_of(db) == before + 1
        assert db.sql("select wording, note from raw.wordings").fetchall() == [("old", None)]

    content = study.warehouse.read_bytes()
    with pytest.raises(UserError, match="upgrade promptcause"):
        Draft(study.path)
    assert study.warehouse.read_bytes() == content

    (study.path / DRAFT_FOLDER).mkdir()
    study.warehouse.rename(study.path / DRAFT_FOLDER / study.warehouse.name)
    with pytest.raises(UserError, match="upgrade promptcause"):
        Draft(study.path)


def test_a_file_that_is_no_warehouse_is_left_alone(study):
    study.warehouse.write_text("my notes")
    with pytest.raises(UserError, match="cannot be opened"):
        Draft(study.path)
    assert [path.read_text() for path in study.path.iterdir()] == ["my notes"]
