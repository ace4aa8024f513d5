import pytest
from hypothesis import settings

from tests.support.studies import StudyFolder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def study(tmp_path):
    return StudyFolder(tmp_path / "a user's study")
