"""Picks the offers for a place in a file, and the next step after a sync or a fix."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from threading import Thread
from typing import NamedTuple

from optmd.actions.accepting import accept_changes
from optmd.actions.editing.proposal import Proposal
from optmd.api.editor.notices import Notice, rank_of, spaced
from optmd.api.editor.offers import Offer, for_anchor, for_notices
from optmd.api.editor.view import View, touches
from optmd.errors import OptmdError
from optmd.link.drift.records import excerpt
from optmd.problem.locate import sentences_at
from optmd.text import Span

# A selection of the whole file should not ask for a thousand edits.
MOST_SUBJECTS = 12
MOST_STEPS = 2


class MenuItem(NamedTuple):
    offer: Offer
    title: str  # The offer's, with its anchor if another item has the same title.
    notices: list[Notice]  # Those that it answers.


def menu_at(view: View, selection: Span, is_possible: Callable[[Offer], bool]) -> list[MenuItem]:
    items: dict[str, MenuItem] = {}
    for offer, notice in _offers_at(view, selection):
        if is_possible(offer):
            item = items.setdefault(offer.key, MenuItem(offer, offer.title, []))
            item.notices.extend([notice] if notice else [])
    titles = Counter(item.title for item in items.values())
    for key, item in items.items():
        name = item.offer.subject.partition(" ")[0]
        if titles[item.title] > 1 and name in view.pair.by_id:
            title = f"{item.title} ({name if view.is_script else spaced(name)})"
            items[key] = item._replace(title=title)
    return list(items.values())


def _offers_at(view: View, selection: Span) -> Iterator[tuple[Offer, Notice | None]]:
    pair, anchors = view.pair, view.anchors_at(selection)
    here = {anchor.id for anchor in anchors}

    def is_underlined(notice: Notice) -> bool:
        span = view.underline(notice.finding)
        return bool(span and touches(span, selection))

    notices = [
        notice
        for notice in view.notices
        if here.intersection(notice.ids)
        or (notice.finding.change and here.intersection(notice.finding.change.anchors))
        or is_underlined(notice)
    ]
    # In a table, the cell under the cursor comes before the other columns.
    notices.sort(key=lambda n: (not is_underlined(n), *rank_of(pair, n)))
    yield from for_notices(pair, notices[:MOST_SUBJECTS])
    misaligned = {each.anchor for each in view.analysis.findings if each.is_mismatch} - {None}
    if len(misaligned) > 1:
        fix_all = Offer("Fix all", command="optmd.fixAll")
        yield from ((fix_all, notice) for notice in notices if notice.finding.is_mismatch)
    if pair.script.obstacle or any(notice.finding.serious for notice in notices):
        return
    # In a sentence, its parameters would only crowd out the rule that it states.
    for anchor in anchors[:MOST_SUBJECTS]:
        if anchor.kind == anchors[0].kind:
            yield from ((offer, None) for offer in for_anchor(pair, anchor))


def offer_named(view: View, key: str) -> Offer:
    """Looks for the offer again, so that its edit fits the text as it is now."""
    offer = next((each for each in _all_offers(View(view.analysis), key) if each.key == key), None)
    if offer is None:
        raise OptmdError("The files have changed, and that fix no longer applies.")
    return offer


def _all_offers(problem: View, key: str) -> Iterator[Offer]:
    """The likeliest come first, as each costs time to work out."""
    notices = [*problem.notices, *problem.partner.notices]
    for notice in sorted(notices, key=lambda n: not key.startswith(f"{n.finding.anchor} ")):
        yield from (offer for offer, _ in for_notices(problem.pair, [notice]))
    for anchor in problem.pair.anchors:
        yield from for_anchor(problem.pair, anchor)


@cache
def prepare_repairs() -> None:
    """Imports libcst in the background, while the user reads the finding that will need it."""
    Thread(target=import_module, args=("optmd.script.edit.rewrite",), daemon=True).start()


def next_step(view: View, left_out: tuple[str, ...]) -> tuple[str, list[Offer]] | None:
    """A message on the gravest difference that is left, if any, and the offers that settle it.

    Offers of the commands in `left_out` are skipped.
    """
    left = [n for n in view.notices if n.finding.serious and n.finding.topic != "solver"]
    if not left:
        return None
    notice = min(left, key=lambda each: rank_of(view.pair, each))
    message, span = notice.message, notice.finding.problem_span
    sentences = sentences_at(view.pair.problem, span) if span else ()
    # A message has no underline to show what "this" is.
    if sentences and sentences[-1].kind == "prose":
        message = f"“{excerpt(sentences[-1].text, 80)}” {message}"
    message += f" ({len(left) - 1} more in the Problems list.)" * bool(left[1:])
    offers = (offer for offer, _ in for_notices(view.pair, [notice]))
    steps = list({offer.title: offer for offer in offers if offer.command not in left_out}.values())
    # Where no step is known to be right, the user gets a choice.
    return message, steps[: 1 if steps and steps[0].preferred else MOST_STEPS]


def accept_reworded(view: View) -> Proposal:
    """Accepts all reworded text, and no change to the code."""
    return accept_changes(view.pair, code=False)


def accepted_between(before: View, after: View) -> list[str]:
    """A note for each of the planner's warnings that accepting has settled."""
    problem, left = View(before.analysis), {each.message for each in View(after.analysis).notices}
    return [
        f"Accepted: {finding.change.what}"
        if finding.change
        else f"Accepted “{excerpt(finding.problem_span.of(problem.document.text))}”"
        for finding, message, _ in problem.notices
        if finding.serious and finding.problem_span and message not in left
    ]
