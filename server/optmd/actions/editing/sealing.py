"""Writes the pair's seal: for the first time, from format 1, and after each action."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from optmd.actions.editing.guards import require_writable
from optmd.actions.editing.patch_numbers import updated_focus
from optmd.actions.editing.queries import (
    pair_seal,
)
from optmd.checks.overruling import is_overruled, token_of
from optmd.checks.run import all_findings
from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift import records
from optmd.link.drift.changes import changes_of
from optmd.link.drift.code_changes import code_records, data_paths, file_records
from optmd.link.drift.records import Change
from optmd.link.drift.table_changes import table_changes, version_of
from optmd.link.join import background_of, rejoin
from optmd.link.seals import Verdict, seal_hash, with_seals
from optmd.problem.document import Table
from optmd.problem.locate import headings_in, sentences_at
from optmd.problem.tokens import digest_of, digest_of_words, words_of
from optmd.script.edit.blocks import marker_edits, seal_edits
from optmd.script.pair_seal import Record
from optmd.script.reader.read import read_script
from optmd.text import Edit, apply_edits


def with_edits(pair: Pair, edits: Sequence[Edit]) -> Pair:
    """The pair after these edits to its script."""
    return rejoin(pair, apply_edits(pair.script.text, edits))


def writable_and_sealed(pair: Pair) -> Pair:
    """The first step of most actions: refuses a pair that cannot be edited, and adds a seal."""
    require_writable(pair)
    return with_pair_seal(pair)


def with_pair_seal(pair: Pair, takes_background: bool = True) -> Pair:
    """Gives a pair with no seal one that records it as it stands. Every finding stays.

    Sentences that no block quotes and no rule reports become background. Turn `takes_background`
    off if a verifier is about to read them.
    """
    if pair.script.seal is not None:
        return pair
    findings = all_findings(pair)
    spans = (f.problem_span for f in findings if f.code == "uncovered-text" and f.problem_span)
    unreviewed = {sentence for span in spans for sentence in sentences_at(pair.problem, span)}
    if not takes_background:
        unreviewed = set(pair.problem.sentences) - background_of(pair.problem, pair.script)
    quoted = {sentence for anchor in pair.anchors for sentence in anchor.sentences}
    upgraded = with_edits(pair, seal_edits(pair.script, []))
    found = [*filter(None, [records.front_matter_record(pair.problem)])]
    found += (
        records.text_record(sentence)
        for sentence in pair.problem.sentences
        if sentence.kind != "table" and sentence not in unreviewed and sentence not in quoted
    )
    for table in pair.problem.tables:
        if table.header in quoted or table.header not in unreviewed:
            found += _table_records(pair, table)
    for old, new in zip(pair.anchors, upgraded.anchors, strict=True):
        record = records.block_record(pair, old)
        if old.seal and seal_hash(new.block) != record.get("seal"):
            new_hash = seal_hash(new.block) if old.seal.holds else "broken"
            record = record.with_fields(format1=new_hash)
        passed = {token_of(f) for f in findings if f.anchor == old.id and is_overruled(pair, f)}
        found.append(record.with_fields(overruled=",".join(sorted(passed))))
    return _write_records(upgraded, [*found, *(record for record, _ in code_records(upgraded))])


def _table_records(pair: Pair, table: Table) -> list[Record]:
    """The table's records, without columns that are new since its blocks quoted the header."""
    head, *rows = records.table_records(pair.problem, table)
    passages = (p for a in pair.anchors for p in a.passages if p.sentences == (table.header,))
    quoted = {name for p in passages if p.status == "reworded" for name in headings_in(p.quote)}
    kept = [
        at for at, cell in enumerate(table.columns) if not quoted or words_of(cell.text) in quoted
    ]
    if len(kept) == len(table.columns):
        return [head, *rows]
    return [
        record._replace(note=records.row_text(records.cells_in(record)[at] for at in kept))
        for record in (head, *rows)
    ]


