"""Slow work, with progress and cancel. It runs on its own thread, so typing never waits for it."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import Any, TypeVar
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from optmd.lsp.editor import Editor

Listener = Callable[[str], None]
Value = TypeVar("Value")
SECONDS_TO_STOP = 2


class Cancelled(Exception):
    """The user stopped the job, and needs no message about it."""


class Background:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._running: set[Callable[[], None]] = set()  # How to cancel each.

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, name="jobs", daemon=True).start()
        return loop

    async def run(
        self, title: str, work: Callable[[Listener], Coroutine[Any, Any, Value]]
    ) -> Value:
        """A job may answer a cancel with what it has so far, and that is then its result."""
        connection, token = asyncio.get_running_loop(), uuid4().hex
        progress = self._editor.work_done_progress

        def show(message: str) -> None:
            if token in progress.tokens:
                progress.report(token, types.WorkDoneProgressReport(message=message))

        def report(message: str) -> None:
            tell_connection(show, message)

        def tell_connection(callback: Callable[..., None], *arguments: object) -> None:
            with suppress(RuntimeError):  # Its loop is closed once the editor has gone.
                connection.call_soon_threadsafe(callback, *arguments)

        job: asyncio.Task[Value]
        ended = asyncio.Event()

        def start() -> None:
            nonlocal job
            job = self._loop.create_task(work(report))
            job.add_done_callback(lambda _: tell_connection(ended.set))

        def cancel() -> None:
            self._loop.call_soon_threadsafe(lambda: job.cancel())

        async with self._progress(token, title):
            self._loop.call_soon_threadsafe(start)
            self._running.add(cancel)
            if token in progress.tokens:
                progress.tokens[token].add_done_callback(lambda _: cancel())
            try:
                await ended.wait()
            except asyncio.CancelledError:  # It is the client's request that was cancelled.
                cancel()
                await ended.wait()
                if job.cancelled():
                    raise
            finally:
                self._running.remove(cancel)
                cancel()
        if job.cancelled():
            self._editor.log(f"{title}: cancelled.")
            raise Cancelled
        return job.result()

    @asynccontextmanager
    async def _progress(self, token: str, title: str) -> AsyncIterator[None]:
        progress = self._editor.work_done_progress
        self._editor.log(title)
        if self._editor.supports("window.work_done_progress"):
            with suppress(JsonRpcException):
                await progress.create_async(token)
                progress.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True))
        try:
            yield
        finally:
            if token in progress.tokens:
                progress.end(token, types.WorkDoneProgressEnd())

    def cancel(self) -> None:
        for cancel in self._running:
            cancel()

    def stop(self) -> None:
        """Waits for each job to clean up, so that no solver outlives the server."""

        async def cancel_all() -> None:
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(cancel_all(), self._loop).result(SECONDS_TO_STOP)
