import sys

import pytest

from dashboard.data import Warehouse
from tests.support import awkward_study


@pytest.fixture(autouse=True)
def keep_main_module(monkeypatch):
    """AppTest leaves its script as `__main__`, which a later test's spawned workers would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    path = tmp_path_factory.mktemp("awkward") / "warehouse.duckdb"
    return Warehouse.at(awkward_study.write(path, awkward_study.observations(), advise=True))


@pytest.fixture(scope="session")
def nothing_to_compare(tmp_path_factory):
    frame = awkward_study.observations().query("problem_id < 3 and tone == 'plain'")
    path = tmp_path_factory.mktemp("bare") / "warehouse.duckdb"
    return awkward_study.write(path, frame, advise=True)
