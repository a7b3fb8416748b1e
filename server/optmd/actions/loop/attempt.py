"""The state of the script during the loop, and how an LLM's drafts go into it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from optmd.actions.editing.sealing import with_edits
from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.polynomial import Polynomial
from optmd.drafting.compile import CompiledBlock, Compiler, normalise_drafts
from optmd.drafting.draft import RULE_KINDS, Extraction
from optmd.drafting.place import place_blocks, without_unused
from optmd.errors import OptmdError
from optmd.link.anchors import Anchor, Pair
from optmd.link.join import rejoin
from optmd.link.quoting import requoted
from optmd.link.seals import ASSUMED, Verdict
from optmd.script.edit.blocks import marker_edits
from optmd.script.edit.placement import Places
from optmd.text import Edit

MOST_STEPS_COMPARED = 200_000


@dataclass(frozen=True)
class Attempt:
    """One version of the script, with all that the loop knows about it."""

    pair: Pair
    scope: frozenset[str]  # The anchors being aligned.
    written: frozenset[str] = frozenset()  # The anchors whose code this run wrote.
    unwanted: frozenset[str] = frozenset()  # The LLM says the text does not ask for these.
    background: frozenset[int] = frozenset()  # The sentences found to state nothing.
    refused: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # The code, and why.
    doubts: Mapping[str, str] = field(default_factory=dict)  # Each `Draft.doubt`, by id.
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    flagged: Mapping[str, str] = field(default_factory=dict)  # The rules' objections, by id.
    missing: Mapping[int, str] = field(default_factory=dict)  # What the model lacks, by sentence.
    omissions: Mapping[int, str] = field(default_factory=dict)  # The verifier's part of `missing`.
    read: frozenset[int] = frozenset()  # The sentences that the verifier was asked about.

    @property
    def objections(self) -> dict[str, str]:
        """By id, why the verifier, the rules or the compiler rejected a block."""
        wrong = {name: v.failure for name, v in self.verdicts.items() if v.failure}
        return wrong | dict(self.flagged) | {name: why for name, (_, why) in self.refused.items()}

    @property
    def badness(self) -> tuple[int, int, int]:
        """A key that sorts the best attempt first."""
        unplaced = [n for n in self.scope - self.unwanted if self.pair.by_id[n].stale]
        return len(self.refused), len(self.objections) + len(self.missing), len(unplaced)


def with_drafts(
    attempt: Attempt, extraction: Extraction, start: Pair, writable: Collection[str]
) -> Attempt:
    """Puts the drafts into the script. Blocks that are not writable are restored at the end."""
    pair = attempt.pair

    def may_keep(name: str) -> bool:
        return name in writable or name not in start.by_id

    def is_to_rewrite(name: str) -> bool:
        return may_keep(name) and name in attempt.scope

    drafts = normalise_drafts(extraction.drafts)
    with_code = [draft for draft in drafts if draft.code.strip()]
    compiler = Compiler(pair, Places(pair.script).takes_entries, {d.id for d in with_code})
    compiled = {each.marker.id: each for each in compiler.all(with_code)}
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
        if _is_unchanged(pair, after, name, by_meaning=not is_to_rewrite(name))
    }
    # If it has gained no sentence either, its marker stays too.
    untouched = {
        n
        for n in same
        if set(after.by_id[n].sentences) <= set(pair.by_id[n].sentences) and not pair.by_id[n].stale
    }
    untouched -= attempt.scope
    after = put_back(put_back(after, pair, same - untouched, code_only=True), pair, untouched)
    # Data and variables go as soon as nothing mentions them, also in the blocks to be put back.
    kept = {n for a in start.anchors if not may_keep(a.id) for n in start.inputs(a)}
    removable = [
        name
        for name in sorted((attempt.unwanted | unwanted) - kept - set(compiled))
        if name in after.by_id and may_keep(name) and after.by_id[name].kind not in RULE_KINDS
    ]
    script, gone = without_unused(after.script, removable)
    after = rejoin(after, script.text)
    written = {name for name, each in blocks.items() if not each.error} - same
    redefined = {name for name in written if blocks[name].defines and name in pair.by_id}
    users = {anchor.id for anchor in after.users(redefined) if not anchor.stale}
    resolved = {*compiled, *dropped, *gone}
    attempt = replace(
        attempt,
        pair=after,
        scope=frozenset({*attempt.scope, *compiled.keys() - untouched, *users} & set(after.by_id)),
        written=(attempt.written | written) & set(after.by_id),
        unwanted=(attempt.unwanted | unwanted) - resolved,
        background=attempt.background.union(extraction.background),
        refused={n: why for n, why in attempt.refused.items() if n not in resolved | unwanted}
        | {name: (each.draft.code, each.error) for name, each in compiled.items() if each.error},
        doubts={name: why for name, why in attempt.doubts.items() if name not in resolved}
        | {
            n: each.draft.doubt
            for n, each in blocks.items()
            if each.draft.doubt and n not in untouched
        },
    )
    for name in written & start.by_id.keys():
        if blocks[name].kind == "objective" and may_keep(name) and start.by_id[name].stale:
            attempt = _rename_objective(attempt, name, blocks[name])
    return attempt


def _rename_objective(attempt: Attempt, old: str, goal: CompiledBlock) -> Attempt:
    """Gives a new goal the LLM's name for it, since the old name and unit would mislead."""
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
        pair=with_edits(pair, edits),
        scope=attempt.scope - {old} | {new},
        written=attempt.written - {old} | {new},
        doubts={new if name == old else name: why for name, why in attempt.doubts.items()},
    )


