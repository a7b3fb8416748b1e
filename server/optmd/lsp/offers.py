"""Which actions go with a finding, and with an anchor that has none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from optmd.align import direct
from optmd.align.session import Proposal
from optmd.checks.finding import Finding
from optmd.link.anchors import Anchor, Pair
from optmd.problem.locate import sentences_at

REWORD = "Change the sentence to match the code"
ASK_FOR_HINT = "optmd.askForHint"
# A solver's answer says nothing on whether code and text agree.
_OF_THE_ANSWER = ("infeasible", "unbounded", "run-time-error")


@dataclass(frozen=True)
class Offer:
    """Either a change that needs no LLM, or a command."""

    title: str
    subject: str = ""  # An anchor's id or a sentence's digest.
    change: Callable[[], Proposal] | None = None
    command: str | None = None
    preferred: bool = False

    @property
    def key(self) -> str:
        return f"{self.subject} {self.title}"


def for_finding(pair: Pair, finding: Finding) -> Iterator[Offer]:
    name = finding.anchor or ""
    anchor = pair.by_id.get(name)
    if finding.repair:
        repair = partial(direct.apply_repair, pair, finding)
        yield Offer(finding.repair.title, name, repair, preferred=True)
    if finding.code in ("uncovered-text", "missing-constraint") and finding.problem_span:
        for sentence in sentences_at(pair.problem, finding.problem_span)[-1:]:
            yield Offer("Add the missing constraint", sentence.digest, command="optmd.addMissing")
            if finding.code == "uncovered-text":
                mark = partial(direct.mark_background, pair, sentence)
                yield Offer("Mark as background", sentence.digest, mark)
    elif finding.code == "no-script":
        yield Offer("Write the script", command="optmd.sync")
    elif finding.code == "unverified":
        yield Offer("Verify with the LLM", command="optmd.verify")
    elif anchor and finding.code == "run-time-error":
        yield Offer(f"Debug this {anchor.kind}", name, command="optmd.debug")
    elif anchor and finding.code not in _OF_THE_ANSWER:
        yield from _remedies(pair, anchor, finding)


def _remedies(pair: Pair, anchor: Anchor, finding: Finding) -> Iterator[Offer]:
    yield from _rewrites(anchor)
    if finding.rewording:
        yield Offer(REWORD, anchor.id, partial(direct.apply_rewording, pair, finding))
    elif finding.serious and anchor.sentences and not (anchor.stale or anchor.block.unreadable):
        yield Offer(REWORD, anchor.id, command="optmd.reword")
    if finding.code in ("broken-seal", "stale-passage", "unreadable") and anchor.sentences:
        yield Offer("Verify with the LLM", anchor.id, command="optmd.verify")
    if not anchor.sentences:
        yield Offer(
            f"Remove this {anchor.kind}", anchor.id, partial(direct.remove, pair, anchor.id)
        )
    if finding.severity != "error":
        yield Offer("Accept as correct", anchor.id, partial(direct.accept, pair, anchor.id))
    yield from _inquiries(pair, anchor)


def for_anchor(pair: Pair, anchor: Anchor) -> Iterator[Offer]:
    yield from _rewrites(anchor)
    yield from _inquiries(pair, anchor)
    if not anchor.sealed:
        yield Offer("Accept as correct", anchor.id, partial(direct.accept, pair, anchor.id))


def _rewrites(anchor: Anchor) -> Iterator[Offer]:
    if _is_stated(anchor):
        yield Offer(f"Regenerate this {anchor.kind}", anchor.id, command="optmd.regenerate")
        yield Offer("Regenerate with a hint…", anchor.id, command=ASK_FOR_HINT)


def _inquiries(pair: Pair, anchor: Anchor) -> Iterator[Offer]:
    can_compare = anchor.kind in ("constraint", "objective") and _is_stated(anchor)
    if can_compare or anchor.block.unreadable:
        yield Offer("Get a second opinion", anchor.id, command="optmd.secondOpinion")
    if anchor.assumed:
        write = partial(direct.write_assumption, pair, anchor.id)
        yield Offer("Write this assumption into the problem", anchor.id, write)


def _is_stated(anchor: Anchor) -> bool:
    return bool(anchor.sentences) or (anchor.assumed and not anchor.stale)