def update_seal(
    before: Pair,
    after: Pair,
    verdicts: Mapping[str, Verdict | None] | None = None,
    changes: Iterable[Change] = (),
    proposals: Iterable[Record] = (),
    seen_at: Mapping[str, Sequence[Sentence]] | None = None,
) -> Pair:
    """Records an action in the seal: its edits from `before` to `after`, and its verdicts.

    The `changes` are recorded as handled, and the `proposals` as offered. A stale block is marked
    with where its sentence was last seen, or with `seen_at`.
    """
    verdicts, changes = verdicts or {}, list(changes)
    if verdicts:
        after = rejoin(after, with_seals(after.script.text, verdicts))
    if after.script.seal is None:
        return after
    broken = {anchor.id for anchor in before.anchors if anchor.seal and not anchor.seal.holds}
    if broken and all((verdict := verdicts.get(name)) and not verdict.failure for name in broken):
        changes += (change for change in changes_of(before) if change.is_of_values)
    old = Counter(record for change in dict.fromkeys(changes) for record in change.old)
    new = [record for change in dict.fromkeys(changes) for record in change.new]
    was, now = (Counter(record for record, _ in code_records(each)) for each in (before, after))
    old += was - now
    new += [*(now - was).elements(), *proposals]
    renewed = {*verdicts, *(before.by_id.keys() - after.by_id.keys())}
    proposed = {record.key for record in new if record.subject == "proposal"}
    for record in after.script.seal.records:
        if record.subject == "block" and record.key in renewed:
            continue
        if record.subject == "proposal" and record.key in renewed | proposed:
            continue
        if old[record] > 0:
            old[record] -= 1
        elif record.subject == "block" and record.key in after.by_id:
            anchor = after.by_id[record.key]
            earlier = before.by_id.get(anchor.id, anchor)
            where = (seen_at or {}).get(anchor.id) or _last_seen(earlier)
            new.append(record.with_fields(now=records.digests_of(where if anchor.stale else ())))
        else:
            new.append(record)
    for name, verdict in verdicts.items():
        overruled = ",".join(sorted(verdict.overruled if verdict else ()))
        record = _with_table_versions(after, records.block_record(after, after.by_id[name]))
        new.append(record.with_fields(overruled=overruled))
    return _write_records(after, new)


def _last_seen(anchor: Anchor) -> list[Sentence]:
    return [s for p in anchor.passages if p.status != "exact" for s in p.sentences]


def _with_table_versions(pair: Pair, record: Record) -> Record:
    """A block's record, with the current version of each changed table that the block quotes."""
    quoted = pair.by_id[record.key].sentences
    tables = (each.table for each in table_changes(pair)[0] if each.table.header in quoted)
    return record.with_fields(table=",".join(version_of(pair, table) for table in tables))


def with_records(pair: Pair, added: Sequence[Record]) -> Pair:
    return _write_records(pair, [*pair_seal(pair).records, *added])


def with_derived_constants(pair: Pair, derived: Mapping[str, tuple[float, float]]) -> Pair:
    """Records, by block, a constant that may derive from a changed number, until it is checked."""

    def mark(record: Record) -> Record:
        constant, number = derived[record.key]
        return record.with_fields(derived=f"{constant:.12g},{number:.12g}")

    return _change_block_records(pair, derived, mark) if derived else pair


def with_current_tables(pair: Pair, ids: Collection[str]) -> Pair:
    """Records that these blocks agree with their tables as they are now."""
    return _change_block_records(pair, ids, lambda record: _with_table_versions(pair, record))


def _change_block_records(
    pair: Pair, ids: Collection[str], change: Callable[[Record], Record]
) -> Pair:
    old = pair_seal(pair).records
    new = [change(r) if r.subject == "block" and r.key in ids else r for r in old]
    return _write_records(pair, new)


def edit_keeping_seals(
    pair: Pair, edits: Sequence[Edit], quotes: Mapping[str, tuple[str, ...]]
) -> Pair:
    """Applies edits and quotes that are known to be right. Every seal that held still holds."""
    if not edits and not quotes:
        return pair
    script = read_script(apply_edits(pair.script.text, edits))
    if script.obstacle:
        return pair
    renewed, hashes = [], {}
    for anchor, block in zip(pair.anchors, script.blocks, strict=True):
        marker = replace(block.marker, quotes=quotes.get(block.id, block.marker.quotes))
        fresh = seal_hash(replace(block, marker=marker))
        if anchor.seal and anchor.seal.holds and fresh != seal_hash(anchor.block):
            hashes[block.id] = fresh
            seal: dict[str, str] = {anchor.seal.verdict: f"{anchor.seal.who}:{fresh}"}
            marker = replace(marker, attributes={**marker.attributes, **seal})
        if block.id in quotes and "focus" in marker.attributes:
            focus = updated_focus(marker.attributes["focus"], block.marker.quotes, marker.quotes)
            marker = replace(marker, attributes={**marker.attributes, "focus": focus})
        renewed += marker_edits(script, block, marker)
    after = rejoin(pair, apply_edits(script.text, renewed))
    if after.script.seal is None:
        return after
    old_quotes = {
        words_of(new): old
        for name, own in quotes.items()
        for old, new in zip(pair.by_id[name].block.marker.quotes, own, strict=True)
    }
    kept = [
        _updated_record(after, record, hashes, old_quotes) for record in after.script.seal.records
    ]
    return update_seal(pair, _write_records(after, kept))


