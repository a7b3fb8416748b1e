"""Solve in the editor: one run at a time for each problem, on the files as they are on screen."""

import asyncio
from collections.abc import Hashable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from optmd.api import Analysis, Job, PairFiles, Plan, Proposal, solve_on_screen
from optmd.lsp.background import Cancelled
from optmd.lsp.editor import Editor
from optmd.lsp.positions import uri_of
from optmd.lsp.work import Work


@dataclass
class _Run:
    task: asyncio.Task[Plan] = field(init=False)
    # The two texts before its sync and after it. Empty while it waits for its turn.
    texts: list[tuple[str, str]] = field(default_factory=list)
    data: Hashable = None


class Solver:
    def __init__(self, editor: Editor, work: Work) -> None:
        self._editor = editor
        self._work = work
        self._runs: dict[str, _Run] = {}

    async def solve(self, uri: str) -> Plan:
        """Asked again, it joins the run under way, or replaces it if a file has changed since."""
        key = self._editor.files(uri).problem.identity
        while (run := self._runs.get(key)) and not run.task.done():
            joins = self._is_for(run, self._editor.view(uri).analysis)
            if not joins:
                run.task.cancel()
            await asyncio.wait([run.task])
            if joins and (run.task.cancelled() or run.task.exception()):
                raise Cancelled  # Whoever asked first tells the user why.
            if joins:
                return run.task.result()
        run = self._runs[key] = _Run()
        run.task = asyncio.create_task(self._solve(uri, run))
        try:
            return await run.task
        except asyncio.CancelledError:
            request = asyncio.current_task()
            if request and request.cancelling():
                raise
            raise Cancelled from None

    def cancel_waiting(self) -> None:
        for run in self._runs.values():
            if not run.texts:
                run.task.cancel()

    def _is_for(self, run: _Run, now: Analysis) -> bool:
        if not run.texts:
            return True
        return _texts(now.files) in run.texts and run.data == self._editor.pairs.inputs_version(now)

    async def _solve(self, uri: str, run: _Run) -> Plan:
        editor, connection = self._editor, asyncio.get_running_loop()
        async with AsyncExitStack() as turn:
            await turn.enter_async_context(self._work.turn(uri))
            analysis = editor.view(uri).analysis
            files, unsaved = analysis.files, editor.pairs.unsaved_inputs(analysis.files)
            run.texts.append(_texts(files))
            run.data = editor.pairs.inputs_version(analysis)

            async def deliver(proposal: Proposal) -> None:
                name = files.script.path.name
                run.texts.append(_texts(files.after(proposal)))
                await self._work.deliver(f"Syncing {name}", files, proposal, undoable=False)
                if not files.script.exists:
                    editor.tell(f"Wrote {name}.")
                await turn.aclose()  # A long search must not hold up the next sync.

            async def hand_over(proposal: Proposal) -> None:
                # This runs on the jobs' thread, and only the connection's own may edit.
                delivery = asyncio.run_coroutine_threadsafe(deliver(proposal), connection)
                await asyncio.wrap_future(delivery)

            async def action(job: Job) -> tuple[Plan, str | None]:
                return await solve_on_screen(job, unsaved, editor.options.time_limit, hand_over)

            title = f"Solving {files.problem.path.name}"
            plan, not_synced = await self._work.run(title, files, action)
        editor.pairs.record_plan(files, plan)
        self._announce(uri_of(files.problem), plan, not_synced)
        return plan

    def _announce(self, uri: str, plan: Plan, not_synced: str | None) -> None:
        editor = self._editor
        editor.log(plan.answer.log)
        behind = (
            not_synced and f"The script is behind the text, and was solved as it is. {not_synced}"
        )
        if editor.options.extension:
            editor.notify_extension("solved", uri=uri)
            if behind:
                editor.notify_extension(
                    "llmFailed", message=behind, command="optmd.solve", args=[uri]
                )
        else:
            editor.tell(" ".join(filter(None, [plan.summary(), behind])))


def _texts(files: PairFiles) -> tuple[str, str]:
    return files.problem.text, files.script.text
