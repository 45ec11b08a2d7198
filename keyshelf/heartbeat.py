"""Signs of life during a long wait, so that a waiting worker isn't taken for a hung one."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

Result = TypeVar("Result")
SECONDS_A_BEAT = 1.0


def with_heartbeat(job: Callable[[], Result], on_progress: Callable[[], None]) -> Result:
    result: Future[Result] = Future()

    def run() -> None:
        try:
            result.set_result(job())
        except Exception as error:
            result.set_exception(error)

    Thread(target=run, daemon=True).start()  # unlike a pool's thread, it doesn't hold up Ctrl-C
    on_progress()
    while wait([result], SECONDS_A_BEAT).not_done:
        on_progress()
    return result.result()
