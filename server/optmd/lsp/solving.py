"""Solve in the editor: one run at a time for each problem, on the files as they are on screen."""

import asyncio
from collections.abc import Hashable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from lsprotocol import types

from optmd.actions.editing.proposal import Proposal
from optmd.drafting.session import Session
from optmd.language.lists import shortened
from optmd.link.anchors import Pair
from optmd.lsp.analysis import Analysis, Sources
from optmd.lsp.documents import identity, stamp_of
from optmd.lsp.editor import Editor
from optmd.lsp.edits import changes_in, deliver
from optmd.lsp.jobs import Cancelled
from optmd.lsp.plans import Plan, keep
from optmd.lsp.work import Work
from optmd.solver import wording
from optmd.solver.answer import Answer, figure
from optmd.solver.inputs import digest_of_text, files_named
from optmd.workspace.pairs import Opened

SHOWN_VALUES = 8


@dataclass
class _Run:
    task: asyncio.Task[Answer] = field(init=False)
    # Before its sync and after it. Empty while it waits for its turn.
    texts: list[tuple[str, str]] = field(default_factory=list)
    data: Hashable = None


class Solver:
    def __init__(self, editor: Editor, work: Work) -> None:
        self._editor = editor
        self._work = work
        self._runs: dict[str, _Run] = {}

    async def solve(self, uri: str) -> Answer:
        """Asked again, it joins the run under way, or replaces it if a file has changed since."""
        key = identity(self._editor.analysis(uri).problem.path)
        while (run := self._runs.get(key)) and not run.task.done():
            joins = self._is_for(run, self._editor.analysis(uri))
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
        texts = now.problem.text, now.script.text
        return not run.texts or (texts in run.texts and run.data == self._data(now))

    def _data(self, analysis: Analysis) -> Hashable:
        paths = files_named(analysis.pair, analysis.script.path)
        stamps = {(path, stamp_of(path)) for path in paths}
        return frozenset({*stamps, *self._unsaved(analysis.sources).items()})

    def _unsaved(self, sources: Sources) -> dict[Path, str]:
        unsaved = self._editor.documents.unsaved()
        unsaved.pop(sources.script.path.resolve(), None)
        return unsaved

    async def _solve(self, uri: str, run: _Run) -> Answer:
        editor, connection = self._editor, asyncio.get_running_loop()
        async with AsyncExitStack() as turn:
            await turn.enter_async_context(self._work.turn(uri))
            analysis = editor.analysis(uri)
            sources, unsaved = analysis.sources, self._unsaved(analysis.sources)
            run.texts.append((sources.problem.text, sources.script.text))
            run.data = self._data(analysis)

            async def delivered(proposal: Proposal) -> Sources:
                after = _after(sources, proposal)
                run.texts.append((after.problem.text, after.script.text))
                await self._deliver(sources, proposal)
                await turn.aclose()  # A long search must not hold up the next sync.
                return after

            async def apply(proposal: Proposal) -> Opened:
                # This runs on the jobs' thread, and only the connection's own may edit.
                delivery = asyncio.run_coroutine_threadsafe(delivered(proposal), connection)
                after = await asyncio.wrap_future(delivery)
                return _opened(after, after.open())

            async def action(pair: Pair, session: Session) -> tuple[Plan, str | None]:
                from optmd.actions.solving import SolveRequest, solve

                solved = await solve(
                    _opened(sources, pair),
                    session,
                    SolveRequest(default_time_limit=editor.options.time_limit, unsaved=unsaved),
                    apply,
                    lambda progress: session.progress(wording.progress_line(progress)),
                )
                after = solved.opened.pair
                plan = Plan(
                    solved.answer,
                    digest_of_text(after.problem.text),
                    digest_of_text(after.script.text),
                    _caution(sum(finding.serious for finding in solved.findings)),
                )
                keep(sources.problem.path, plan)
                return plan, solved.not_synced

            title = f"Solving {sources.problem.path.name}"
            plan, not_synced = await self._work.run(title, sources, action)
        editor.pairs.record_plan(sources.problem.path, plan)
        self._announce(sources.problem.uri, plan, not_synced)
        return plan.answer

    async def _deliver(self, sources: Sources, proposal: Proposal) -> None:
        editor, name = self._editor, sources.script.path.name
        changes = list(changes_in(proposal, sources))
        await deliver(editor, changes, f"Syncing {name}", undoable=False)
        for note in proposal.notes:
            editor.log(note)
        if proposal.failure:
            editor.tell(proposal.failure, types.MessageType.Error)
        if not sources.script.exists:
            editor.tell(f"Wrote {name}.")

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
            editor.tell(" ".join(filter(None, [plan.caution, _summary(plan.answer), behind])))


def _after(sources: Sources, proposal: Proposal) -> Sources:
    """Without what the user has typed meanwhile, which the sync has not seen."""
    texts = dict(changes_in(proposal, sources))
    problem, script = (
        replace(document, text=texts.get(document, document.text))
        for document in (sources.problem, sources.script)
    )
    return replace(sources, problem=problem, script=script)


def _opened(sources: Sources, pair: Pair) -> Opened:
    script = sources.script
    return Opened(sources.problem.path, script.path, sources.root, pair, script.exists)


def _caution(count: int) -> str:
    findings = "1 finding is" if count == 1 else f"{count} findings are"
    return f"{findings} open: the code may not say what the text says." * bool(count)


def _summary(answer: Answer) -> str:
    values = [f"{name} = {figure(value)}" for name, value in answer.variables.items() if value]
    plan = shortened(values, SHOWN_VALUES)
    sentences = [*wording.failure(answer), *wording.explanation(answer)]
    return " ".join([wording.headline(answer), *sentences, plan]).strip()
