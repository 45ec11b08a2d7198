import os
import signal

import pytest

from keyshelf.encoders.onnx import MINILM
from keyshelf.settings import Settings
from tests.running import eventually

pytestmark = pytest.mark.services


def concrete(shelf, pattern=""):
    return sorted(shelf.client.indices.get(index=shelf.settings.index + pattern))


def test_new_settings_are_applied_from_the_stored_text(shelf):
    shelf.add_many(3)
    shelf.write_records("catalogue.jsonl", {"file": "bird00.pdf", "title": "Salt Marsh Birds"})
    shelf.ingest()
    assert "3 papers were made by another ranker" in shelf.run("status", KEYSHELF_TOP="2").stdout
    assert shelf.run("reindex", KEYSHELF_TOP="2").stdout == "3 papers rebuilt\n"
    assert [len(paper["ranked"]) for paper in shelf.papers().values()] == [2, 2, 2]
    assert "another ranker" not in shelf.run("status", KEYSHELF_TOP="2").stdout
    assert len(shelf.reads()) == 3 and "Salt Marsh Birds" in shelf.titles()
    assert concrete(shelf, ".0*") == [f"{shelf.settings.index}.000002"]
    shelf.assert_in_step()


def test_another_encoder_is_refused_until_a_reindex(shelf):
    shelf.add("a.pdf")
    shelf.ingest()
    [folder] = Settings().cache.glob(f"{MINILM.replace('/', '--')}-*/")
    other = {"KEYSHELF_ENCODER": f"onnx:{folder}"}
    assert "keyshelf reindex" in shelf.run("ingest", shelf.folder, status=2, **other).stderr
    shelf.run("reindex", **other)
    shelf.add("b.pdf")
    shelf.ingest()  # unset, it is the library's own
    assert shelf.ingest(**other)["unchanged"] == 2


def test_an_interruption_leaves_the_old_index_and_changes_meanwhile_are_kept(shelf):
    paused, moved, deleted = shelf.add_many(3)
    shelf.serve()
    shelf.wait_until_in_step()
    stale = next(iter(shelf.papers()))
    shelf.client.update(index=shelf.settings.index, id=stale, doc={"reader_version": 0})
    assert shelf.status()["outdated"]["reader"] == 1
    pause, old = shelf.fault(paused.name, "pause"), concrete(shelf)

    killed = shelf.start("reindex", "--reread")
    shelf.paused_worker(paused.name)
    os.kill(killed.pid, signal.SIGKILL)
    assert concrete(shelf) == old
    shelf.assert_in_step()

    reads = shelf.read_names().count(paused.name)
    command = shelf.start("reindex", "--reread")
    eventually(lambda: shelf.read_names().count(paused.name) > reads)
    shelf.add("arrival.pdf")
    moved.rename(shelf.folder / "moved.pdf")
    deleted.unlink()
    shelf.wait_until_in_step()
    pause.unlink()
    while command.poll() is None:
        assert shelf.client.count(index=shelf.settings.index)["count"] == 3
    assert command.returncode == 0 and concrete(shelf, ".0*") == concrete(shelf) != old
    assert shelf.status()["outdated"]["reader"] == 0
    shelf.assert_in_step()
    shelf.add("later.pdf")
    shelf.wait_until_in_step()
