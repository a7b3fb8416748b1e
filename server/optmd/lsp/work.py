"""Runs a job on a pair with the client's settings, and delivers what it proposes."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from lsprotocol import types

from optmd.api import Job, PairFiles, Proposal, Settings
from optmd.lsp.background import Background, Listener
from optmd.lsp.chat import with_editor_llm
from optmd.lsp.editor import Editor
from optmd.lsp.edits import deliver

Value = TypeVar("Value")
Action = Callable[[Job], Awaitable[Value]]


class Work:
    def __init__(self, editor: Editor, background: Background) -> None:
        self._editor = editor
        self._background = background
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._listeners: list[Listener] = []  # One for each job that is running.

    @cached_property
    def _settings(self) -> Settings:
        """The jobs share one LLM, so each of them shows its progress."""

        def progress(message: str) -> None:
            for listener in self._listeners:
                listener(message)

        options = self._editor.options
        return Settings(
            options.llm,
            options.python,
            front="vs-code" if options.extension else "editor",
            progress=progress,
        )

    def turn(self, uri: str) -> asyncio.Lock:
        """The pair's lock. Whoever holds it starts from the texts that the last action left."""
        return self._turns[self._editor.files(uri).problem.identity]

    async def run(self, title: str, files: PairFiles, action: Action[Value]) -> Value:
        settings = self._settings
        if settings.llm == "editor" and self._editor.options.extension:
            settings = await with_editor_llm(settings, self._editor)

        async def work(progress: Listener) -> Value:
            self._listeners.append(progress)
            try:
                return await action(settings.job(replace(files), progress))
            finally:
                self._listeners.remove(progress)

        return await self._background.run(title, work)

    async def change(
        self, title: str, files: PairFiles, action: Action[Proposal], undoable: bool
    ) -> Proposal:
        proposal = await self.run(title, files, action)
        await self.deliver(title, files, proposal, undoable)
        return proposal

    async def deliver(
        self, title: str, files: PairFiles, proposal: Proposal, undoable: bool
    ) -> None:
        await deliver(self._editor, files.changes(proposal), title, undoable)
        for note in proposal.notes:
            self._editor.log(note)
        if proposal.failure:
            self._editor.tell(proposal.failure, types.MessageType.Error)
