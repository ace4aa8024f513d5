import pytest
from hypothesis import settings

from ingest.grading.pool import Pool, Task
from ingest.grading.verdicts import TimeLimits
from ingest.study.settings import Grading
from tests.support import finished_study
from tests.support.server import ScriptedServer
from tests.support.studies import SANDBOX, StudyFolder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
# For a longer search: pytest tests/properties --hypothesis-profile thorough
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=3000)
settings.load_profile("seeded")


@pytest.fixture
def study(tmp_path):
    return StudyFolder(tmp_path / "a user's study")


@pytest.fixture
def server():
    with ScriptedServer() as running:
        yield running


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """Its tests are in the xdist group `finished`, so that one worker runs it, once."""
    return finished_study.run(tmp_path_factory.mktemp("whole") / "a user's study")


@pytest.fixture(scope="session")
def grade():
    """Grade one program on real workers, and return its verdicts."""
    with Pool(Grading(sandbox=SANDBOX), size=1) as pool:

        def verdicts(problem, code, seconds=3.0):
            ((_, found),) = pool.grade([Task(problem, code, TimeLimits.of(seconds, 0))])
            return found

        yield verdicts