def with_orphans_requoted(attempt: Attempt, start: Pair, writable: Collection[str]) -> Attempt:
    """Ties data and variables that lost their sentence to the new sentences of their users."""
    pair, known = attempt.pair, {s for anchor in start.anchors for s in anchor.sentences}
    found = {
        anchor.id: list(
            dict.fromkeys(s for user in users for s in user.sentences if s not in known)
        )
        for anchor in pair.anchors
        if anchor.id in attempt.scope.intersection(writable) - attempt.unwanted
        and anchor.stale
        and anchor.kind not in RULE_KINDS
        and (users := pair.users({anchor.id}))
    }
    return replace(attempt, pair=requoted(pair, {n: own for n, own in found.items() if own}))


def _is_replaced(pair: Pair, name: str, compiled: Iterable[CompiledBlock]) -> bool:
    """Whether a new block stands for the same sentence, so that this one was only renamed."""
    anchor = pair.by_id[name]
    comments = [line for line in anchor.block.marker.comments if not line.startswith(ASSUMED)]
    # A comment of the user's would be lost with the block.
    if anchor.kind not in RULE_KINDS or comments or "#" in anchor.block.code:
        return False
    stating = {s.number for s in anchor.sentences[-1:] if not anchor.stale}
    return any(
        each.kind == "objective" or stating.intersection(each.draft.sentences)
        for each in compiled
        if each.kind == anchor.kind and each.marker.id not in pair.by_id and not each.error
    )


def _is_unchanged(before: Pair, after: Pair, name: str, by_meaning: bool) -> bool:
    """Whether the new code is the same as the old or, `by_meaning`, builds the same rows."""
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
        return _expansion(before, old) == _expansion(after, new)
    except (EvaluationError, OptmdError, TypeError, ValueError):
        return False


def _parameters(pair: Pair, anchor: Anchor) -> set[str]:
    symbols = pair.script.symbols
    return {name for name in anchor.names if name in symbols and symbols[name].role == "parameter"}


def _expansion(pair: Pair, anchor: Anchor) -> list[Any]:
    """The block's rows and objective on the current data, whichever way round it is written."""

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
                settings = replace(each, value=tree.Const(0))
                others.append((terms(evaluator.value(each.value)), settings))
            elif anchor.kind not in RULE_KINDS or not isinstance(each, tree.Define):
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
    return with_edits(pair, edits) if edits else pair
