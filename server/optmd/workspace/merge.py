"""Turns a new text into small edits, and fits those around what the user has typed since."""

from difflib import SequenceMatcher

from optmd.text import Edit, Lines, Span, apply_edits


def edits_between(before: str, after: str) -> list[Edit]:
    """Edits of whole lines, in order."""
    old, new = Lines(before), Lines(after)
    first, second = _split(old), _split(new)
    # Most of a file is the same, and the matcher's time grows faster than its input.
    shorter = min(len(first), len(second))
    head = next((n for n in range(shorter) if first[n] != second[n]), shorter)
    tail = next((n for n in range(shorter - head) if first[~n] != second[~n]), shorter - head)
    matcher = SequenceMatcher(
        None, first[head : len(first) - tail], second[head : len(second) - tail]
    )
    return [
        Edit(
            Span(old.start(head + start), old.start(head + end)),
            "".join(second[head + new_start : head + new_end]),
        )
        for tag, start, end, new_start, new_end in matcher.get_opcodes()
        if tag != "equal"
    ]


def merged(base: str, ours: str, theirs: str) -> str:
    """Their text with our changes, less those in or beside a paragraph that they changed.

    A block is a paragraph, so it is taken whole from one side or the other.
    """
    if theirs in (base, ours):
        return ours
    lines, their_edits = Lines(base), edits_between(base, theirs)
    taken = {edit.span for edit in their_edits}
    touched = [_paragraph_around(lines, span) for span in taken]
    kept = [
        edit
        for edit in edits_between(base, ours)
        if edit.span not in taken and not any(_collide(edit.span, span) for span in touched)
    ]
    return apply_edits(base, [*their_edits, *kept])


def _split(lines: Lines) -> list[str]:
    return [lines.text[lines.start(n) : lines.start(n + 1)] for n in range(len(lines))]


def _paragraph_around(lines: Lines, span: Span) -> Span:
    def opens(line: int) -> bool:
        return not lines[line - 1].strip() or lines[line].lstrip().startswith("# opt:")

    first = lines.line_of(span.start)
    end = max(lines.line_of(span.end), first + 1)
    first -= span.start == span.end and first > 0
    while first > 0 and not opens(first):
        first -= 1
    while end < len(lines) and not opens(end) and lines[end].strip():
        end += 1
    return Span(lines.start(first), max(lines.start(end), span.end))


def _collide(ours: Span, theirs: Span) -> bool:
    return ours.overlaps(theirs) or theirs.start == ours.start == theirs.end
