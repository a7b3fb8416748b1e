"""The user's own verdicts: accepting a block, a finding or a change, and removing a rule."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from optmd.actions.editing.guards import anchor_named, require_writable
from optmd.actions.editing.patch import patch
from optmd.actions.editing.proposal import Proposal
from optmd.actions.editing.sealing import settled, with_pair_seal
from optmd.checks.finding import Finding
from optmd.checks.overruling import can_be_overruled, subjects_of, token_of
from optmd.checks.run import all_findings, check
from optmd.language.quantities import quantities_in
from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.changes import changes_of, outdated
from optmd.link.drift.code_changes import code_records
from optmd.link.drift.records import Change, excerpt
from optmd.link.join import rejoin
from optmd.link.quoting import requoted
from optmd.link.seals import Verdict, unsealed
from optmd.problem.read import read_problem
from optmd.script.edit.blocks import marker_edits
from optmd.text import apply_edits

KEPT = "Kept, though the problem does not state it."


def accept(pair: Pair, ids: Sequence[str]) -> Proposal:
    """The user vouches for these blocks as they stand, or for leaving a lost one out."""
    require_writable(pair)
    pair = with_pair_seal(pair)
    lost = [c for c in changes_of(pair) if c.code == "missing-block" and c.old[0].key in ids]
    named = [anchor_named(pair, n).id for n in ids if n not in {c.old[0].key for c in lost}]
    after = _accepted(pair, named, lost, claims=True)
    # A change to a table's rows is settled once every block that holds them has been.
    done = [
        change
        for change in changes_of(after)
        if change.code == "stale-passage"
        and not change.anchors
        and any(s in after.by_id[name].sentences for s in change.sentences for name in named)
    ]
    return _proposal(settled(after, after, changes=done), [f"Accepted {', '.join(ids)}."])


def accept_finding(pair: Pair, finding: Finding) -> Proposal:
    """For a finding that belongs to no one block."""
    require_writable(pair)
    sealed = with_pair_seal(pair)
    same = (
        f for f in check(sealed) if (f.code, f.problem_span) == (finding.code, finding.problem_span)
    )
    finding = finding if sealed is pair else next(same, finding)
    if finding.change:
        ids = [name for name in finding.change.anchors if _can_be_accepted(sealed.by_id[name])]
        return _proposal(_accepted(sealed, ids, [finding.change]), [])
    if subjects := subjects_of(sealed, finding):
        return _proposal(_accepted(sealed, [subjects[-1].id]), [])
    return _proposal(_with_strays(sealed, [finding]), [])


def accept_changes(pair: Pair, code: bool = True, everything: bool = False) -> Proposal:
    """Accepts all reworded text, and with `code` the edits to the script and unsealed blocks.

    Only `everything` takes what may be a rule on one side alone: a new sentence, a lost block,
    a block with no sentence, or a stray change.
    """
    require_writable(pair)
    start = pair
    pair = patch(with_pair_seal(pair))
    seen = {(finding.anchor, token_of(finding)) for finding in check(pair)}
    objected = {f.anchor for f in check(pair) if f.is_mismatch}
    waiting = outdated(pair)
    proposed = pair.script.seal.proposals if pair.script.seal else {}
    ids = [
        anchor.id
        for anchor in pair.anchors
        if (everything or (_can_be_accepted(anchor) and anchor.id not in proposed))
        and (
            ((anchor.stale or anchor.id in waiting) and (code or anchor.sealed))
            or (code and (not anchor.sealed or anchor.id in objected or anchor.id in proposed))
        )
    ]
    # A block stays unaccepted if a fault in it is certain, or comes to light only now.
    trial = requoted(
        pair, {name: pair.by_id[name].sentences for name in ids if pair.by_id[name].stale}
    )
    faulty = {
        finding.anchor
        for finding in check(trial)
        if finding.is_mismatch
        and not everything
        and (
            not can_be_overruled(finding)
            or finding.is_proved
            or (finding.anchor, token_of(finding)) not in seen
        )
    }
    if not everything:
        faulty |= {name for name in ids if _has_other_figures(pair.by_id[name])}
        faulty |= {
            name for c in changes_of(pair) if not _is_a_rewording(c, code) for name in c.anchors
        }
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
    after = _accepted(pair, ids, changes, unseen=everything)
    if everything:
        after = _with_strays(after, [f for f in check(after) if f.code == "stray-change"])
    notes = [f"Accepted {', '.join(ids)}."] * bool(ids)
    notes += map(_told, changes)
    if after.script.text == start.script.text:
        return Proposal(notes=("There is nothing that can be accepted as it stands.",))
    return _proposal(after, notes)


def _told(change: Change) -> str:
    if change.code == "uncovered-text":
        return f"Took “{excerpt(change.sentences[0].text)}” as background."
    return f"Accepted this change: {change.what}"


def _is_a_rewording(change: Change, with_layout: bool) -> bool:
    """`with_layout`, so are new headings, moves, columns, and a table that blocks quote."""
    if change.is_of_numbers:
        return False
    if not with_layout:
        return bool(change.old) and change.code != "changed-columns"
    is_new = change.code == "uncovered-text" and not (change.old or change.anchors)
    return not is_new or change.sentences[0].kind == "heading"


def _has_other_figures(anchor: Anchor) -> bool:
    """A changed number or file name is no rewording."""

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
    """It has a sentence for each that it had, or says what it assumes."""
    is_stated = (
        bool(anchor.passages) or anchor.assumed or anchor.kind not in ("constraint", "objective")
    )
    return is_stated and all(passage.status != "gone" for passage in anchor.passages)


def mark_background(pair: Pair, sentence: Sentence) -> Proposal:
    require_writable(pair)
    pair = with_pair_seal(pair)
    own = [c for c in changes_of(pair) if c.code == "uncovered-text" and sentence in c.sentences]
    return _proposal(
        settled(pair, pair, changes=own), [f"Took “{excerpt(sentence.text)}” as background."]
    )


def _proposal(pair: Pair, notes: Iterable[str]) -> Proposal:
    pair.history.keep(pair)
    return Proposal(pair.script.text, notes=tuple(notes))


def _with_strays(pair: Pair, findings: Iterable[Finding]) -> Pair:
    spans = [finding.script_span for finding in findings if finding.script_span]
    recorded = pair.script.seal.by_subject["code"] if pair.script.seal else []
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
    return settled(pair, pair, changes=changes)


def _accepted(
    pair: Pair,
    ids: Collection[str],
    changes: Sequence[Change] = (),
    claims: bool = False,
    unseen: bool = False,
) -> Pair:
    """With `claims`, the user takes over a block unless it is only its text that has changed.

    A finding that was not on show before is overruled only with `unseen`.
    """
    start, waiting = pair, outdated(pair)
    pair = requoted(pair, {n: pair.by_id[n].sentences for n in ids if pair.by_id[n].stale})
    objected = {finding.anchor for finding in check(pair) if finding.is_mismatch} if ids else set()
    proposed = start.script.seal.proposals if start.script.seal else {}
    edits, verdicts = [], {}
    for name in ids:
        before, block = start.by_id[name], pair.by_id[name].block
        marker = unsealed(block.marker)
        flags = [flag for flag in marker.flags if flag != "generated"]
        if not marker.quotes and not before.assumed:
            flags.append("assumed")
            marker = replace(marker, comments=marker.comments or (KEPT,))
        is_reworded = (before.stale or name in waiting or not claims) and name not in proposed
        if before.machine_written and is_reworded and marker.quotes and name not in objected:
            flags.append("generated")
        edits += marker_edits(pair.script, block, replace(marker, flags=tuple(flags)))
        verdicts[name] = Verdict("user", edited=before.seal is None or not before.seal.holds)
    pair = rejoin(pair, apply_edits(pair.script.text, edits))
    findings = [f for f in all_findings(pair) if f.serious and can_be_overruled(f)] if ids else []
    seen = {(f.anchor, token_of(f)) for f in all_findings(start)} if findings else set()
    for finding in (f for f in findings if unseen or (f.anchor, token_of(f)) in seen):
        for anchor in subjects_of(pair, finding):
            if verdict := verdicts.get(anchor.id):
                verdicts[anchor.id] = verdict._replace(
                    overruled=verdict.overruled | {token_of(finding)}
                )
    return settled(start, pair, verdicts, changes)
