"""Offers as code actions. One that needs no LLM is an edit, and the others are commands."""

from lsprotocol import types

from optmd.api import ASK_FOR_HINT, Offer, OptmdError, View, menu_at, offer_named
from optmd.lsp.diagnostics import diagnostics_of
from optmd.lsp.editor import Editor
from optmd.lsp.edits import workspace_edit
from optmd.lsp.positions import uri_of

QUICK_FIX, REWRITE = types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite
APPLY = "optmd.applyFix"
NOTHING = "There was nothing to change."


def code_actions(
    editor: Editor, view: View, params: types.CodeActionParams
) -> list[types.CodeAction | types.Command] | None:
    def is_possible(offer: Offer) -> bool:
        if offer.command == ASK_FOR_HINT and not editor.options.asks_for_hints:
            return False
        return offer.command is None or editor.options.trusted

    if view.analysis.files.error:
        return None
    uri, selection = uri_of(view.document), editor.positions.span(view.document, params.range)
    resolved = editor.supports("text_document.code_action.resolve_support.properties", ())
    takes_edits = editor.supports("text_document.code_action.code_action_literal_support")
    actions: list[types.CodeAction | types.Command] = []
    for offer, title, notices in menu_at(view, selection, is_possible):
        kind, command = QUICK_FIX if notices else REWRITE, command_for(uri, offer)
        if not any(map(kind.startswith, params.context.only or [""])):
            continue
        if not takes_edits:
            command.title = title
            actions.append(command)
            continue
        try:
            edit = None if "edit" in resolved else _edit(editor, view, offer)
        except OptmdError:
            continue
        action = types.CodeAction(
            title=title,
            kind=kind,
            diagnostics=diagnostics_of(editor, view, notices) or None,
            # With two, an editor's "apply the preferred fix" would have to ask which.
            is_preferred=(offer.preferred and not actions) or None,
            edit=edit,
            command=command if offer.command else None,
            data=None if offer.command else {"uri": uri, "offer": offer.key},
        )
        actions.append(action)
    return actions


def command_for(uri: str, offer: Offer) -> types.Command:
    arguments = [uri, *offer.subject.split()] if offer.command else [uri, offer.key]
    return types.Command(title=offer.title, command=offer.command or APPLY, arguments=arguments)


def resolve(editor: Editor, action: types.CodeAction) -> types.CodeAction:
    """Works out the edit of an action that the user has picked."""
    if action.command or action.edit or not action.data:
        return action
    try:
        view = editor.view(action.data["uri"])
        action.edit = _edit(editor, view, offer_named(view, action.data["offer"]))
    except OptmdError as error:
        editor.tell_reader(action.data["uri"], str(error), types.MessageType.Error)
    return action


def _edit(editor: Editor, view: View, offer: Offer) -> types.WorkspaceEdit | None:
    if offer.change is None:
        return None
    proposal = offer.change()
    if changes := view.analysis.files.changes(proposal):
        return workspace_edit(editor, changes)
    raise OptmdError(" ".join(proposal.notes) or NOTHING)
