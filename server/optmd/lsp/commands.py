"""The commands of `workspace/executeCommand`. Each takes the URI of either file first.

Sync, Solve and Fix All also take that of a data file.
"""

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from optmd.api import (
    ASK_FOR_HINT,
    FOLLOWED,
    Document,
    Job,
    LlmError,
    OptmdError,
    PairFiles,
    Proposal,
    accept_reworded,
    accepted_between,
    joined_notes,
    next_step,
    offer_named,
    spaced,
)
from optmd.lsp.background import Background, Cancelled
from optmd.lsp.code_actions import APPLY, NOTHING, command_for
from optmd.lsp.diagnostics import Publisher
from optmd.lsp.editor import Editor
from optmd.lsp.edits import deliver
from optmd.lsp.positions import path_of, uri_of
from optmd.lsp.solving import Solver
from optmd.lsp.work import Action, Work


class Commands:
    def __init__(self, editor: Editor, background: Background, publisher: Publisher) -> None:
        self._editor = editor
        self._background = background
        self._publisher = publisher
        self._work = Work(editor, background)
        self._solver = Solver(editor, self._work)
        self._automatic: set[str] = set()  # Files whose save in progress is an auto-save.
        self._saved: dict[str, Document] = {}  # The last save of each problem that awaits its sync.
        self._questions: set[asyncio.Task[None]] = set()  # Kept from the garbage collector.
        self.handlers: dict[str, Callable[..., Awaitable[Any]]] = {
            "optmd.sync": self.sync,
            "optmd.solve": self.solve,
            "optmd.fixAll": self.fix_all,
            "optmd.regenerate": self.regenerate,
            "optmd.verify": self.verify,
            "optmd.addMissing": self.add_missing,
            "optmd.reword": self.reword,
            "optmd.debug": self.debug,
            "optmd.secondOpinion": self.second_opinion,
            "optmd.link": self.link,
            "optmd.cancel": self.cancel,
            "optmd.acceptAll": self.accept_all,
            APPLY: self.apply_fix,
        }

    async def execute(self, params: types.ExecuteCommandParams) -> Any:
        arguments = list(params.arguments or ())
        try:
            handler = self.handlers[params.command]
            inspect.signature(handler).bind(*arguments)
        except (KeyError, TypeError) as error:
            raise JsonRpcInvalidParams(f"{params.command} is not such a command: {error}") from None
        return await self._attempt(params.command, handler, arguments)

    async def _attempt(
        self, command: str, handler: Callable[..., Awaitable[Any]], arguments: list[Any]
    ) -> Any:
        editor = self._editor
        try:
            if not editor.options.trusted and command not in (APPLY, "optmd.acceptAll"):
                raise OptmdError("optmd runs nothing in an untrusted workspace. Trust it first.")
            return await handler(*arguments)
        except Cancelled:
            pass
        except OptmdError as error:
            if isinstance(error, LlmError) and editor.options.extension:
                editor.notify_extension(
                    "llmFailed", message=str(error), command=command, args=arguments
                )
            else:
                uri = str(arguments[0]) if arguments else ""
                editor.tell_reader(uri, str(error), types.MessageType.Error)
        finally:
            self._publisher.publish()
        return None

    def will_save(self, params: types.WillSaveTextDocumentParams) -> None:
        self._automatic.discard(params.text_document.uri)
        if params.reason != types.TextDocumentSaveReason.Manual:
            self._automatic.add(params.text_document.uri)

    async def saved(self, params: types.DidSaveTextDocumentParams) -> None:
        uri, options = params.text_document.uri, self._editor.options
        by_hand = uri not in self._automatic
        self._automatic.discard(uri)
        view = self._editor.find(uri)
        if view and not view.is_script and by_hand and options.trusted and options.sync_on_save:
            self._saved[uri] = view.document
            await self._attempt("optmd.sync", self._sync_saved, [uri])

    async def _sync_saved(self, uri: str) -> None:
        async with self._work.turn(uri):
            # Saves that queued up are served by one sync, of what was saved and not typed since.
            if problem := self._saved.pop(uri, None):
                await self._sync(replace(self._editor.files(uri), problem=problem))

    async def sync(self, uri: str) -> None:
        uri = await self._pair_of(uri)
        async with self._work.turn(uri):
            has_changed = await self._sync(self._editor.files(uri))
        if not (self._offer_next_step(uri, "optmd.sync") or has_changed):
            self._editor.tell("Sync found nothing to change.")

    async def _sync(self, files: PairFiles) -> bool:
        name = files.script.path.name
        proposal = await self._work.change(f"Syncing {name}", files, Job.sync, undoable=False)
        if not files.script.exists:
            self._editor.tell(f"Wrote {name}.")
        elif notes := [note for note in proposal.notes if note != FOLLOWED]:
            self._tell(uri_of(files.problem), notes)
        return bool(files.changes(proposal))

    async def fix_all(self, uri: str) -> None:
        await self._edit("Fixing", await self._pair_of(uri), Job.fix, "optmd.fixAll")

    async def accept_all(self, uri: str) -> None:
        uri = await self._pair_of(uri)
        before = self._editor.view(uri)
        changes = before.analysis.files.changes(accept_reworded(before))
        await deliver(self._editor, changes, "Accepting", undoable=True)
        if notes := accepted_between(before, self._editor.view(uri)):
            self._tell(uri, notes)
        if not (self._offer_next_step(uri, "optmd.acceptAll") or changes):
            self._editor.tell("No text has been reworded.")

    async def apply_fix(self, uri: str, key: str) -> None:
        """For a client whose code actions cannot carry an edit, and for a message's button."""
        view = self._editor.view(uri)
        offer = offer_named(view, key)
        proposal = offer.change() if offer.change else Proposal()
        if changes := view.analysis.files.changes(proposal):
            await deliver(self._editor, changes, offer.title, undoable=True)
        else:
            self._tell(uri, proposal.notes or [NOTHING])

    async def regenerate(self, uri: str, anchor: str, hint: str = "") -> None:
        title = f"Regenerating {spaced(anchor)}"
        await self._edit(title, uri, lambda job: job.regenerate(anchor, hint))

    async def verify(self, uri: str, *anchors: str) -> None:
        await self._edit("Verifying", uri, lambda job: job.verify([*filter(None, anchors)] or None))

    async def reword(self, uri: str, anchor: str) -> None:
        await self._edit("Rewording the sentence", uri, lambda job: job.reword(anchor))

    async def debug(self, uri: str, anchor: str) -> None:
        answer = self._editor.view(uri).analysis.answer
        if not (answer and answer.failure):
            raise OptmdError("The files have changed since the script failed. Solve again.")
        error = answer.failure.redacted
        await self._edit(f"Debugging {spaced(anchor)}", uri, lambda job: job.debug(anchor, error))

    async def add_missing(self, uri: str, digest: str) -> None:
        await self._edit("Adding what is missing", uri, lambda job: job.add_missing(digest))

    async def _edit(
        self, title: str, uri: str, action: Action[Proposal], command: str | None = None
    ) -> None:
        """Makes a change that can be undone. A named `command` is followed by its next step."""
        async with self._work.turn(uri):
            files = self._editor.files(uri)
            proposal = await self._work.change(title, files, action, undoable=True)
        has_changed = bool(files.changes(proposal))
        # The script may be out of sight, and a fix may have undone an edit of the user's.
        if has_changed and proposal.notes:
            self._tell(uri, proposal.notes)
        has_next_step = command and self._offer_next_step(uri, command)
        if not (has_next_step or proposal.failure or has_changed):
            self._tell(uri, proposal.notes or [NOTHING])

    async def second_opinion(self, uri: str, anchor: str) -> None:
        analysis = self._editor.view(uri).analysis
        title = f"Getting a second opinion on {spaced(anchor)}"
        findings, readings = await self._work.run(
            title, analysis.files, lambda job: job.second_opinion(anchor)
        )
        self._editor.pairs.record_opinion(analysis, anchor, findings, readings)
        said = [f"The LLM reads it as: {each}" for each in readings.values()]
        said += [finding.message for finding in findings]
        self._editor.tell_reader(uri, " ".join(said) or "No second opinion could be had.")

    async def link(self, script_uri: str, problem_uri: str = "") -> None:
        """With no problem named, the one beside the script is used, or drafted."""
        editor, script = self._editor, self._editor.document(script_uri)
        named = editor.document(problem_uri) if problem_uri else None
        files = editor.pairs.files_to_link(script, named)
        proposal = await self._work.change(f"Linking {script.path.name}", files, Job.link, False)
        notes, problem = list(proposal.notes), files.problem.path.name
        if proposal.problem is not None:
            notes.insert(0, f"Drafted {problem}, only as right as the code: read it.")
        elif not editor.find(script_uri):
            notes.insert(0, f"Put `{files.script_entry}` in the front matter of {problem}.")
        editor.tell(joined_notes(notes))

    async def solve(self, uri: str) -> dict[str, Any]:
        return (await self._solver.solve(await self._pair_of(uri))).as_json()

    async def cancel(self, uri: str = "") -> None:
        self._saved.clear()
        self._solver.cancel_waiting()
        self._background.cancel()

    def _tell(self, uri: str, notes: Sequence[str]) -> None:
        self._editor.tell_reader(uri, joined_notes(notes))

    async def _pair_of(self, uri: str) -> str:
        """The URI itself for half of a pair, or else that of the problem that uses the file."""
        pairs, path = self._editor.pairs, path_of(uri)
        if path is None or (problems := await pairs.problems_using(path)) is None:
            return uri
        if not problems:
            if path.suffix == ".py":
                return uri  # To be told how to link it.
            raise OptmdError(f"No problem uses {path.name}. Open the problem, and try again.")
        chosen = pairs.on_show if pairs.on_show and pairs.on_show in problems else problems[0]
        if chosen != pairs.on_show and len(problems) > 1:
            by_title = {os.path.relpath(problem, path.parent): problem for problem in problems}
            question = f"Several problems use {path.name}. Which do you mean?"
            if not (title := await self._editor.ask(types.MessageType.Info, question, by_title)):
                raise Cancelled
            chosen = by_title[title]
        return uri_of(pairs.documents.get(chosen))

    def _offer_next_step(self, uri: str, just_ran: str) -> bool:
        """Says what still differs, with buttons that would settle it. False if nothing differs."""
        editor = self._editor
        if not (found := next_step(editor.view(uri), left_out=(just_ran, ASK_FOR_HINT))):
            return False
        message, steps = found[0], {offer.title: offer for offer in found[1]}

        async def ask() -> None:
            with suppress(JsonRpcException):
                if title := await editor.ask(types.MessageType.Warning, message, steps):
                    command = command_for(uri, steps[title])
                    await self.execute(
                        types.ExecuteCommandParams(command.command, command.arguments)
                    )

        if steps and editor.options.extension:
            self._questions.add(task := asyncio.ensure_future(ask()))
            task.add_done_callback(self._questions.discard)
        else:
            advice = " or ".join(f"“{title}”" for title in steps)
            editor.tell(
                message + f" Its quick fix is {advice}." * bool(steps), types.MessageType.Warning
            )
        return True
