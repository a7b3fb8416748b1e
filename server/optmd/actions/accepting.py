"""The user's own verdicts: accepting a block, a finding or a change."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from optmd.actions.editing.guards import anchor_named
from optmd.actions.editing.patch import patch
from optmd.actions.editing.proposal import Proposal
from optmd.actions.editing.queries import (
    lost_blocks,
    mismatched,
    pair_seal,
)
from optmd.actions.editing.sealing import (
    update_seal,
    with_edits,
    writable_and_sealed,
)
from optmd.checks.finding import Finding
from optmd.checks.overruling import can_be_overruled, subjects_of, token_of
from optmd.checks.run import all_findings, check
from optmd.drafting.draft import RULE_KINDS
from optmd.language.quantities import quantities_in
from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.changes import changes_of, outdated
from optmd.link.drift.code_changes import code_records
from optmd.link.drift.records import Change, excerpt
from optmd.link.quoting import requoted
from optmd.link.seals import Verdict, unsealed
from optmd.problem.read import read_problem
from optmd.script.edit.blocks import marker_edits

KEPT = "Kept, though the problem does not state it."


def accept(pair: Pair, ids: Sequence[str]) -> Proposal:
    """Seals these blocks in the user's name. Naming a lost block accepts that it is gone."""
    pair = writable_and_sealed(pair)
    lost = {name: change for name, change in lost_blocks(pair).items() if name in ids}
    named = [anchor_named(pair, name).id for name in ids if name not in lost]
    after = _accept_blocks(pair, named, [*lost.values()], takes_ownership=True)
    # A change to a table's rows is settled once every block that holds them has been.
    done = [
        change
        for change in changes_of(after)
        if change.code == "stale-passage"
        and not change.anchors
        and any(s in after.by_id[name].sentences for s in change.sentences for name in named)
    ]
    return _proposal(update_seal(after, after, changes=done), [f"Accepted {', '.join(ids)}."])


def accept_finding(pair: Pair, finding: Finding) -> Proposal:
    """Accepts a finding that belongs to no one block."""
    sealed, key = writable_and_sealed(pair), (finding.code, finding.problem_span)
    same = (f for f in check(sealed) if (f.code, f.problem_span) == key)
    finding = finding if sealed is pair else next(same, finding)
    if finding.change:
        ids = [name for name in finding.change.anchors if _can_be_accepted(sealed.by_id[name])]
        return _proposal(_accept_blocks(sealed, ids, [finding.change]), [])
    if subjects := subjects_of(sealed, finding):
        return _proposal(_accept_blocks(sealed, [subjects[-1].id]), [])
    return _proposal(_accept_unmarked_changes(sealed, [finding]), [])


def accept_changes(pair: Pair, code: bool = True, everything: bool = False) -> Proposal:
    """Accepts all reworded text, and with `code` the edits to the script and unsealed blocks.

    Only `everything` takes what may be a rule on one side alone: a new sentence, a lost block,
    a block with no sentence, or a stray change.
    """
    start, pair = pair, patch(writable_and_sealed(pair))
    objected, waiting, proposed = mismatched(pair), outdated(pair), pair_seal(pair).proposals
    ids = [
        anchor.id
        for anchor in pair.anchors
        if (everything or (_can_be_accepted(anchor) and anchor.id not in proposed))
        and (
            ((anchor.stale or anchor.id in waiting) and (code or anchor.sealed))
            or (code and (not anchor.sealed or anchor.id in objected or anchor.id in proposed))
        )
    ]
    faulty = set() if everything else _held_back(pair, ids, code)
    ids = [name for name in ids if name not in faulty]
    changes = [
        change
        for change in changes_of(pair)
        if everything
        or (
            change.side == "text"
            and _is_a_rewording(change, code)
            and faulty.isdisjoint(change.anchors)
        )
        or (code and change.code == "stray-change")
    ]
    after = _accept_blocks(pair, ids, changes, overrules_unseen=everything)
    if everything:
        after = _accept_unmarked_changes(
            after, [f for f in check(after) if f.code == "stray-change"]
        )
    notes = [f"Accepted {', '.join(ids)}."] * bool(ids)
    notes += map(_note_on, changes)
    if after.script.text == start.script.text:
        return Proposal(notes=("There is nothing that can be accepted as it stands.",))
    return _proposal(after, notes)


def _held_back(pair: Pair, ids: Collection[str], with_layout: bool) -> set[str | None]:
    """The blocks with a certain fault, one that the user has not seen, or more than a rewording."""
    seen = {(finding.anchor, token_of(finding)) for finding in check(pair)}
    held = {
        f.anchor
        for f in check(_with_current_quotes(pair, ids))
        if f.is_mismatch
        and (not can_be_overruled(f) or f.is_proved or (f.anchor, token_of(f)) not in seen)
    }
    held.update(name for name in ids if _has_other_figures(pair.by_id[name]))
    held.update(
        n for c in changes_of(pair) if not _is_a_rewording(c, with_layout) for n in c.anchors
    )
    return held


