import pytest

from ingest.grading.pool import Pool
from ingest.study.settings import Grading
from tests.support.grading import Bench
from tests.support.studies import SANDBOX


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    settings = Grading(sandbox=SANDBOX)
    with Pool(settings, size=1) as pool:
        yield Bench(pool, settings, tmp_path_factory.mktemp("bench"))
