"""The passage that a block was written for has changed or is gone."""

from collections.abc import Iterator
from textwrap import shorten

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    # A problem that could not be read has lost no passages.
    for anchor in pair.anchors if pair.problem.sentences or not pair.problem.obstacle else ():
        for passage in anchor.passages:
            if passage.status == "exact":
                continue
            quote = shorten(passage.quote, 120, placeholder="…")
            if passage.status == "gone":
                message = f"The problem no longer says “{quote}”, which `{anchor.id}` implements."
            else:
                message = f"This has changed since `{anchor.id}` was written for “{quote}”."
            yield Finding("stale-passage", "warning", message, anchor.id, passage.span)
            break