def _with_current_quotes(pair: Pair, ids: Collection[str]) -> Pair:
    return requoted(pair, {n: pair.by_id[n].sentences for n in ids if pair.by_id[n].stale})


def _note_on(change: Change) -> str:
    if change.code == "uncovered-text":
        return _background_note(change.sentences[0])
    return f"Accepted this change: {change.what}"


def _background_note(sentence: Sentence) -> str:
    return f"Took “{excerpt(sentence.text)}” as background."


def _is_a_rewording(change: Change, with_layout: bool) -> bool:
    """Whether it changes only words. `with_layout` also allows headings, moves and columns."""
    if change.is_of_numbers:
        return False
    if not with_layout:
        return bool(change.old) and change.code != "changed-columns"
    is_new = change.code == "uncovered-text" and not (change.old or change.anchors)
    return not is_new or change.sentences[0].kind == "heading"


def _has_other_figures(anchor: Anchor) -> bool:
    """Whether a number or a file name in the anchor's text has changed."""

    def figures(text: str) -> set[object]:
        problem = read_problem(text)
        numbers = (
            q.value for q in quantities_in(problem.visible) if q.form != "word" or q.value > 2
        )
        return {*numbers, *(file.path for file in problem.files)}

    changed = [passage for passage in anchor.passages if passage.status == "reworded"]
    old = figures(" ".join(passage.quote for passage in changed))
    new = figures(" ".join(s.text for passage in changed for s in passage.sentences))
    # The rest of a sentence that is quoted in part may always have had numbers of its own.
    is_whole = all(p.quote[0].isupper() and p.quote[-1] in ".?!" for p in changed)
    return bool(old - new) or any(is_whole or isinstance(each, str) for each in new - old)


def _can_be_accepted(anchor: Anchor) -> bool:
    """Whether the block still has all its sentences, and any rule is stated or assumed."""
    is_stated = bool(anchor.passages) or anchor.assumed or anchor.kind not in RULE_KINDS
    return is_stated and all(passage.status != "gone" for passage in anchor.passages)


def mark_background(pair: Pair, sentence: Sentence) -> Proposal:
    """Records that the sentence states no rule."""
    pair = writable_and_sealed(pair)
    own = [c for c in changes_of(pair) if c.code == "uncovered-text" and sentence in c.sentences]
    return _proposal(update_seal(pair, pair, changes=own), [_background_note(sentence)])


def _proposal(pair: Pair, notes: Iterable[str]) -> Proposal:
    pair.history.keep(pair)
    return Proposal(pair.script.text, notes=tuple(notes))


def _accept_unmarked_changes(pair: Pair, findings: Iterable[Finding]) -> Pair:
    spans = [finding.script_span for finding in findings if finding.script_span]
    recorded = pair_seal(pair).by_subject["code"]
    changes = [
        Change(
            "stray-change",
            "",
            old=tuple(each for each in recorded if each.key == record.key)[:1],
            new=(record.with_fields(accepted="yes"),),
        )
        for record, span in code_records(pair)
        if any(map(span.overlaps, spans))
    ]
    return update_seal(pair, pair, changes=changes)


def _accept_blocks(
    pair: Pair,
    ids: Collection[str],
    changes: Sequence[Change] = (),
    takes_ownership: bool = False,
    overrules_unseen: bool = False,
) -> Pair:
    """Seals the blocks in the user's name, and overrules the findings on them.

    With `takes_ownership`, sync may no longer rewrite a block, unless only its text had changed. A
    finding that was not on show before is overruled only with `overrules_unseen`.
    """
    start, waiting = pair, outdated(pair)
    pair = _with_current_quotes(pair, ids)
    objected = mismatched(pair) if ids else set()
    proposed = pair_seal(start).proposals
    edits, verdicts = [], {}
    for name in ids:
        before, block = start.by_id[name], pair.by_id[name].block
        marker = unsealed(block.marker)
        flags = [flag for flag in marker.flags if flag != "generated"]
        if not marker.quotes and not before.assumed:
            flags.append("assumed")
            marker = replace(marker, comments=marker.comments or (KEPT,))
        is_reworded = (
            before.stale or name in waiting or not takes_ownership
        ) and name not in proposed
        if before.machine_written and is_reworded and marker.quotes and name not in objected:
            flags.append("generated")
        edits += marker_edits(pair.script, block, replace(marker, flags=tuple(flags)))
        verdicts[name] = Verdict("user", edited=before.seal is None or not before.seal.holds)
    pair = with_edits(pair, edits)
    findings = [f for f in all_findings(pair) if f.serious and can_be_overruled(f)] if ids else []
    seen = {(f.anchor, token_of(f)) for f in all_findings(start)} if findings else set()
    for finding in (f for f in findings if overrules_unseen or (f.anchor, token_of(f)) in seen):
        for anchor in subjects_of(pair, finding):
            if verdict := verdicts.get(anchor.id):
                overruled = verdict.overruled | {token_of(finding)}
                verdicts[anchor.id] = verdict._replace(overruled=overruled)
    return update_seal(start, pair, verdicts, changes)
