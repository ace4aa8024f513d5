"""A finished warehouse is known without reading its tables, until anything writes to it."""

import shutil
import subprocess
import sys
from unittest.mock import Mock

import duckdb
import pytest

from promptcause.workflows import freshness
from warehouse.draft import Draft

EDIT = "update marts.t set n = 2"


@pytest.fixture
def checksums(study, monkeypatch):
    with Draft(study.path) as draft:
        draft.db.execute("create table marts.t as select 1 as n")
        freshness.mark_up_to_date(draft.db, "inputs")
        draft.publish(draft.seal)
    monkeypatch.setattr(freshness, "key_of_tables", spy := Mock(wraps=freshness.key_of_tables))
    return spy


def test_only_a_copy_needs_a_checksum(study, checksums, tmp_path):
    assert freshness.is_finished(study.warehouse) and not checksums.called
    assert freshness.is_finished(shutil.copy(study.warehouse, tmp_path / "copy.duckdb"))
    assert checksums.called


@pytest.mark.parametrize("writer", ["outsider", "killed outsider", "ours"])
def test_any_edit_is_noticed(study, checksums, writer):
    if writer == "outsider":
        with duckdb.connect(study.warehouse) as db:
            db.execute(EDIT)
    elif writer == "ours":
        with Draft(study.path) as draft:
            draft.publish(lambda: draft.db.execute(EDIT))
    else:
        script = "import duckdb, os, sys; db = duckdb.connect(sys.argv[1]); db.sql(sys.argv[2]); os._exit(0)"
        subprocess.run([sys.executable, "-c", script, study.warehouse, EDIT], check=True)
    assert not freshness.is_finished(study.warehouse)
