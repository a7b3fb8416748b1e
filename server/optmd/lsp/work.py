"""Runs an action on a pair, one at a time for each pair."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import TypeVar

from lsprotocol import types

from optmd.actions.editing.proposal import Proposal
from optmd.drafting.session import Session
from optmd.link.anchors import Pair
from optmd.llm.failures import OTHER_EDITOR, VS_CODE
from optmd.llm.interface import Llm
from optmd.lsp.analysis import Sources
from optmd.lsp.chat import editor_llm
from optmd.lsp.documents import identity
from optmd.lsp.editor import Editor
from optmd.lsp.edits import changes_in, deliver
from optmd.lsp.jobs import Jobs, Report

Result = TypeVar("Result")
Action = Callable[[Pair, Session], Awaitable[Result]]


class Work:
    def __init__(self, editor: Editor, jobs: Jobs) -> None:
        self._editor = editor
        self._jobs = jobs
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._reports: list[Report] = []
        self._llm: Llm | None = None  # Kept between jobs: local weights take long to load.

    def turn(self, uri: str) -> asyncio.Lock:
        """Whoever holds it starts from the texts that the previous action left."""
        return self._turns[identity(self._editor.analysis(uri).problem.path)]

    async def run(self, title: str, sources: Sources, action: Action[Result]) -> Result:
        options = self._editor.options
        own = options.llm == "editor" and options.extension
        chosen = await editor_llm(self._editor) if own else None

        async def job(report: Report) -> Result:
            paths = sources.problem.path, sources.script.path
            session = Session(chosen or self._open_llm(), *paths, report, options.python)
            self._reports.append(report)
            try:
                # A Pair of its own: an evaluator is not to be shared between threads.
                return await action(sources.open(), session)
            finally:
                self._reports.remove(report)

        return await self._jobs.run(title, job)

    async def change(
        self, title: str, sources: Sources, action: Action[Proposal], undoable: bool
    ) -> Proposal:
        proposal = await self.run(title, sources, action)
        await deliver(self._editor, list(changes_in(proposal, sources)), title, undoable)
        for note in proposal.notes:
            self._editor.log(note)
        if proposal.failure:
            self._editor.tell(proposal.failure, types.MessageType.Error)
        return proposal

    def _open_llm(self) -> Llm | None:
        from optmd.llm.choose import open_llm

        def report(message: str) -> None:
            for each in self._reports:
                each(message)

        options = self._editor.options
        setup = VS_CODE if options.extension else OTHER_EDITOR
        self._llm = self._llm or open_llm(options.llm, report, setup)
        return self._llm
