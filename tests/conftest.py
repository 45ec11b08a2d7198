import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from keyshelf.encoders import load_encoder
from keyshelf.settings import Settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")

# The tests never touch the user's own library or services.
Settings.model_config["env_file"] = None
for name in list(os.environ):
    if name.startswith("KEYSHELF_") and not name.startswith(("KEYSHELF_CACHE", "KEYSHELF_TEST_")):
        del os.environ[name]


@pytest.fixture(autouse=True)
def away_from_the_users_library(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("KEYSHELF_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))


@pytest.fixture(scope="session")
def corpus():
    return Path(os.environ["KEYSHELF_TEST_CORPUS"])


@pytest.fixture(scope="session")
def encoder():
    return load_encoder(None, Settings().cache)
