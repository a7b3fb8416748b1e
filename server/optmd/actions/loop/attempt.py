"""A script on its way through the loop, and how an LLM's drafts go into it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.polynomial import Polynomial
from optmd.drafting.compile import CompiledBlock, Compiler, normalise_drafts
from optmd.drafting.draft import Extraction
from optmd.drafting.place import place_blocks, without_unused
from optmd.errors import OptmdError
from optmd.link.anchors import Anchor, Pair
from optmd.link.join import rejoin
from optmd.link.quoting import requoted
from optmd.link.seals import ASSUMED, Verdict
from optmd.script.edit.blocks import marker_edits
from optmd.script.edit.placement import Places
from optmd.text import Edit, apply_edits

RULES = ("constraint", "objective")
MOST_STEPS_COMPARED = 200_000


@dataclass(frozen=True)
class Attempt:
    pair: Pair
    scope: frozenset[str]  # The anchors being aligned.
    written: frozenset[str] = frozenset()  # Those whose code this run wrote.
    unwanted: frozenset[str] = frozenset()  # Those that the LLM says the text does not ask for.
    background: frozenset[int] = frozenset()  # The sentences found to state nothing.
    refused: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # The code, and why.
    doubts: Mapping[str, str] = field(default_factory=dict)
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    flagged: Mapping[str, str] = field(default_factory=dict)  # What the rules say, by id.
    missing: Mapping[int, str] = field(default_factory=dict)  # By rule or verdict, by sentence.
    omissions: Mapping[int, str] = field(default_factory=dict)  # Those of the verdict alone.
    read: frozenset[int] = frozenset()  # The sentences that the verifier was asked about.

    @property
    def objections(self) -> dict[str, str]:
        wrong = {name: v.failure for name, v in self.verdicts.items() if v.failure}
        return wrong | dict(self.flagged) | {name: why for name, (_, why) in self.refused.items()}

    @property
    def badness(self) -> tuple[int, int, int]:
        unplaced = [n for n in self.scope - self.unwanted if self.pair.by_id[n].stale]
        return len(self.refused), len(self.objections) + len(self.missing), len(unplaced)


def with_drafts(
    attempt: Attempt, extraction: Extraction, start: Pair, writable: Collection[str]
) -> Attempt:
    """Takes the drafts for any block. One that may not be kept is put back when the loop ends."""
    pair = attempt.pair

    def may_keep(name: str) -> bool:
        return name in writable or name not in start.by_id

    drafts = normalise_drafts(extraction.drafts)
    spoken_for = {draft.id for draft in drafts if draft.code.strip()}
    compiler = Compiler(pair, Places(pair.script).takes_entries, spoken_for)
    compiled = {
        each.marker.id: each
        for each in compiler.all([draft for draft in drafts if draft.code.strip()])
    }
    unwanted = {d.id for d in drafts if not d.code.strip() and d.id in pair.by_id} - set(compiled)
    dropped = [
        name
        for name in unwanted
        if name not in start.by_id
        or (may_keep(name) and _is_replaced(pair, name, compiled.values()))
    ]
    # Code that was refused never takes the place of code that stands.
    blocks = {n: each for n, each in compiled.items() if not (each.error and n in pair.by_id)}
    after = rejoin(pair, place_blocks(pair, list(blocks.values()), dropped))
    if after.script.obstacle:
        raise OptmdError(f"The new code does not fit the script. {after.script.obstacle.message}")
    for name in blocks:
        if construct := after.by_id[name].block.unreadable:
            raise OptmdError(f"The new code for `{name}` does not fit this script: {construct}.")
    # A block that says the same as before stays as it was typed, unless it is to be rewritten.
    same = {
        name
        for name in blocks.keys() & pair.by_id.keys()
        if _is_unchanged(
            pair, after, name, by_meaning=not (may_keep(name) and name in attempt.scope)
        )
    }
    idle = {
        n
        for n in same
        if set(after.by_id[n].sentences) <= set(pair.by_id[n].sentences) and not pair.by_id[n].stale
    }
    idle -= attempt.scope
    after = put_back(put_back(after, pair, same - idle, code_only=True), pair, idle)
    # Data and variables go as soon as nothing mentions them, also in the blocks to be put back.
    kept = {n for a in start.anchors if not may_keep(a.id) for n in start.inputs(a)}
    spare = [
        name
        for name in sorted((attempt.unwanted | unwanted) - kept - set(compiled))
        if name in after.by_id and may_keep(name) and after.by_id[name].kind not in RULES
    ]
    script, gone = without_unused(after.script, spare)
    after = rejoin(after, script.text)
    written = {name for name, each in blocks.items() if not each.error} - same
    redefined = {name for name in written if blocks[name].defines and name in pair.by_id}
    users = {anchor.id for anchor in after.users(redefined) if not anchor.stale}
    settled = {*compiled, *dropped, *gone}
    attempt = replace(
        attempt,
        pair=after,
        scope=frozenset({*attempt.scope, *compiled.keys() - idle, *users} & set(after.by_id)),
        written=(attempt.written | written) & set(after.by_id),
        unwanted=(attempt.unwanted | unwanted) - settled,
        background=attempt.background.union(extraction.background),
        refused={n: why for n, why in attempt.refused.items() if n not in settled | unwanted}
        | {name: (each.draft.code, each.error) for name, each in compiled.items() if each.error},
        doubts={name: why for name, why in attempt.doubts.items() if name not in settled}
        | {n: each.draft.doubt for n, each in blocks.items() if each.draft.doubt and n not in idle},
    )
    for name in written & start.by_id.keys():
        if blocks[name].kind == "objective" and may_keep(name) and start.by_id[name].stale:
            attempt = _renamed(attempt, name, blocks[name])
    return attempt


def _renamed(attempt: Attempt, old: str, goal: CompiledBlock) -> Attempt:
    """A new goal keeps its block's comments, but not a name and a unit that would mislead."""
    pair, new = attempt.pair, goal.asked_id
    if new in ("", "objective", *pair.by_id):
        return attempt
    block = pair.by_id[old].block
    attributes = {
        k: v for k, v in block.marker.attributes.items() if k != "unit" or goal.draft.unit
    }
    edits = marker_edits(pair.script, block, replace(block.marker, id=new, attributes=attributes))
    return replace(
        attempt,
        pair=rejoin(pair, apply_edits(pair.script.text, edits)),
        scope=attempt.scope - {old} | {new},
        written=attempt.written - {old} | {new},
        doubts={new if name == old else name: why for name, why in attempt.doubts.items()},
    )