def _updated_record(
    pair: Pair, record: Record, hashes: Mapping[str, str], old_quotes: Mapping[str, str]
) -> Record:
    """The record after `edit_keeping_seals`. `old_quotes` has each new quote's old text."""
    if record.subject == "block" and record.key in pair.by_id:
        sentences = pair.by_id[record.key].sentences
    else:
        candidates = pair.problem.sentences if old_quotes else ()
        sentences = tuple(s for s in candidates if s.place and digest_of(s.text) == record.key)
    places = {
        digest_of(*(old_quotes.get(words_of(text), text) for text in s.place)): records.place_of(s)
        for s in sentences
        if s.place
    }
    under = sorted({places.get(place, place) for place in record.listed("under")})
    record = record.with_fields(under=",".join(under))
    if record.subject != "block":
        return record
    # Also for a block that quotes another part of the sentence.
    texts = {
        digest_of_words(_before_edit(s.text, old_quotes)): digest_of(s.text) for s in sentences
    }
    text = ",".join(texts.get(digest, digest) for digest in record.listed("text"))
    renewed = {"seal": hashes[record.key], "format1": "", "now": ""} if record.key in hashes else {}
    return record.with_fields(text=text, **renewed)


def _before_edit(sentence: str, old_quotes: Mapping[str, str]) -> str:
    words = words_of(sentence)
    for new, old in old_quotes.items():
        words = words.replace(new, words_of(old))
    return words


def _write_records(pair: Pair, listed: Sequence[Record]) -> Pair:
    """Tidies and sorts the records, and writes them unless the seal already says the same."""
    problem = pair.problem
    leading = {digest_of(text) for sentence in problem.sentences for text in sentence.place}
    quoted = {
        s for a in pair.anchors for p in a.passages if p.status == "exact" for s in p.sentences
    }
    numbers = {(digest_of(s.text), records.place_of(s)): s for s in problem.sentences}
    files = file_records(pair)
    named = data_paths(pair)
    kept = []
    for record in listed:
        sentence = numbers.get((record.key, record.get("under")))
        if record.subject == "text" and sentence:
            leads = record.with_fields(leads="yes" * (record.key in leading))
            kept += [leads] * (sentence not in quoted and leads not in kept)
        elif record.subject == "file":
            kept += [record] * (record.key.partition("#")[0] in named or record.key in named)
            files.pop(record.key, None)
        else:
            kept.append(record)
    kept += files.values()
    order: dict[tuple[str, str], tuple[int, int]] = {
        **{("text", key): (0, s.number) for (key, _), s in numbers.items()},
        **{("table", records.table_key(t)): (0, t.header.number) for t in problem.tables},
        **{(s, a.id): (1, at) for at, a in enumerate(pair.anchors) for s in ("block", "proposal")},
        **{("code", each.digest): (2, at) for at, each in enumerate(pair.script.scaffolding)},
        **{("file", record.key): (3, 0) for record in kept if record.subject == "file"},
    }
    # A row, or the record of something that is gone, stays behind the one before it.
    places = [(0, 0)]
    for record in kept:
        places.append(order.get((record.subject, record.key), places[-1]))
    kept = [record for _, record in sorted(zip(places[1:], kept, strict=True), key=lambda e: e[0])]
    seal, rows = pair.script.seal, [record for record in kept if record.subject == "row"]
    if seal is None or Counter(kept) != Counter(seal.records) or rows != seal.by_subject["row"]:
        pair = with_edits(pair, seal_edits(pair.script, kept))
    if any(record.get("table") for record in kept) and not table_changes(pair)[0]:
        return _write_records(pair, [record.with_fields(table="") for record in kept])
    return pair
