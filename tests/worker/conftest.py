import pytest

from tests.worker.shelf import Shelf


@pytest.fixture
def shelf(tmp_path, library_env):
    shelf = Shelf(tmp_path.resolve(), library_env)
    yield shelf
    shelf.close()
