"""The actions that need no LLM."""

from collections.abc import Collection
from dataclasses import replace

from optmd.algebra import tree
from optmd.align.quoting import requoted
from optmd.align.session import Proposal
from optmd.checks.finding import Finding
from optmd.checks.run import check, check_anchors
from optmd.checks.uncovered_text import uncovered
from optmd.errors import OptmdError
from optmd.link.anchors import Anchor, Pair
from optmd.link.join import join, rejoin
from optmd.link.seals import ASSUMED, Verdict, reason_for, unsealed, with_seals
from optmd.link.tracing import fully_traced
from optmd.problem.document import Sentence
from optmd.problem.locate import sentences_at
from optmd.problem.read import read_problem
from optmd.script.document import Block
from optmd.script.edit import background_edits, marker_edits
from optmd.script.places import removal_edits
from optmd.script.read import read_script
from optmd.text import Edit, Span, apply_edits, newline_of

MOST_REPAIRS_A_BLOCK = 6


def require_writable(pair: Pair) -> None:
    if pair.problem.obstacle:
        raise OptmdError(f"{pair.problem.obstacle} Nothing was written.")
    if pair.script.obstacle:
        raise OptmdError(f"{pair.script.obstacle.message} Nothing was written.")
    for irregularity in pair.script.irregularities:
        if irregularity.code == "duplicate-id":
            raise OptmdError(f"{irregularity.message} Nothing was written.")


def anchor_named(pair: Pair, name: str) -> Anchor:
    if name not in pair.by_id:
        known = ", ".join(list(pair.by_id)[:30]) or "none"
        raise OptmdError(f"The script has no anchor `{name}`. Its anchors: {known}.")
    return pair.by_id[name]


def apply_repair(pair: Pair, finding: Finding) -> Proposal:
    from optmd.script.rewrite import Unrepairable, swap_edits

    require_writable(pair)
    if finding.repair is None:
        raise Unrepairable
    text = apply_edits(pair.script.text, swap_edits(pair.script, finding.repair.swaps))
    if read_script(text).obstacle:
        raise Unrepairable
    return Proposal(text, notes=(f"{finding.anchor}: {finding.repair.title}.",))


def repaired(pair: Pair, ids: Collection[str]) -> tuple[Pair, list[str]]:
    """Makes every certain repair to these anchors."""
    notes: list[str] = []
    seen = {pair.script.text}
    for _ in range(MOST_REPAIRS_A_BLOCK * len(ids)):
        for finding in check_anchors(pair, ids):
            if finding.repair is None or not finding.objects:
                continue
            try:
                proposal = apply_repair(pair, finding)
            except OptmdError:
                continue
            # Two rules could undo each other's work for ever.
            if proposal.script is not None and proposal.script not in seen:
                seen.add(proposal.script)
                pair = rejoin(pair, proposal.script)
                notes += proposal.notes
                break
        else:
            break
    return pair, notes


def with_problem_edit(pair: Pair, edit: Edit) -> Pair:
    """The pair after an edit to the problem, with the quotes that it touched brought up to date."""
    problem = read_problem(apply_edits(pair.problem.text, [edit]))
    shift = len(edit.text) - (edit.span.end - edit.span.start)

    def moved(span: Span) -> Span:
        if span.overlaps(edit.span):
            return Span(min(span.start, edit.span.start), max(span.end, edit.span.end) + shift)
        return Span(span.start + shift, span.end + shift) if span.start >= edit.span.end else span

    after = join(problem, pair.script, pair.evaluator.load)
    sentences = {
        anchor.id: list(
            dict.fromkeys(
                s for p in anchor.passages if p.span for s in sentences_at(problem, moved(p.span))
            )
        )
        for anchor in pair.anchors
        if after.by_id[anchor.id].stale and not anchor.stale
    }
    return requoted(after, sentences)


def apply_rewording(pair: Pair, finding: Finding) -> Proposal:
    """The user has said that the code is right and the text must follow."""
    if finding.rewording is None:
        raise OptmdError("This finding has no rewording.")
    require_writable(pair)
    name, after = finding.anchor, with_problem_edit(pair, finding.rewording)
    # Other anchors of the sentence keep a broken seal, unless their values can be traced again.
    seals = {
        anchor.id: Verdict("text")
        for anchor in after.anchors
        if pair.by_id[anchor.id].sealed and not anchor.sealed and fully_traced(after, anchor)
    }
    if name is not None and not any(f.objects for f in check_anchors(after, [name])):
        seals[name] = Verdict("user", edited=_is_handiwork(pair.by_id[name]))
    return Proposal(with_seals(after.script.text, seals), after.problem.text)


