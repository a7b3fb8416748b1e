"""Carries a proposal into buffers and files. What the user has typed meanwhile wins."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from lsprotocol import types

from optmd.actions.editing.proposal import Proposal
from optmd.errors import OptmdError
from optmd.lsp.analysis import Sources
from optmd.lsp.documents import Document
from optmd.lsp.editor import Editor
from optmd.workspace.files import write_text
from optmd.workspace.merge import edits_between, merged

ECHO_SECONDS = 2


class NewText(NamedTuple):
    document: Document
    text: str


def changes_in(proposal: Proposal, sources: Sources) -> Iterator[NewText]:
    for document, text in ((sources.problem, proposal.problem), (sources.script, proposal.script)):
        if text is not None and text != document.text:
            yield NewText(document, text)


def workspace_edit(editor: Editor, changes: Sequence[NewText]) -> types.WorkspaceEdit:
    edits = {
        document: [
            types.TextEdit(document.range(span), replacement)
            for span, replacement in edits_between(document.text, text)
        ]
        for document, text in changes
    }
    if not editor.supports("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit(changes={document.uri: edits[document] for document in edits})
    # With the version, a client refuses an edit that typing has overtaken.
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(
                types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version), own
            )
            for document, own in edits.items()
        ]
    )


async def deliver(editor: Editor, changes: Sequence[NewText], label: str, undoable: bool) -> None:
    """An open file changes in its buffer, and so does any file if the change must be `undoable`.

    A buffer that the user is editing is never written to disk behind their back.
    """
    can_edit = editor.supports("workspace.apply_edit")
    while True:
        in_editor = []
        for change in changes:
            now, text = _rebased(editor, change)
            if can_edit and (now.is_open or (undoable and now.exists)):
                in_editor += [NewText(now, text)] if text != now.text else []
            elif now.is_open and not _is_saved(editor, now):
                raise OptmdError(f"This editor takes no edits. Save {now.path.name} and try again.")
            else:
                write_text(now.path, now.text if now.exists else None, text)
        if not in_editor or await _apply(editor, in_editor, label, then_save=not undoable):
            return


def _rebased(editor: Editor, change: NewText) -> NewText:
    """The same change, made to the file as it is now."""
    before = change.document
    now = editor.documents.get(before.path)
    if now.text == change.text:
        return NewText(now, now.text)
    if now.exists != before.exists and (now.text or before.text):
        event = "created" if now.exists else "deleted or renamed"
        raise OptmdError(f"{now.path.name} was {event} while optmd worked, so it was left alone.")
    text = merged(before.text, change.text, now.text)
    if text == now.text:
        editor.tell(f"You changed the same part of {now.path.name} meanwhile, and yours was kept.")
    return NewText(now, text)


def _is_saved(editor: Editor, buffer: Document) -> bool:
    try:
        return editor.documents.saved(buffer.path).text == buffer.text
    except OptmdError:
        return False


async def _apply(editor: Editor, changes: Sequence[NewText], label: str, then_save: bool) -> bool:
    """False if typing overtook the edit, which is then worth sending again."""
    documents = [document for document, _ in changes]
    were_saved = [document for document in documents if _is_saved(editor, document)]
    params = types.ApplyWorkspaceEditParams(workspace_edit(editor, changes), label)
    applied = (await editor.workspace_apply_edit_async(params)).applied

    def has_heard() -> bool:
        if applied:
            return all(editor.documents.get(old.path).text != old.text for old in documents)
        return any(editor.documents.get(old.path) is not old for old in documents)

    # Clients report changes after a pause. Until then the next job would start from old text,
    # and a refused edit would be refused again.
    with suppress(TimeoutError):
        async with asyncio.timeout(ECHO_SECONDS):
            while not has_heard():
                await asyncio.sleep(0.02)
    if not applied and not has_heard():
        raise OptmdError("The editor refused the change, so nothing was changed. Try again.")
    for document in were_saved if applied and then_save else ():
        editor.notify_extension("save", uri=document.uri)
    return applied
