import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests share one cache, apart from the user's, and never reach the user's store."""
    root = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "BOOTSTRAP_CACHE", str((root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "cache")
        )
        patch.delenv("BOOTSTRAP_DB", raising=False)
        yield
