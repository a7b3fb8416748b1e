"""Code actions. One that needs no LLM is an edit; the others are commands."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lsprotocol import types

from optmd.errors import OptmdError
from optmd.lsp.analysis import Analysis, touches
from optmd.lsp.diagnostics import diagnostic_of
from optmd.lsp.documents import Document
from optmd.lsp.editor import Editor
from optmd.lsp.edits import changes_in, workspace_edit
from optmd.lsp.notices import Notice, in_words, rank_of, spaced
from optmd.lsp.offers import ASK_FOR_HINT, Offer, for_anchor, for_notices
from optmd.text import Span

QUICK_FIX, REWRITE = types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite
# A selection of the whole file should not ask for a thousand edits.
MOST_SUBJECTS = 12
APPLY = "optmd.applyFix"


def code_actions(
    ls: Editor, params: types.CodeActionParams
) -> Sequence[types.CodeAction | types.Command] | None:
    found = ls.find(params.text_document.uri)
    if not found or found[0].sources.trouble:
        return None
    analysis, document = found
    offers: dict[str, tuple[Offer, list[Notice]]] = {}
    for offer, notice in _offers_at(analysis, document, document.span(params.range)):
        if _is_possible(ls, offer):
            offers.setdefault(offer.key, (offer, []))[1].extend([notice] if notice else [])
    titles = Counter(offer.title for offer, _ in offers.values())
    resolves = "edit" in ls.supports("text_document.code_action.resolve_support.properties", ())
    takes_edits = ls.supports("text_document.code_action.code_action_literal_support")
    actions: list[types.CodeAction | types.Command] = []
    for offer, notices in offers.values():
        kind = QUICK_FIX if notices else REWRITE
        if not any(map(kind.startswith, params.context.only or [""])):
            continue
        action = _action(analysis, document, offer, notices)
        name = offer.subject.partition(" ")[0]
        if titles[offer.title] > 1 and name in analysis.pair.by_id:
            action.title += f" ({name if document is analysis.script else spaced(name)})"
        if not takes_edits:
            actions.append(command_for(document.uri, offer))
            actions[-1].title = action.title
            continue
        try:
            action.edit = None if resolves else _edit(ls, analysis, offer)
        except OptmdError:
            continue
        # With two, an editor's "apply the preferred fix" would have to ask which.
        action.is_preferred = None if actions else action.is_preferred
        actions.append(action)
    return actions


def command_for(uri: str, offer: Offer) -> types.Command:
    if offer.command is None:
        return types.Command(title=offer.title, command=APPLY, arguments=[uri, offer.key])
    arguments = [uri, *offer.subject.split()]
    return types.Command(title=offer.title, command=offer.command, arguments=arguments)


def offer_named(analysis: Analysis, key: str) -> Offer:
    """Looks for the offer again, so that its edit fits the text as it is now."""
    offer = next((each for each in _all_offers(analysis, key) if each.key == key), None)
    if offer is None:
        raise OptmdError("The files have changed, and that fix no longer applies.")
    return offer


def resolve(ls: Editor, action: types.CodeAction) -> types.CodeAction:
    if action.command or action.edit or not action.data:
        return action
    try:
        analysis = ls.analysis(action.data["uri"])
        action.edit = _edit(ls, analysis, offer_named(analysis, action.data["offer"]))
    except OptmdError as error:
        tell(ls, action.data["uri"], str(error), types.MessageType.Error)
    return action


def tell(
    ls: Editor, uri: str, message: str, kind: types.MessageType = types.MessageType.Info
) -> None:
    """In the planner's words, unless the request came from the script."""
    found = ls.find(uri)
    is_for_planner = found and found[1] is found[0].problem
    ls.tell(in_words(found[0].pair, message) if found and is_for_planner else message, kind)


def _offers_at(
    analysis: Analysis, document: Document, selection: Span
) -> Iterator[tuple[Offer, Notice | None]]:
    pair, anchors = analysis.pair, analysis.anchors_at(document, selection)
    here = {anchor.id for anchor in anchors}

    def is_underlined(notice: Notice) -> bool:
        span = analysis.span_in(document, notice.finding)
        return bool(span and touches(span, selection))

    notices = [
        notice
        for notice in analysis.notices_in(document)
        if here.intersection(notice.ids)
        or (notice.finding.change and here.intersection(notice.finding.change.anchors))
        or is_underlined(notice)
    ]
    # In a table, the cell under the cursor comes before the other columns.
    notices.sort(key=lambda n: (not is_underlined(n), *rank_of(pair, n)))
    yield from for_notices(pair, notices[:MOST_SUBJECTS])
    misaligned = {finding.anchor for finding in analysis.findings if finding.is_mismatch} - {None}
    if len(misaligned) > 1:
        fix_all = Offer("Fix all", command="optmd.fixAll")
        yield from ((fix_all, notice) for notice in notices if notice.finding.is_mismatch)
    if pair.script.obstacle or any(notice.finding.serious for notice in notices):
        return
    # In a sentence, its parameters would only crowd out the rule that it states.
    for anchor in anchors[:MOST_SUBJECTS]:
        if anchor.kind == anchors[0].kind:
            yield from ((offer, None) for offer in for_anchor(pair, anchor))


def _all_offers(analysis: Analysis, key: str) -> Iterator[Offer]:
    notices = [*analysis.notices_in(analysis.problem), *analysis.notices_in(analysis.script)]
    for notice in sorted(notices, key=lambda n: not key.startswith(f"{n.finding.anchor} ")):
        yield from (offer for offer, _ in for_notices(analysis.pair, [notice]))
    for anchor in analysis.pair.anchors:
        yield from for_anchor(analysis.pair, anchor)


def _is_possible(ls: Editor, offer: Offer) -> bool:
    if offer.command == ASK_FOR_HINT and not ls.options.asks_for_hints:
        return False
    return offer.command is None or ls.options.trusted


def _action(
    analysis: Analysis, document: Document, offer: Offer, notices: list[Notice]
) -> types.CodeAction:
    diagnostics = (diagnostic_of(analysis, document, notice) for notice in notices)
    action = types.CodeAction(
        title=offer.title,
        kind=QUICK_FIX if notices else REWRITE,
        diagnostics=[diagnostic for diagnostic in diagnostics if diagnostic] or None,
        is_preferred=offer.preferred or None,
    )
    if offer.command:
        action.command = command_for(document.uri, offer)
    else:
        action.data = {"uri": document.uri, "offer": offer.key}
    return action


def _edit(ls: Editor, analysis: Analysis, offer: Offer) -> types.WorkspaceEdit | None:
    if offer.change is None:
        return None
    proposal = offer.change()
    if changes := list(changes_in(proposal, analysis.sources)):
        return workspace_edit(ls, changes)
    raise OptmdError(" ".join(proposal.notes) or "There was nothing to change.")
