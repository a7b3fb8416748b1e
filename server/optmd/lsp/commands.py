"""The commands of `workspace/executeCommand`. Each takes the URI of either file first.

Sync, Solve and Fix All also take that of a data file.
What they need of the lower layers is imported on the jobs' thread, where nobody waits for it.
"""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from optmd.actions.accepting import accept_changes
from optmd.actions.editing.proposal import FOLLOWED, Proposal
from optmd.checks.finding import Finding
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.language.lists import shortened
from optmd.link.anchors import Pair
from optmd.link.drift.records import excerpt
from optmd.llm.interface import LlmError
from optmd.lsp.analysis import Sources
from optmd.lsp.documents import Document
from optmd.lsp.editor import Editor
from optmd.lsp.edits import changes_in, deliver
from optmd.lsp.fixes import APPLY, offer_named, tell
from optmd.lsp.following import Follower
from optmd.lsp.jobs import Cancelled, Jobs
from optmd.lsp.next_step import tell_what_is_left
from optmd.lsp.notices import spaced
from optmd.lsp.owners import problem_for
from optmd.lsp.solving import Solver
from optmd.lsp.work import Action, Work
from optmd.solver.export import objectives_json
from optmd.workspace import pairs

SHOWN_NOTES = 4
FIXING = "Fixing"
NOTHING = "There was nothing to change."


