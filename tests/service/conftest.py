import pytest
from support.cli import invoke
from support.serving import serving
from support.tasks import relation_task, text_task


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The tasks `causes` and `mail`, with a run each."""
    made = (
        relation_task(tmp_path_factory.mktemp("causes")),
        text_task(tmp_path_factory.mktemp("mail"), gold=80),
    )
    for folder in made:
        invoke("run", folder)
    return made


@pytest.fixture(scope="module")
def client(folders):
    with serving(*folders) as client:
        yield client
