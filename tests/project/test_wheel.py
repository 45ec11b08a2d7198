import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import pytest

from keyshelf.settings import IS_ROOT, Settings
from tests.running import PROJECT, eventually

pytestmark = pytest.mark.packaging


@pytest.fixture(scope="module")
def installed():
    """The wheel in a new environment outside the checkout, which any user can run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        python = Path(sys.executable).resolve()
        if IS_ROOT:  # root's own Python may lie where no other user can reach it
            shutil.copytree(
                sys.base_prefix, folder / "python", True, shutil.ignore_patterns("site-packages", "test")
            )
            python = folder / "python" / python.relative_to(Path(sys.base_prefix).resolve())
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "build", "--wheel", "--out-dir", folder, PROJECT], check=True)
        subprocess.run([python, "-m", "venv", "--without-pip", folder / "venv"], check=True)
        subprocess.run(
            [*uv, "pip", "install", "--python", folder / "venv", *folder.glob("*.whl")], check=True
        )
        shutil.copytree(PROJECT / "examples", folder / "examples")
        yield folder


@pytest.mark.parametrize("user", ["root", "daemon"] if IS_ROOT else [pwd.getpwuid(os.getuid()).pw_name])
def test_the_installed_wheel_serves_the_examples(installed, user):
    home = installed / user
    home.mkdir()
    shutil.chown(home, user)
    env = {
        "PATH": os.defpath,
        "HOME": str(home),
        "KEYSHELF_CACHE": str(Settings().cache),
        "KEYSHELF_HOME": str(home / "library"),
        "LD_LIBRARY_PATH": str(installed / "python/lib"),
    }
    account = {"user": user, "group": pwd.getpwnam(user).pw_gid, "extra_groups": []} if IS_ROOT else {}
    keyshelf, options = installed / "venv/bin/keyshelf", {"cwd": home, "env": env, "text": True, **account}
    service = subprocess.Popen(
        [keyshelf, "serve", "../examples", "--port", "0"], stderr=subprocess.PIPE, **options
    )
    try:
        address = next(
            found[0] for line in service.stderr if print(line) or (found := re.search(r"http\S+", line))
        )
        with httpx.Client(base_url=address, timeout=60) as page:
            eventually(lambda: page.get("api/status").json()["papers"] == 6)
            assert "Dragon" in page.get("api/search?q=protein+folding").json()["hits"][0]["title"]
            assert "Keyshelf" in page.get("/").text
    finally:
        service.send_signal(signal.SIGINT)
        service.wait(30)
        subprocess.run([keyshelf, "stop"], check=True, **options)
