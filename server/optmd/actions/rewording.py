"""Changes to the problem that make it say what the code does, with no LLM."""

import re
from collections.abc import Sequence
from dataclasses import replace

from optmd.actions.editing.guards import anchor_named, require_writable
from optmd.actions.editing.patch import patch
from optmd.actions.editing.proposal import Proposal
from optmd.actions.editing.sealing import settled, with_pair_seal
from optmd.algebra.rounding import tidy
from optmd.checks.finding import Finding
from optmd.checks.run import check_anchors
from optmd.errors import OptmdError
from optmd.language.numbers import is_plain_number
from optmd.language.quantities import quantities_in
from optmd.language.sentences import Sentence
from optmd.link.anchors import Pair
from optmd.link.join import rejoin, with_problem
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

    def grown(span: Span) -> Span:
        touching = [span, *(edit.span for edit in edits if edit.span.overlaps(span))]
        return Span(
            moved(min(each.start for each in touching)), moved(max(each.end for each in touching))
        )

    after = with_problem(pair, problem)
    return after, {
        anchor.id: list(
            dict.fromkeys(
                s for p in anchor.passages if p.span for s in sentences_at(problem, grown(p.span))
            )
        )
        for anchor in pair.anchors
        if after.by_id[anchor.id].stale and not anchor.stale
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
    """The code's value in its cell or sentence, in the form that the text has there."""
    text, span, value = pair.problem.visible, traced.span, traced.entry.value
    found = quantities_in(span.of(text)) if span else ()
    digits = re.search(r"-?\d(?:[\d,.]*\d)?", span.of(text)) if span else None
    if not (
        span
        and digits
        and len(found) == 1
        and is_plain_number(value)
        and is_plain_number(traced.expected)
    ):
        return None
    written = quantities_in(digits[0])
    if (
        len(written) != 1
        or found[0].form not in ("digits", "share")
        or bool(written[0].value) != bool(traced.expected)
    ):
        return None
    scale = written[0].value / traced.expected if traced.expected else 1
    number = f"{tidy(value * scale):{',' * (written[0].value >= 1000 and ',' in digits[0])}}"
    return Edit(Span(span.start + digits.start(), span.start + digits.end()), number)


def apply_rewording(pair: Pair, finding: Finding) -> Proposal:
    """The user has said that the code is right and the text must follow."""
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
    after = patch(settled(reworded, after, seals))
    after.history.keep(after)
    return Proposal(after.script.text, after.problem.text)


def with_plain_number(pair: Pair, span: Span, number: str) -> Proposal:
    """Answers which number an ambiguous one is."""
    require_writable(pair)
    after = patch(with_problem_edits(pair, [Edit(span, number)])[0])
    return Proposal(after.script.text, after.problem.text)


def write_assumption(pair: Pair, name: str) -> Proposal:
    """Adds the reason to the end of the problem, and makes it the block's passage."""
    require_writable(pair)
    pair = with_pair_seal(pair)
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
    script = apply_edits(after.script.text, marker_edits(after.script, block, marker))
    # The block was verified against these very words.
    verdict = (
        Verdict(anchor.seal.who) if anchor.sealed and anchor.seal and not anchor.stale else None
    )
    after = settled(start, rejoin(after, script), {name: verdict})
    return Proposal(after.script.text, problem.text)