def _is_handiwork(anchor: Anchor) -> bool:
    return anchor.seal is None or not anchor.seal.holds


def accept(pair: Pair, name: str) -> Proposal:
    require_writable(pair)
    anchor = anchor_named(pair, name)
    if anchor.stale:
        pair = requoted(pair, {name: anchor.sentences})
    block = pair.by_id[name].block
    if not block.marker.quotes and not anchor.assumed:
        marker = unsealed(block.marker)
        reason = ("Kept, though the problem does not state it.",)
        marker = replace(
            marker, flags=(*marker.flags, "assumed"), comments=marker.comments or reason
        )
        pair = rejoin(pair, apply_edits(pair.script.text, marker_edits(pair.script, block, marker)))
    return Proposal(
        with_seals(pair.script.text, {name: Verdict("user", edited=_is_handiwork(anchor))})
    )


def reported_sentences(pair: Pair) -> list[Sentence]:
    """The sentences that need an anchor, or a place in the background."""
    loose = uncovered(pair)
    if pair.script.background is not None or not loose:
        return list(loose)
    spans = [f.problem_span for f in check(pair) if f.code == "uncovered-text" and f.problem_span]
    return [sentence for sentence in loose if any(map(sentence.span.overlaps, spans))]


def mark_background(pair: Pair, sentence: Sentence) -> Proposal:
    require_writable(pair)
    known = pair.script.background
    if known is None:
        # The first such line makes every other sentence count, so it takes those not reported now.
        known = frozenset(s.digest for s in set(uncovered(pair)) - set(reported_sentences(pair)))
    digests = [s.digest for s in pair.problem.sentences if s.digest in known or s == sentence]
    return Proposal(apply_edits(pair.script.text, background_edits(pair.script, digests)))


def remove(pair: Pair, name: str) -> Proposal:
    require_writable(pair)
    block = anchor_named(pair, name).block
    text = apply_edits(pair.script.text, removal_edits(pair.script, block))
    after = read_script(text)
    if after.obstacle:
        raise OptmdError(f"`{name}` is all that its loop or function holds. Remove it by hand.")
    if users := [b.id for b in after.blocks if _missing(b) - _missing(pair.by_id[b.id].block)]:
        raise OptmdError(
            f"`{name}` is still used by {', '.join(users)}. Remove or regenerate that first."
        )
    return Proposal(text, notes=(f"Removed {name}.",))


def _missing(block: Block) -> set[str]:
    nodes = (node for statement in block.statements for node in tree.walk(statement))
    return {node.id for node in nodes if isinstance(node, tree.Name) and node.is_missing}


def write_assumption(pair: Pair, name: str) -> Proposal:
    """Adds the reason to the end of the problem, and makes it the block's passage."""
    require_writable(pair)
    anchor = anchor_named(pair, name)
    given = reason_for(anchor.block.marker)
    reason = given.replace("<!--", "<!-")
    if not anchor.assumed or not reason:
        raise OptmdError(f"`{name}` states no assumption.")
    text, newline = pair.problem.text, newline_of(pair.problem.text)
    sentence = reason[0].upper() + reason[1:] + "." * (reason[-1] not in ".!?")
    gap = newline if text.endswith(("\n", "\r")) else newline * 2
    problem = read_problem(f"{text}{gap}{sentence}{newline}")
    added = sentences_at(problem, Span(len(text), len(problem.text)))
    if not added:
        raise OptmdError("The problem ends inside a comment. Close it first.")
    after = requoted(
        join(problem, pair.script, pair.evaluator.load), {name: [*anchor.sentences, *added]}
    )
    block = after.by_id[name].block
    marker = replace(
        block.marker,
        flags=tuple(f for f in block.marker.flags if f != "assumed"),
        comments=tuple(
            line for line in block.marker.comments if line.removeprefix(ASSUMED) not in given
        ),
    )
    script = apply_edits(after.script.text, marker_edits(after.script, block, marker))
    # The block was verified against these very words.
    verdict = (
        Verdict(anchor.seal.who) if anchor.sealed and anchor.seal and not anchor.stale else None
    )
    return Proposal(with_seals(script, {name: verdict}), problem.text)
