"""The quick fixes for each finding, and the actions on an anchor that has none."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from optmd.actions import accepting, repairs, rewording
from optmd.actions.backlog import is_reworded
from optmd.actions.editing.patch import patch
from optmd.actions.editing.proposal import Proposal
from optmd.actions.editing.sealing import with_pair_seal
from optmd.actions.removing import remove
from optmd.api.editor.notices import RULES, Notice
from optmd.caching import cached_on_owner
from optmd.checks.exact.ambiguous_number import readings_of
from optmd.checks.finding import Finding
from optmd.checks.overruling import can_be_overruled
from optmd.findings import (
    SETTLED_BY_A_VERDICT,
    SETTLED_BY_ACCEPTING,
    SETTLED_BY_SYNC,
    TEXT_WITHOUT_CODE,
)
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.changes import outdated
from optmd.link.drift.records import Change
from optmd.problem.locate import sentences_at

REWORD = "Change the sentence to match the code"
RESTORE = "Restore the checked code"
ACCEPT = "Accept as correct"
ASK_FOR_HINT = "optmd.askForHint"


@dataclass(frozen=True)
class Offer:
    """Either a change that needs no LLM, or a command."""

    title: str
    subject: str = ""  # Anchors' ids, a sentence's digest, or what tells one finding from another.
    change: Callable[[], Proposal] | None = None
    command: str | None = None
    preferred: bool = False  # Only for what is safe to apply unread.
    is_repair: bool = False

    @property
    def key(self) -> str:
        return f"{self.subject} {self.title}"


SYNC = Offer("Sync the script", command="optmd.sync")


def for_notices(pair: Pair, notices: Iterable[Notice]) -> list[tuple[Offer, Notice]]:
    """The offers for these notices: the safe ones first, then the other repairs."""
    # Nothing can be written into a script that does not parse.
    if pair.script.obstacle:
        return []
    offers = [(offer, notice) for notice in notices for offer in _for_notice(pair, notice)]
    return sorted(offers, key=lambda each: (not each[0].preferred, not each[0].is_repair))


def _for_notice(pair: Pair, notice: Notice) -> Iterator[Offer]:
    finding = notice.finding
    name = finding.anchor or ""
    anchor = pair.by_id.get(name)
    if anchor and anchor.stale and (patched := _new_numbers(pair, notice.ids)):
        # Only a number has changed, so accepting or rewriting the old code would be a mistake.
        yield patched
        return
    is_safe = repairs.is_safe(pair, finding)
    if repairs.is_fit(pair, finding):
        repair = partial(repairs.apply_repair, pair, finding)
        yield Offer(repairs.title_of(finding), name, repair, preferred=is_safe, is_repair=True)
    if anchor and finding.serious and finding.topic != "solver":
        yield from _checked_versions(pair, anchor, is_preferred=not is_safe)
    if finding.change:
        yield from _for_change(pair, finding, finding.change)
    elif finding.code in TEXT_WITHOUT_CODE and finding.problem_span:
        yield from _for_sentence(pair, finding)
    elif finding.code == "ambiguous-number" and (span := finding.problem_span):
        for number in readings_of(span.of(pair.problem.text)):
            write = partial(rewording.with_plain_number, pair, span, number)
            yield Offer(f"Write it as {number}", str(span.start), write)
    elif finding.code in SETTLED_BY_SYNC:
        title = "Write the script" if finding.code == "no-script" else "Upgrade the script"
        yield replace(SYNC, title=title)
    elif finding.code == "unverified" or (finding.code == "broken-seal" and not anchor):
        yield Offer("Verify with the LLM", command="optmd.verify")
        yield Offer("Accept every block", "", partial(accepting.accept_changes, pair))
    elif anchor and finding.code == "run-time-error":
        yield Offer(f"Debug this {anchor.kind}", name, command="optmd.debug")
    elif anchor and (finding.topic != "solver" or finding.code == "plan-breaks-rule"):
        yield from _for_block(pair, anchor, finding, notice.ids)
    elif finding.serious and can_be_overruled(finding) and finding.topic == "code":
        yield _acceptance(pair, finding, ACCEPT)
    if _is_a_rewording(finding, anchor):
        accept = partial(accepting.accept_changes, pair, code=False)
        yield Offer("Accept all reworded text", "", accept)


def _is_a_rewording(finding: Finding, anchor: Anchor | None) -> bool:
    """True if words have only replaced others. A new heading, column or row is more than that."""
    if change := finding.change:
        return bool(change.old and change.new) and change.old[0].subject == "text"
    return finding.code == "stale-passage" and bool(
        anchor and anchor.sealed and is_reworded(anchor)
    )


@cached_on_owner
def _new_numbers(pair: Pair, ids: tuple[str, ...]) -> Offer | None:
    """The offer to copy the text's numbers into these blocks, if that would settle them all."""
    waiting = outdated(pair)
    anchors = [pair.by_id[name] for name in ids]
    if not (anchors and all(a.sealed and (a.stale or a.id in waiting) for a in anchors)):
        return None
    after = patch(with_pair_seal(pair), ids)
    if any(after.by_id[name].stale for name in ids) or outdated(after).intersection(ids):
        return None
    proposal = Proposal(after.script.text)
    return Offer("Use the text's new numbers", " ".join(ids), lambda: proposal, preferred=True)


