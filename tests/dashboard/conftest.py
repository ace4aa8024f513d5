import pytest

from dashboard.data import Warehouse
from tests.support import awkward_study


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    path = tmp_path_factory.mktemp("awkward") / "warehouse.duckdb"
    return Warehouse.at(awkward_study.write(path, awkward_study.observations()))
