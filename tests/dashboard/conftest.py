import pytest

from dashboard.data import Warehouse
from tests.support import awkward_study


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    path = tmp_path_factory.mktemp("awkward") / "warehouse.duckdb"
    return Warehouse.at(awkward_study.write(path, awkward_study.observations(), advise=True))


@pytest.fixture(scope="session")
def nothing_to_compare(tmp_path_factory):
    frame = awkward_study.observations().query("problem_id < 3 and tone == 'plain'")
    return awkward_study.write(tmp_path_factory.mktemp("bare") / "warehouse.duckdb", frame)