def _checked_versions(pair: Pair, anchor: Anchor, is_preferred: bool) -> Iterator[Offer]:
    """Offers code that has passed a check: the change that sync proposed, or the sealed code."""
    name = anchor.id
    if repairs.proposed_version(pair, name):
        take = partial(repairs.take_proposal, pair, name)
        yield Offer("Take the change", name, take, preferred=True)
    # The checked code was written for words that have since changed.
    if repairs.can_restore(pair, name) and not anchor.stale:
        loses_a_rule = repairs.has_grown(pair, name)
        title = f"{RESTORE}, without the added rule" if loses_a_rule else RESTORE
        restore = partial(repairs.restore, pair, name)
        yield Offer(title, name, restore, preferred=is_preferred and not loses_a_rule)


def _acceptance(pair: Pair, finding: Finding, title: str) -> Offer:
    subject = f"{finding.code} {finding.problem_span} {finding.script_span} {finding.message}"
    return Offer(title, subject, partial(accepting.accept_finding, pair, finding))


def _for_change(pair: Pair, finding: Finding, change: Change) -> Iterator[Offer]:
    if change.code == "missing-block":
        name = change.old[0].key
        if repairs.can_restore(pair, name):
            yield Offer(RESTORE, name, partial(repairs.restore, pair, name), preferred=True)
        for sentence in change.sentences[-1:]:
            yield Offer("Write it again", sentence.digest, command="optmd.addMissing")
        yield Offer("Leave it out", name, partial(remove, pair, [name]))
    elif change.code == "uncovered-text" and _is_a_new_sentence(change):
        yield from _for_sentence(pair, finding)
    else:
        if change.side == "text":
            yield SYNC
        if patched := _new_numbers(pair, change.anchors):
            yield patched
        keeps = ", and keep the code as it is" * (change.side == "text")
        yield _acceptance(pair, finding, f"Accept the change{keeps}")


def _is_a_new_sentence(change: Change) -> bool:
    return not (change.anchors or change.old) and change.sentences[0].kind != "heading"


def _for_sentence(pair: Pair, finding: Finding) -> Iterator[Offer]:
    assert finding.problem_span
    for sentence in sentences_at(pair.problem, finding.problem_span)[-1:]:
        yield Offer("Add the missing constraint", sentence.digest, command="optmd.addMissing")
        if finding.code == "uncovered-text":
            mark = partial(accepting.mark_background, pair, sentence)
            yield Offer("Mark as background", sentence.digest, mark)
        else:
            yield _acceptance(pair, finding, ACCEPT)


def _for_block(pair: Pair, anchor: Anchor, finding: Finding, ids: Sequence[str]) -> Iterator[Offer]:
    name, subject = anchor.id, " ".join(ids)
    if not repairs.is_safe(pair, finding) and (patched := _new_numbers(pair, (name,))):
        yield patched
    proposal = pair.script.seal.proposals.get(name) if pair.script.seal else None
    lacks_sentence = (
        any(passage.status == "gone" for passage in anchor.passages) or not anchor.sentences
    )
    # Remove finds for itself which of the sentence's parameters nothing else uses.
    rules = [each for each in ids if pair.by_id[each].kind in RULES] or [name]
    is_removable = all(user.id in rules for user in pair.users(set(rules)))
    removal = Offer(f"Remove this {anchor.kind}", subject, partial(remove, pair, rules))
    if is_removable and (
        (lacks_sentence and not anchor.assumed) or (proposal and proposal.get("remove"))
    ):
        yield removal
    if is_reworded(anchor) and anchor.machine_written and not proposal:
        yield SYNC
    yield from _rewrites(anchor)
    is_prose = any(sentence.kind == "prose" for sentence in anchor.sentences)
    if rewording.rewording_for(pair, finding):
        yield Offer(REWORD, name, partial(rewording.apply_rewording, pair, finding))
    elif finding.serious and is_prose and not (anchor.stale or anchor.block.unreadable or proposal):
        yield Offer(REWORD, name, command="optmd.reword")
    is_doubt = finding.is_mismatch and can_be_overruled(finding) and finding.kind == "guess"
    if anchor.sentences and (is_doubt or finding.code in SETTLED_BY_A_VERDICT):
        yield Offer("Verify with the LLM", subject, command="optmd.verify")
    if is_removable and lacks_sentence:
        yield removal
    if not finding.is_mismatch or can_be_overruled(finding) or finding.code in SETTLED_BY_ACCEPTING:
        # Beside Remove or an offered change, "accept" alone would sound like agreeing to it.
        title = ACCEPT + f", and keep this {anchor.kind}" * bool(
            proposal or (lacks_sentence and anchor.stale)
        )
        yield Offer(title, subject, partial(accepting.accept, pair, ids))
    if not anchor.stale:
        yield from _reviews(pair, anchor)


def for_anchor(pair: Pair, anchor: Anchor) -> Iterator[Offer]:
    yield from _rewrites(anchor)
    yield from _reviews(pair, anchor)
    if not anchor.sealed:
        yield Offer(ACCEPT, anchor.id, partial(accepting.accept, pair, [anchor.id]))


def _rewrites(anchor: Anchor) -> Iterator[Offer]:
    if anchor.is_stated:
        yield Offer(f"Regenerate this {anchor.kind}", anchor.id, command="optmd.regenerate")
        yield Offer("Regenerate with a hint…", anchor.id, command=ASK_FOR_HINT)


def _reviews(pair: Pair, anchor: Anchor) -> Iterator[Offer]:
    can_compare = anchor.kind in RULES and anchor.is_stated
    if can_compare or anchor.block.unreadable:
        yield Offer("Get a second opinion", anchor.id, command="optmd.secondOpinion")
    if anchor.assumed:
        write = partial(rewording.write_assumption, pair, anchor.id)
        yield Offer("Write this assumption into the problem", anchor.id, write)
