"""Blocks that nobody has ever checked share one note."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    unsealed = [anchor for anchor in pair.anchors if anchor.seal is None]
    if unsealed:
        first = unsealed[0]
        subject = f"`{first.id}` has" if len(unsealed) == 1 else f"{len(unsealed)} blocks have"
        message = (
            f"{subject} been checked only by the rules. Run `optmd verify` for an LLM's verdict."
        )
        where = next((anchor.span for anchor in unsealed if anchor.span), None)
        yield Finding("unverified", "information", message, None, where, first.block.code_span)
