"""A number was changed to one such as 1.200, which is 1200 to some readers and 1.2 to others."""

import re
from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair
from optmd.link.drift.table_changes import table_changes
from optmd.text import Span

_AMBIGUOUS = re.compile(r"(?<![\w.,])[1-9]\d{0,2}\.\d{3}(?![\d,.]?\d)")
_THREE_DECIMALS = re.compile(r"\d\.\d{3}(?!\d)")


def check_pair(pair: Pair) -> Iterator[Finding]:
    for span in ambiguous_numbers(pair):
        written = span.of(pair.problem.text)
        whole, fraction = readings_of(written)
        message = f"Is {written} the number {whole}, or {fraction}? Write it that way."
        yield Finding("ambiguous-number", "warning", message, problem_span=span)


def readings_of(written: str) -> tuple[str, str]:
    """Each in a spelling that has no other reading."""
    fraction = written.rstrip("0").rstrip(".")
    return written.replace(".", ""), fraction + "0" * (fraction == written)


def ambiguous_numbers(pair: Pair) -> list[Span]:
    """In changed text only, and only where the old text did not have three decimals too."""
    changed = [
        (p.span, p.quote) for a in pair.anchors for p in a.passages if p.status == "reworded"
    ]
    for each in table_changes(pair)[0] if pair.script.seal else ():
        old = " ".join(record.note for record in each.change.old)
        changed += ((row.spans.get(c), old) for row in each.rows for c in row.columns)
    found = (
        Span(*number.span())
        for span, before in changed
        if span and not _THREE_DECIMALS.search(before)
        for number in _AMBIGUOUS.finditer(pair.problem.visible, *span)
    )
    return list(dict.fromkeys(found))
