"""Code actions. One that needs no LLM is an edit; the others are commands."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lsprotocol import types

from optmd.checks.finding import Finding
from optmd.errors import OptmdError
from optmd.lsp.analysis import Analysis, touches
from optmd.lsp.diagnostics import diagnostic_of
from optmd.lsp.documents import Document
from optmd.lsp.editor import Editor
from optmd.lsp.edits import changes_in, workspace_edit
from optmd.lsp.offers import ASK_FOR_HINT, Offer, for_anchor, for_finding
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
    offers: dict[str, tuple[Offer, list[Finding]]] = {}
    for offer, finding in _offers_at(analysis, document, document.span(params.range)):
        if _is_possible(ls, offer):
            offers.setdefault(offer.key, (offer, []))[1].extend([finding] if finding else [])
    titles = Counter(offer.title for offer, _ in offers.values())
    resolves = "edit" in ls.supports("text_document.code_action.resolve_support.properties", ())
    takes_edits = ls.supports("text_document.code_action.code_action_literal_support")
    actions: list[types.CodeAction | types.Command] = []
    for offer, findings in sorted(offers.values(), key=lambda each: not each[0].preferred):
        kind = QUICK_FIX if findings else REWRITE
        if not any(map(kind.startswith, params.context.only or [""])):
            continue
        action = _action(analysis, document, offer, findings)
        if titles[offer.title] > 1 and offer.subject in analysis.pair.by_id:
            action.title += f" ({offer.subject})"
        if not takes_edits:
            actions.append(command_for(document.uri, offer))
            actions[-1].title = action.title
            continue
        try:
            action.edit = None if resolves else _edit(ls, analysis, offer)
        except OptmdError:
            continue
        actions.append(action)
    return actions


def command_for(uri: str, offer: Offer) -> types.Command:
    if offer.command is None:
        return types.Command(title=offer.title, command=APPLY, arguments=[uri, offer.key])
    arguments = [uri, offer.subject] if offer.subject else [uri]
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
        ls.tell(str(error), types.MessageType.Error)
    return action


def _offers_at(
    analysis: Analysis, document: Document, selection: Span
) -> Iterator[tuple[Offer, Finding | None]]:
    pair, anchors = analysis.pair, analysis.anchors_at(document, selection)
    here = {anchor.id for anchor in anchors}
    findings = [
        finding
        for finding in analysis.findings
        for span in [analysis.span_in(document, finding)]
        if finding.anchor in here
        or (finding.change and here.intersection(finding.change.anchors))
        or (span and touches(span, selection))
    ]
    for finding in findings[:MOST_SUBJECTS]:
        yield from ((offer, finding) for offer in for_finding(pair, finding))
    misaligned = {finding.anchor for finding in analysis.findings if finding.objects} - {None}
    if len(misaligned) > 1:
        fix_all = Offer("Fix all", command="optmd.fixAll")
        yield from ((fix_all, finding) for finding in findings if finding.objects)
    # In a sentence, its parameters would only crowd out the rule that it states.
    for anchor in anchors[:MOST_SUBJECTS]:
        if anchor.kind == anchors[0].kind and not any(f.serious for f in findings):
            yield from ((offer, None) for offer in for_anchor(pair, anchor))


def _all_offers(analysis: Analysis, key: str) -> Iterator[Offer]:
    for finding in sorted(analysis.findings, key=lambda f: not key.startswith(f"{f.anchor} ")):
        yield from for_finding(analysis.pair, finding)
    for anchor in analysis.pair.anchors:
        yield from for_anchor(analysis.pair, anchor)


def _is_possible(ls: Editor, offer: Offer) -> bool:
    if offer.command == ASK_FOR_HINT and not ls.options.asks_for_hints:
        return False
    return offer.command is None or ls.options.trusted


def _action(
    analysis: Analysis, document: Document, offer: Offer, findings: list[Finding]
) -> types.CodeAction:
    diagnostics = (diagnostic_of(analysis, document, finding) for finding in findings)
    action = types.CodeAction(
        title=offer.title,
        kind=QUICK_FIX if findings else REWRITE,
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
    return workspace_edit(ls, list(changes_in(offer.change(), analysis.sources)))
