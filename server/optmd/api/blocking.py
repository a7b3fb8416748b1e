"""Runs a coroutine for a caller that waits: a command, a script or a notebook's cell."""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

Value = TypeVar("Value")
SECONDS_TO_STOP = 2
POLL_SECONDS = 0.1  # On Windows, Ctrl-C does not end a wait that has no timeout.


def run_blocking(
    coroutine: Coroutine[Any, Any, Value], if_interrupted: Callable[[Value], Value] | None = None
) -> Value:
    """Uses a thread of its own, so the caller's event loop and signal handlers are left alone.

    Ctrl-C cancels the coroutine, waits for it to clean up, and is then raised. If the coroutine
    answers with what it has so far, `if_interrupted` makes the result from that instead.
    """
    if sys.platform == "win32":
        loop = asyncio.ProactorEventLoop()  # Jupyter's kind cannot start the solver's process.
    else:
        loop = asyncio.new_event_loop()
    task, finished = loop.create_task(coroutine), threading.Event()

    def run() -> None:
        # Whatever the task raises, its caller gets from `task.result()`.
        with suppress(BaseException), asyncio.Runner(loop_factory=lambda: loop):
            loop.run_until_complete(task)
        finished.set()

    def wait() -> None:
        while not finished.wait(POLL_SECONDS):
            pass

    def cancel() -> None:
        with suppress(RuntimeError):  # The loop is closed once the task has finished.
            loop.call_soon_threadsafe(task.cancel)

    try:
        threading.Thread(target=run, name="optmd", daemon=True).start()
        wait()
    except KeyboardInterrupt:
        cancel()
        wait()
        if if_interrupted is None or task.cancelled() or task.exception():
            raise
        return if_interrupted(task.result())
    finally:
        # After a second Ctrl-C, or a signal to end the process.
        cancel()
        finished.wait(SECONDS_TO_STOP)
    return task.result()
