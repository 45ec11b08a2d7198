import os
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from keyshelf.errors import Unavailable
from keyshelf.local.fetch import check_digest, fetched


def test_an_interrupted_download_is_never_used(tmp_path):
    def break_off(folder):
        (folder / "half").touch()
        raise ConnectionError("connection reset\nand a long story")

    with pytest.raises(Unavailable, match=r"^can't fetch tool: connection reset$"):
        fetched(tmp_path, "tool", break_off)
    folder = fetched(tmp_path, "tool", lambda folder: (folder / "whole").touch())
    assert (folder / "whole").exists() and not (folder / "half").exists()


def test_it_is_fetched_once_however_many_ask(tmp_path):
    fills = []
    with ThreadPoolExecutor(4) as pool:
        for _ in range(4):
            pool.submit(fetched, tmp_path, "tool", lambda folder: (time.sleep(0.2), fills.append(folder)))
    assert fills == [tmp_path / "tool"]


def test_only_new_folders_are_made_readable(tmp_path):
    tmp_path.chmod(0o700)
    umask = os.umask(0o077)
    try:
        folder = fetched(tmp_path / "cache", "tool", lambda folder: None)
    finally:
        os.umask(umask)
    assert [stat.S_IMODE(each.stat().st_mode) for each in (tmp_path, folder.parent, folder)] == [
        0o700,
        0o755,
        0o755,
    ]


def test_a_wrong_checksum_is_refused(tmp_path):
    (tmp_path / "model").write_bytes(b"abc")
    check_digest(tmp_path / "model", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")
    with pytest.raises(Unavailable, match="damaged"):
        check_digest(tmp_path / "model", "0" * 64)
