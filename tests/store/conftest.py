import pytest
from support.stores import DATABASES, empty_database

from bootstrap.store.store import Store


@pytest.fixture(params=DATABASES)
def url(request, tmp_path):
    with empty_database(request.param, tmp_path) as url:
        yield url


@pytest.fixture
def store(url):
    yield (store := Store(url))
    store.close()
