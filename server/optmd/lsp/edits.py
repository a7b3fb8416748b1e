"""Carries a proposal into buffers and files. What the user has typed meanwhile wins."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from lsprotocol import types

from optmd.api import NewText, OptmdError
from optmd.lsp.editor import Editor
from optmd.lsp.positions import uri_of

ECHO_SECONDS = 2


def workspace_edit(editor: Editor, changes: Sequence[NewText]) -> types.WorkspaceEdit:
    edits = {
        change.document: [
            types.TextEdit(editor.positions.range(change.document, span), replacement)
            for span, replacement in change.edits()
        ]
        for change in changes
    }
    if not editor.supports("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit(
            changes={uri_of(document): edits[document] for document in edits}
        )
    # With the version, a client refuses an edit that typing has overtaken.
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(
                types.OptionalVersionedTextDocumentIdentifier(uri_of(document), document.version),
                own,
            )
            for document, own in edits.items()
        ]
    )


async def deliver(editor: Editor, changes: Sequence[NewText], label: str, undoable: bool) -> None:
    """Changes an open file in its buffer. So it does any file, if the change must be `undoable`.

    A buffer that the user is editing is never written to disk behind their back.
    """
    can_edit = editor.supports("workspace.apply_edit")
    while True:
        in_editor = []
        for change in (_rebased(editor, each) for each in changes):
            now = change.document
            if can_edit and (now.is_open or (undoable and now.exists)):
                in_editor += [change] if change.text != now.text else []
            elif now.is_open and not editor.pairs.documents.is_saved(now):
                raise OptmdError(f"This editor takes no edits. Save {now.path.name} and try again.")
            else:
                change.write()
        if not in_editor or await _apply(editor, in_editor, label, then_save=not undoable):
            return


def _rebased(editor: Editor, change: NewText) -> NewText:
    """The same change, made to the file as it is now."""
    before = change.document
    now = editor.pairs.documents.get(before.path)
    if now.text == change.text:
        return NewText(now, now.text)
    if now.exists != before.exists and (now.text or before.text):
        event = "created" if now.exists else "deleted or renamed"
        raise OptmdError(f"{now.path.name} was {event} while optmd worked, so it was left alone.")
    merged = change.merged_into(now)
    if merged.text == now.text:
        editor.tell(f"You changed the same part of {now.path.name} meanwhile, and yours was kept.")
    return merged


async def _apply(editor: Editor, changes: Sequence[NewText], label: str, then_save: bool) -> bool:
    """False if typing overtook the edit, which is then worth sending again."""
    documents, changed = editor.pairs.documents, [document for document, _ in changes]
    were_saved = [*filter(documents.is_saved, changed)]
    params = types.ApplyWorkspaceEditParams(workspace_edit(editor, changes), label)
    applied = (await editor.workspace_apply_edit_async(params)).applied

    def has_heard() -> bool:
        if applied:
            return all(documents.get(old.path).text != old.text for old in changed)
        return any(documents.get(old.path) is not old for old in changed)

    # Clients report changes after a pause. Until then the next job would start from old text,
    # and a refused edit would be refused again.
    with suppress(TimeoutError):
        async with asyncio.timeout(ECHO_SECONDS):
            while not has_heard():
                await asyncio.sleep(0.02)
    if not applied and not has_heard():
        raise OptmdError("The editor refused the change, so nothing was changed. Try again.")
    for document in were_saved if applied and then_save else ():
        editor.notify_extension("save", uri=uri_of(document))
    return applied
