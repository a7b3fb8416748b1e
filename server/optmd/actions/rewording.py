"""Changes to the problem that make it say what the code does, with no LLM."""

import re
from collections.abc import Sequence
from dataclasses import replace

from optmd.actions.editing.guards import anchor_named, require_writable
from optmd.actions.editing.patch import patch
from optmd.actions.editing.proposal import Proposal
from optmd.actions.editing.sealing import (
    update_seal,
    with_edits,
    with_pair_seal,
    writable_and_sealed,
)
from optmd.algebra.rounding import tidy
from optmd.checks.finding import Finding
from optmd.checks.run import check_anchors
from optmd.errors import OptmdError
from optmd.language.numbers import is_plain_number
from optmd.language.quantities import quantities_in
from optmd.language.sentences import Sentence
from optmd.link.anchors import Pair
from optmd.link.join import with_problem
from optmd.link.quoting import requoted
from optmd.link.seals import ASSUMED, Verdict, reason_for
from optmd.link.tracing.entries import Traced
from optmd.link.tracing.values import fully_traced, traces_of
from optmd.problem.locate import sentences_at
from optmd.problem.read import read_problem
from optmd.script.edit.blocks import marker_edits
from optmd.text import Edit, Span, apply_edits, newline_of


def with_problem_edits(pair: Pair, edits: Sequence[Edit]) -> tuple[Pair, dict[str, list[Sentence]]]:
    """The pair after edits to the problem, and where the passages that they touched stand now."""
    problem = read_problem(apply_edits(pair.problem.text, edits))

    def moved(offset: int) -> int:
        return offset + sum(
            len(text) - (end - start) for (start, end), text in edits if end <= offset
        )

    def sentences_now(span: Span) -> Sequence[Sentence]:
        touching = [span, *(edit.span for edit in edits if edit.span.overlaps(span))]
        start, end = min(each.start for each in touching), max(each.end for each in touching)
        return sentences_at(problem, Span(moved(start), moved(end)))

    after = with_problem(pair, problem)
    return after, {
        a.id: list(dict.fromkeys(s for p in a.passages if p.span for s in sentences_now(p.span)))
        for a in pair.anchors
        if after.by_id[a.id].stale and not a.stale
    }


def rewording_for(pair: Pair, finding: Finding) -> list[Edit]:
    """The edits to the problem that would answer the finding, if they are certain."""
    if finding.rewording or finding.code != "wrong-value" or finding.anchor is None:
        return [finding.rewording] if finding.rewording else []
    traced = [
        each for trace in traces_of(pair, pair.by_id[finding.anchor]) for each in trace.traced
    ]
    edits = [_renumbered(pair, each) for each in traced if each.status == "wrong"]
    return [] if None in edits else list(dict.fromkeys(filter(None, edits)))


def _renumbered(pair: Pair, traced: Traced) -> Edit | None:
    """An edit that puts the code's value in its cell or sentence, in the text's own format."""
    text, span, value = pair.problem.visible, traced.span, traced.entry.value
    if not (span and is_plain_number(value) and is_plain_number(traced.expected)):
        return None
    found, digits = quantities_in(span.of(text)), re.search(r"-?\d(?:[\d,.]*\d)?", span.of(text))
    if not digits or len(found) != 1 or found[0].form not in ("digits", "share"):
        return None
    written = quantities_in(digits[0])
    if len(written) != 1 or bool(written[0].value) != bool(traced.expected):
        return None
    scale = written[0].value / traced.expected if traced.expected else 1
    number = f"{tidy(value * scale):{',' * (written[0].value >= 1000 and ',' in digits[0])}}"
    return Edit(Span(span.start + digits.start(), span.start + digits.end()), number)


def apply_rewording(pair: Pair, finding: Finding) -> Proposal:
    """Changes the text to match the code, which the user has said is right."""
    require_writable(pair)
    edits, name = rewording_for(pair, finding), finding.anchor
    if not edits:
        raise OptmdError("This finding has no rewording.")
    pair = with_pair_seal(pair)
    reworded, moved = with_problem_edits(pair, edits)
    after = requoted(reworded, moved)
    objected = {
        each.anchor for each in check_anchors(after, {*moved, name or ""}) if each.is_mismatch
    }
    seals: dict[str, Verdict | None] = {}
    for anchor in after.anchors:
        before = pair.by_id[anchor.id]
        if anchor.id in objected or anchor.id not in {*moved, name}:
            continue
        if fully_traced(after, anchor) and (anchor.id == name or before.sealed):
            seals[anchor.id] = Verdict("text", edited="edited" in anchor.block.marker.flags)
        elif anchor.id == name:
            seals[anchor.id] = Verdict("user", edited=not before.sealed)
        elif (
            before.seal
            and before.sealed
            and name
            and (name in after.inputs(anchor) or anchor.kind == "parameter")
        ):
            # It reads the new number from its parameter, or holds another number of the sentence.
            seals[anchor.id] = Verdict(before.seal.who)
    # A block that shares the sentence and is not sealed again stays stale, for sync.
    after = requoted(reworded, {name: own for name, own in moved.items() if name in seals})
    after = patch(update_seal(reworded, after, seals))
    after.history.keep(after)
    return Proposal(after.script.text, after.problem.text)


def with_plain_number(pair: Pair, span: Span, number: str) -> Proposal:
    """Replaces an ambiguous number with the reading that the user chose."""
    require_writable(pair)
    after = patch(with_problem_edits(pair, [Edit(span, number)])[0])
    return Proposal(after.script.text, after.problem.text)


def write_assumption(pair: Pair, name: str) -> Proposal:
    """Adds a block's assumption to the end of the problem, and makes it the block's passage."""
    pair = writable_and_sealed(pair)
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
    start = with_problem(pair, problem)
    after = requoted(start, {name: [*anchor.sentences, *added]})
    block = after.by_id[name].block
    marker = replace(
        block.marker,
        flags=tuple(f for f in block.marker.flags if f != "assumed"),
        comments=tuple(
            line for line in block.marker.comments if line.removeprefix(ASSUMED) not in given
        ),
    )
    after = with_edits(after, marker_edits(after.script, block, marker))
    # The block was verified against these very words.
    verdict = (
        Verdict(anchor.seal.who) if anchor.sealed and anchor.seal and not anchor.stale else None
    )
    after = update_seal(start, after, {name: verdict})
    return Proposal(after.script.text, problem.text)
