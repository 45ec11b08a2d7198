from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest

from keyshelf import Library
from keyshelf.web.server import WebServer
from tests.running import settings_from
from tests.search.papers import fill_library


@pytest.fixture(scope="session")
def shelf(new_library_env, encoder, tmp_path_factory):
    """One filled library for all the tests that only read."""
    env, root = new_library_env(), tmp_path_factory.mktemp("library") / "shelf"
    settings = settings_from(env)
    return SimpleNamespace(
        env=env, settings=settings, root=root, dragon=fill_library(settings, encoder, root)
    )


@pytest.fixture(scope="session")
def library(shelf):
    return Library(shelf.settings)


@pytest.fixture(scope="session")
def serving():
    """Serves these settings on a free port, and gives a client whose `address` is the printed one."""

    @contextmanager
    def serve(settings, **changes):
        server = WebServer(settings.model_copy(update={"port": 0} | changes))
        address = server.start()
        try:
            with httpx.Client(base_url=address.partition("?")[0], timeout=120, trust_env=False) as client:
                client.address = address
                yield client
        finally:
            server.stop()

    return serve


@pytest.fixture(scope="session")
def web(shelf, serving):
    with serving(shelf.settings) as client:
        yield client
