"""A throwaway library, on whichever Elasticsearch the settings name."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from keyshelf.indexer.connection import connect
from keyshelf.settings import Settings, load_settings

KEYSHELF = [sys.executable, "-m", "keyshelf"]


@contextmanager
def scratch_library() -> Iterator[Settings]:
    """Commands that are run inside the block use it too."""
    os.environ["KEYSHELF_INDEX"] = f"benchmark-{uuid4().hex[:8]}"
    settings = load_settings()
    client = connect(settings)
    try:
        yield settings
    finally:
        for name in client.indices.get(index=f"{settings.index}*"):
            client.indices.delete(index=name)


def seconds_of(*arguments: object) -> float:
    """The wall time of one `keyshelf` command."""
    started = time.perf_counter()
    done = subprocess.run([*KEYSHELF, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started
