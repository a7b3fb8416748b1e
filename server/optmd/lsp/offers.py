"""Which actions go with a finding, and with an anchor that has none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from optmd.align import accepting, repairs, rewording
from optmd.align.removing import remove
from optmd.align.session import Proposal
from optmd.checks.ambiguous_number import readings_of
from optmd.checks.finding import Finding
from optmd.checks.overruling import can_be_overruled
from optmd.link.anchors import Anchor, Pair
from optmd.link.records import Change
from optmd.problem.locate import sentences_at

REWORD = "Change the sentence to match the code"
RESTORE = "Restore the checked code"
ACCEPT = "Accept as correct"
ASK_FOR_HINT = "optmd.askForHint"


@dataclass(frozen=True)
class Offer:
    """Either a change that needs no LLM, or a command."""

    title: str
    subject: str = (
        ""  # An anchor's id, a sentence's digest, or what tells one finding from another.
    )
    change: Callable[[], Proposal] | None = None
    command: str | None = None
    preferred: bool = False  # Only for what is safe to apply unread.

    @property
    def key(self) -> str:
        return f"{self.subject} {self.title}"


def for_finding(pair: Pair, finding: Finding) -> Iterator[Offer]:
    name = finding.anchor or ""
    anchor = pair.by_id.get(name)
    is_safe = repairs.is_safe(pair, finding)
    if repairs.is_fit(pair, finding):
        repair = partial(repairs.apply_repair, pair, finding)
        yield Offer(repairs.title_of(finding), name, repair, preferred=is_safe)
    if anchor and finding.serious and finding.topic != "solver":
        yield from _ways_back(pair, anchor, is_preferred=not is_safe)
    if finding.change:
        yield from _for_change(pair, finding, finding.change)
    elif finding.code in ("uncovered-text", "missing-constraint") and finding.problem_span:
        yield from _for_sentence(pair, finding)
    elif finding.code == "ambiguous-number" and (span := finding.problem_span):
        for number in readings_of(span.of(pair.problem.text)):
            write = partial(rewording.with_plain_number, pair, span, number)
            yield Offer(f"Write it as {number}", str(span.start), write)
    elif finding.code in ("no-script", "old-format"):
        title = "Write the script" if finding.code == "no-script" else "Upgrade the script"
        yield Offer(title, command="optmd.sync")
    elif finding.code == "unverified" or (finding.code == "broken-seal" and not anchor):
        yield Offer("Verify with the LLM", command="optmd.verify")
        yield Offer("Accept every block", "", partial(accepting.accept_changes, pair))
    elif anchor and finding.code == "run-time-error":
        yield Offer(f"Debug this {anchor.kind}", name, command="optmd.debug")
    elif anchor and (finding.topic != "solver" or finding.code == "plan-breaks-rule"):
        yield from _remedies(pair, anchor, finding)
    elif finding.serious and can_be_overruled(finding) and finding.topic == "code":
        yield _acceptance(pair, finding, ACCEPT)
    is_of_the_text = finding.code in ("stale-passage", "changed-columns") or (
        finding.change and finding.change.side == "text" and finding.change.old
    )
    if is_of_the_text and (anchor is None or rewording_stands(anchor)):
        accept = partial(accepting.accept_changes, pair, code=False)
        yield Offer("Accept all reworded text", "", accept)


def rewording_stands(anchor: Anchor) -> bool:
    return anchor.sealed and all(passage.status != "gone" for passage in anchor.passages)


def _ways_back(pair: Pair, anchor: Anchor, is_preferred: bool) -> Iterator[Offer]:
    name = anchor.id
    if repairs.proposed_version(pair, name):
        yield Offer(
            "Take the change", name, partial(repairs.take_proposal, pair, name), preferred=True
        )
    if repairs.can_restore(pair, name):
        yield Offer(RESTORE, name, partial(repairs.restore, pair, name), preferred=is_preferred)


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
    elif change.code == "uncovered-text" and not change.anchors:
        yield from _for_sentence(pair, finding)
    else:
        if change.side == "text":
            yield Offer("Sync the script", command="optmd.sync")
        for name in change.anchors:
            if repairs.can_follow(pair, name):
                follow = partial(repairs.follow, pair, name)
                yield Offer("Use the text's new numbers", name, follow, preferred=True)
        yield _acceptance(pair, finding, "Accept the change")


def _for_sentence(pair: Pair, finding: Finding) -> Iterator[Offer]:
    assert finding.problem_span
    for sentence in sentences_at(pair.problem, finding.problem_span)[-1:]:
        yield Offer("Add the missing constraint", sentence.digest, command="optmd.addMissing")
        if finding.code == "uncovered-text":
            mark = partial(accepting.mark_background, pair, sentence)
            yield Offer("Mark as background", sentence.digest, mark)
        else:
            yield _acceptance(pair, finding, ACCEPT)


def _remedies(pair: Pair, anchor: Anchor, finding: Finding) -> Iterator[Offer]:
    name = anchor.id
    if repairs.can_follow(pair, name):
        yield Offer(
            "Use the text's new numbers", name, partial(repairs.follow, pair, name), preferred=True
        )
    proposal = pair.script.seal.proposals.get(name) if pair.script.seal else None
    is_to_go = any(passage.status == "gone" for passage in anchor.passages) or not anchor.sentences
    removal = Offer(f"Remove this {anchor.kind}", name, partial(remove, pair, [name]))
    if (is_to_go and not anchor.assumed) or (proposal and proposal.get("remove")):
        yield removal
    yield from _rewrites(anchor)
    is_prose = any(sentence.kind == "prose" for sentence in anchor.sentences)
    if rewording.rewording_for(pair, finding):
        yield Offer(REWORD, name, partial(rewording.apply_rewording, pair, finding))
    elif finding.serious and is_prose and not (anchor.stale or anchor.block.unreadable):
        yield Offer(REWORD, name, command="optmd.reword")
    is_doubt = finding.objects and can_be_overruled(finding) and finding.kind == "guess"
    if anchor.sentences and (
        is_doubt or finding.code in ("broken-seal", "stale-passage", "unreadable")
    ):
        yield Offer("Verify with the LLM", name, command="optmd.verify")
    if is_to_go:
        yield removal
    if (
        not finding.objects
        or can_be_overruled(finding)
        or finding.code in ("failed-check", "unrequested-code")
    ):
        yield Offer(ACCEPT, name, partial(accepting.accept, pair, [name]))
    yield from _inquiries(pair, anchor)


def for_anchor(pair: Pair, anchor: Anchor) -> Iterator[Offer]:
    yield from _rewrites(anchor)
    yield from _inquiries(pair, anchor)
    if not anchor.sealed:
        yield Offer(ACCEPT, anchor.id, partial(accepting.accept, pair, [anchor.id]))


def _rewrites(anchor: Anchor) -> Iterator[Offer]:
    if anchor.is_stated:
        yield Offer(f"Regenerate this {anchor.kind}", anchor.id, command="optmd.regenerate")
        yield Offer("Regenerate with a hint…", anchor.id, command=ASK_FOR_HINT)


def _inquiries(pair: Pair, anchor: Anchor) -> Iterator[Offer]:
    can_compare = anchor.kind in ("constraint", "objective") and anchor.is_stated
    if can_compare or anchor.block.unreadable:
        yield Offer("Get a second opinion", anchor.id, command="optmd.secondOpinion")
    if anchor.assumed:
        write = partial(rewording.write_assumption, pair, anchor.id)
        yield Offer("Write this assumption into the problem", anchor.id, write)