def with_orphans_tied(attempt: Attempt, start: Pair, writable: Collection[str]) -> Attempt:
    """Data or variables that lost their sentence go with the new sentences of their users."""
    pair, known = attempt.pair, {s for anchor in start.anchors for s in anchor.sentences}
    found = {
        anchor.id: list(
            dict.fromkeys(s for user in users for s in user.sentences if s not in known)
        )
        for anchor in pair.anchors
        if anchor.id in attempt.scope.intersection(writable) - attempt.unwanted
        and anchor.stale
        and anchor.kind not in RULES
        and (users := pair.users({anchor.id}))
    }
    return replace(attempt, pair=requoted(pair, {n: own for n, own in found.items() if own}))


def _is_replaced(pair: Pair, name: str, compiled: Iterable[CompiledBlock]) -> bool:
    """A new block of the same kind answers for its sentence, so it was renamed and not deleted."""
    anchor = pair.by_id[name]
    # Only if nothing of the user's, such as a comment, would go with it.
    is_bare = "#" not in anchor.block.code and all(
        c.startswith(ASSUMED) for c in anchor.block.marker.comments
    )
    return (
        is_bare
        and anchor.kind in RULES
        and any(
            each.marker.id not in pair.by_id
            and not each.error
            and each.kind == anchor.kind
            and (
                each.kind == "objective"
                or any(
                    s.number in each.draft.sentences
                    for s in anchor.sentences[-1:]
                    if not anchor.stale
                )
            )
            for each in compiled
        )
    )


def _is_unchanged(before: Pair, after: Pair, name: str, by_meaning: bool) -> bool:
    old, new = before.by_id[name], after.by_id[name]
    if old.block.is_entry != new.block.is_entry or old.block.code == "pass":
        return False
    if old.block.statements == new.block.statements:
        return bool(old.block.statements)
    if (
        not by_meaning
        or old.block.unreadable
        or not new.names >= _parameters(before, old) >= _parameters(after, new)
    ):
        return False
    try:
        return _built(before, old) == _built(after, new)
    except (EvaluationError, OptmdError, TypeError, ValueError):
        return False


def _parameters(pair: Pair, anchor: Anchor) -> set[str]:
    symbols = pair.script.symbols
    return {name for name in anchor.names if name in symbols and symbols[name].role == "parameter"}


def _built(pair: Pair, anchor: Anchor) -> list[Any]:
    """What the block gives on today's data, whichever way round it is written."""

    def terms(body: Any, sign: int = 1) -> frozenset[Any]:
        return frozenset((key, round(sign * v, 9)) for key, v in Polynomial.of(body).terms.items())

    evaluator, rows = pair.evaluator, set()
    others: list[Any] = []
    with evaluator.limited(MOST_STEPS_COMPARED):
        for each in anchor.block.statements:
            if isinstance(each, tree.Constraint):
                for row in evaluator.rows(each):
                    signs = {">=": [-1], "==": [1, -1]}.get(row.sense, [1])
                    rows |= {(terms(row.body, s), round(s * row.rhs, 9), row.when) for s in signs}
            elif isinstance(each, tree.Objective):
                others.append(
                    (terms(evaluator.value(each.value)), replace(each, value=tree.Const(0)))
                )
            elif anchor.kind not in RULES or not isinstance(each, tree.Define):
                others.append(each)
    return [rows, *others]


def put_back(pair: Pair, source: Pair, ids: Iterable[str], code_only: bool = False) -> Pair:
    """The pair with these blocks as the source has them."""
    edits = []
    for name in ids:
        new, old = pair.by_id[name].block, source.by_id[name].block
        if new.is_entry != old.is_entry:
            raise OptmdError(f"`{name}` would have to move, and it is yours. Regenerate it first.")
        ours, theirs = (new.code_span, old.code_span) if code_only else (new.span, old.span)
        edits.append(Edit(ours, theirs.of(source.script.text)))
    return rejoin(pair, apply_edits(pair.script.text, edits)) if edits else pair