class Commands:
    def __init__(self, editor: Editor, jobs: Jobs, follower: Follower) -> None:
        self._editor = editor
        self._jobs = jobs
        self._follower = follower
        self._work = Work(editor, jobs)
        self._solver = Solver(editor, self._work)
        self._automatic: set[str] = set()  # Files whose save in progress is an auto-save.
        self._saved: dict[str, Document] = {}  # The last save of each problem that awaits its sync.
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
                tell(
                    editor,
                    str(arguments[0]) if arguments else "",
                    str(error),
                    types.MessageType.Error,
                )
        finally:
            self._follower.publish()
        return None

    def will_save(self, params: types.WillSaveTextDocumentParams) -> None:
        self._automatic.discard(params.text_document.uri)
        if params.reason != types.TextDocumentSaveReason.Manual:
            self._automatic.add(params.text_document.uri)

    async def saved(self, params: types.DidSaveTextDocumentParams) -> None:
        uri, options = params.text_document.uri, self._editor.options
        by_hand = uri not in self._automatic
        self._automatic.discard(uri)
        found = self._editor.find(uri)
        is_problem = found and found[1] is found[0].problem
        if found and is_problem and by_hand and options.trusted and options.sync_on_save:
            self._saved[uri] = found[1]
            await self._attempt("optmd.sync", self._sync_saved, [uri])

    async def _sync_saved(self, uri: str) -> None:
        async with self._work.turn(uri):
            # Saves that queued up are served by one sync, of what was saved and not typed since.
            if problem := self._saved.pop(uri, None):
                await self._sync(replace(self._editor.analysis(uri).sources, problem=problem))

    async def sync(self, uri: str) -> None:
        uri = await problem_for(self._editor, uri)
        async with self._work.turn(uri):
            has_changed = await self._sync(self._editor.analysis(uri).sources)
        if not (tell_what_is_left(self._editor, uri, self.execute, "optmd.sync") or has_changed):
            self._editor.tell("Sync found nothing to change.")

    async def _sync(self, sources: Sources) -> bool:
        async def action(pair: Pair, session: Session) -> Proposal:
            from optmd.actions.sync import sync

            return await sync(pair, session)

        name = sources.script.path.name
        proposal = await self._work.change(f"Syncing {name}", sources, action, undoable=False)
        if not sources.script.exists:
            self._editor.tell(f"Wrote {name}.")
        elif notes := [note for note in proposal.notes if note != FOLLOWED]:
            self._tell(sources.problem.uri, notes)
        return any(changes_in(proposal, sources))

    async def fix_all(self, uri: str) -> None:
        uri = await problem_for(self._editor, uri)
        await self._fix(FIXING, uri, "fix")

    async def accept_all(self, uri: str) -> None:
        uri = await problem_for(self._editor, uri)
        before = self._editor.analysis(uri)
        proposal = accept_changes(before.pair, code=False)
        changes = list(changes_in(proposal, before.sources))
        await deliver(self._editor, changes, "Accepting", undoable=True)
        after = self._editor.analysis(uri)
        left = {notice.message for notice in after.notices_in(after.problem)}
        taken = [
            f"Accepted: {finding.change.what}"
            if finding.change
            else f"Accepted “{excerpt(finding.problem_span.of(before.problem.text))}”"
            for finding, message, _ in before.notices_in(before.problem)
            if finding.serious and finding.problem_span and message not in left
        ]
        if taken:
            self._tell(uri, taken)
        if not (tell_what_is_left(self._editor, uri, self.execute, "optmd.acceptAll") or changes):
            self._editor.tell("No text has been reworded.")

    async def apply_fix(self, uri: str, key: str) -> None:
        """For a client whose code actions cannot carry an edit, and for a message's button."""
        analysis = self._editor.analysis(uri)
        offer = offer_named(analysis, key)
        proposal = offer.change() if offer.change else Proposal()
        if changes := list(changes_in(proposal, analysis.sources)):
            await deliver(self._editor, changes, offer.title, undoable=True)
        else:
            self._tell(uri, proposal.notes or [NOTHING])

    def _tell(self, uri: str, notes: Sequence[str]) -> None:
        tell(self._editor, uri, shortened(notes, SHOWN_NOTES, " "))

    async def regenerate(self, uri: str, anchor: str, hint: str = "") -> None:
        await self._fix(f"Regenerating {spaced(anchor)}", uri, "regenerate", anchor, hint)

    async def verify(self, uri: str, *anchors: str) -> None:
        await self._fix("Verifying", uri, "verify", list(filter(None, anchors)) or None)

    async def reword(self, uri: str, anchor: str) -> None:
        await self._fix("Rewording the sentence", uri, "reword", anchor)

    async def debug(self, uri: str, anchor: str) -> None:
        answer = self._editor.analysis(uri).answer
        if not (answer and answer.failure):
            raise OptmdError("The files have changed since the script failed. Solve again.")
        await self._fix(
            f"Debugging {spaced(anchor)}", uri, "debug", anchor, answer.failure.redacted
        )

    async def add_missing(self, uri: str, digest: str) -> None:
        async def action(pair: Pair, session: Session) -> Proposal:
            from optmd.actions.revise import add_missing

            numbers = [each.number for each in pair.problem.sentences if each.digest == digest]
            if not numbers:
                raise OptmdError("That sentence has changed. Pick the fix again.")
            return await add_missing(pair, session, numbers)

        await self._edit("Adding what is missing", uri, action)

    async def _fix(self, title: str, uri: str, name: str, *arguments: object) -> None:
        async def action(pair: Pair, session: Session) -> Proposal:
            from optmd.actions import revise

            proposal: Proposal = await getattr(revise, name)(pair, session, *arguments)
            return proposal

        await self._edit(title, uri, action)

    async def _edit(self, title: str, uri: str, action: Action[Proposal]) -> None:
        async with self._work.turn(uri):
            sources = self._editor.analysis(uri).sources
            proposal = await self._work.change(title, sources, action, undoable=True)
        has_changed = any(changes_in(proposal, sources))
        # The script may be out of sight, and a fix may have undone an edit of the user's.
        if has_changed and proposal.notes:
            self._tell(uri, proposal.notes)
        if title == FIXING and tell_what_is_left(self._editor, uri, self.execute, "optmd.fixAll"):
            return
        if not (proposal.failure or has_changed):
            self._tell(uri, proposal.notes or [NOTHING])

    async def second_opinion(self, uri: str, anchor: str) -> None:
        async def action(pair: Pair, session: Session) -> tuple[list[Finding], dict[str, str]]:
            from optmd.actions.deep_check import deep_findings
            from optmd.actions.editing.guards import anchor_named
            from optmd.actions.second_opinion import second_opinion

            if anchor_named(pair, anchor).block.unreadable:
                return await deep_findings(pair, session, [anchor])
            return await second_opinion(pair, [anchor], session), {}

        analysis = self._editor.analysis(uri)
        title = f"Getting a second opinion on {spaced(anchor)}"
        findings, readings = await self._work.run(title, analysis.sources, action)
        self._editor.pairs.record_opinion(analysis, anchor, findings, readings)
        said = [*(f"The LLM reads it as: {each}" for each in readings.values())]
        said += [finding.message for finding in findings]
        tell(self._editor, uri, " ".join(said) or "No second opinion could be had.")

    async def link(self, script_uri: str, problem_uri: str = "") -> None:
        """With no problem named, the one beside the script is used, or drafted."""

        async def action(pair: Pair, session: Session) -> Proposal:
            from optmd.actions.adoption.adopt import adopt

            proposal = await adopt(pair, session)
            if proposal.problem is None:
                return proposal
            named = pairs.naming_script(proposal.problem, problem.path, script.path)
            return replace(proposal, problem=named)

        editor, found = self._editor, self._editor.find(script_uri)
        script = editor.document(script_uri)
        stem = script.path.name.removesuffix(pairs.SCRIPT_SUFFIX).removesuffix(".py")
        if problem_uri:
            problem = editor.document(problem_uri)
        elif found:
            problem = found[0].problem
        else:
            problem = editor.documents.get(script.path.with_name(stem + pairs.PROBLEM_SUFFIX))
        sources = Sources(problem, script, editor.pairs.root_of(script.path))
        proposal = await self._work.change(f"Linking {script.path.name}", sources, action, False)
        notes = list(proposal.notes)
        if proposal.problem is not None:
            notes.insert(0, f"Drafted {problem.path.name}, only as right as the code: read it.")
        elif not editor.find(script_uri):
            entry = pairs.script_entry(problem.path, script.path)
            notes.insert(0, f"Put `{entry}` in the front matter of {problem.path.name}.")
        editor.tell(shortened(notes, SHOWN_NOTES, " "))

    async def solve(self, uri: str) -> dict[str, Any]:
        answer = await self._solver.solve(await problem_for(self._editor, uri))
        return {
            "status": answer.status,
            "objective": answer.objective,
            "objectives": objectives_json(answer),
            "variables": answer.variables,
        }

    async def cancel(self, uri: str = "") -> None:
        self._saved.clear()
        self._solver.cancel_waiting()
        self._jobs.cancel()
