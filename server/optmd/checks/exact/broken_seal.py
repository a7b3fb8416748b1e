"""A block was edited after it was last checked, or added to a sealed pair."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from optmd.checks.finding import Finding
from optmd.explain.meaning import meaning_of
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.records import excerpt
from optmd.link.restoring import as_checked

MOST_EXPLAINED = 20
WORDS_AROUND = 3
LONGEST_TOLD = 200


def check_pair(pair: Pair) -> Iterator[Finding]:
    script = pair.script
    if script.seal and not script.seal.records:
        return
    broken = [
        anchor
        for anchor in pair.anchors
        if anchor.seal
        and not (anchor.seal.holds or anchor.stale)
        # Half-typed code has its syntax error, and may yet turn out unchanged.
        and not (script.obstacle and anchor.block.unreadable)
    ]
    for position, anchor in enumerate(broken):
        what = what_changed(pair, anchor) if position < MOST_EXPLAINED else ""
        message = f"{_since(pair, anchor)} {what or 'Verify it, or accept it.'}"
        yield Finding("broken-seal", "warning", message, anchor.id)


def _since(pair: Pair, anchor: Anchor) -> str:
    assert anchor.seal
    if pair.script.seal and anchor.record is None:
        return f"`{anchor.id}` was added after the script was checked."
    known = {"user": "you accepted it", "text": "it was traced to the text", "": "it was checked"}
    since = known.get(anchor.seal.who, f"{anchor.seal.who} checked it")
    if anchor.block.unreadable and anchor.record and not anchor.record.get("unread"):
        return f"`{anchor.id}` could be read when {since}, and now has {anchor.block.unreadable}."
    return f"`{anchor.id}` has changed since {since}."


def what_changed(pair: Pair, anchor: Anchor) -> str:
    """Empty unless the checked version can be found, and reads differently."""
    if anchor.seal is None or anchor.seal.holds or not anchor.block.statements:
        return ""
    before = as_checked(pair)
    earlier = before.by_id.get(anchor.id)
    if not (earlier and earlier.sealed and earlier.block.statements):
        return ""
    old, new = (
        meaning_of(each.block.statements, own.script.symbols, own.evaluator)
        for own, each in ((before, earlier), (pair, anchor))
    )
    texts = [(old.gist, new.gist), (old.maths, new.maths), (earlier.block.code, anchor.block.code)]
    was, now = next(((a.split(), b.split()) for a, b in texts if a != b), ([], []))
    spots = [op for op in SequenceMatcher(None, was, now).get_opcodes() if op[0] != "equal"]
    if not spots:
        return ""
    start = max(spots[0][1] - WORDS_AROUND, 0)

    def part(words: list[str], end: int) -> str:
        shown = " ".join(words[start : end + WORDS_AROUND])
        return "..." * (start > 0) + excerpt(shown, LONGEST_TOLD).rstrip(".")

    return f"It was “{part(was, spots[-1][2])}”, and is now “{part(now, spots[-1][4])}”."
