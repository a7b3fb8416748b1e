"""How the loop drafts and judges with a large LLM. The other methods extend this one."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from typing import TypeVar

from optmd.drafting import context
from optmd.drafting.draft import DraftRequest, Extraction
from optmd.drafting.large.extract import extract
from optmd.drafting.large.reconstruct import reconstruct
from optmd.drafting.large.verify import Briefing, Verdicts, verify
from optmd.drafting.session import Session
from optmd.link.anchors import Anchor, Pair
from optmd.llm.interface import TooLong

ANCHORS_A_VERDICT = 60
LONGEST_PARAMETER_JUDGED = 6_000
Result = TypeVar("Result")


async def together(calls: Iterable[Awaitable[Result]]) -> list[Result]:
    """Runs the calls at once. The first to fail stops the rest."""
    tasks = [asyncio.ensure_future(call) for call in calls]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


class Standard:
    """One call drafts everything, and one judges the exact meanings."""

    uses_rules = True

    def __init__(self, session: Session) -> None:
        self.session = session
        self.reconstructions: dict[str, str] = {}  # Of unreadable blocks, by id.

    async def draft(self, pair: Pair, request: DraftRequest) -> Extraction:
        llm = self.session.need_llm()
        return await extract(
            llm, pair, request.wanted, request.redo, request.tried, news=request.news
        )

    async def judge(
        self, pair: Pair, ids: Sequence[str], sentences: Sequence[int], briefing: Briefing
    ) -> Verdicts:
        found = await together(self._meaning(pair, pair.by_id[name]) for name in ids)
        meanings = [(name, meaning) for name, meaning in zip(ids, found, strict=True) if meaning]
        return await self._judge(pair, meanings, sentences, briefing, ANCHORS_A_VERDICT)

    async def _judge(
        self,
        pair: Pair,
        meanings: Sequence[tuple[str, str]],
        sentences: Sequence[int],
        briefing: Briefing,
        size: int,
    ) -> Verdicts:
        llm = self.session.need_llm()
        batches = [dict(meanings[start : start + size]) for start in range(0, len(meanings), size)]
        # Each sentence is asked about once: with the first batch that quotes it, or else the first.
        homes = {
            number: position
            for position, batch in reversed(list(enumerate(batches)))
            for number in context.numbers_of(pair.by_id[name] for name in batch)
        }
        try:
            parts = await together(
                verify(
                    llm,
                    pair,
                    batch,
                    [n for n in sentences if homes.get(n, 0) == position],
                    briefing,
                )
                for position, batch in enumerate(batches or [{}] * bool(sentences or briefing.news))
            )
        except TooLong:
            if min(size, len(meanings)) <= 1:
                raise
            return await self._judge(
                pair, meanings, sentences, briefing, min(size, len(meanings)) // 2
            )
        wrong = {name: reason for part in parts for name, reason in part.wrong.items()}
        return Verdicts(
            llm.name,
            frozenset(name for part in parts for name in part.right).difference(wrong),
            wrong,
            {number: reason for part in parts for number, reason in part.missing.items()},
        )

    async def _meaning(self, pair: Pair, anchor: Anchor) -> str:
        if anchor.block.unreadable:
            self.reconstructions[anchor.id] = await reconstruct(
                self.session.need_llm(), pair, anchor
            )
            return self.reconstructions[anchor.id]
        if anchor.kind == "parameter":
            # A meaning sums long data up, and nobody can vouch for values that they did not see.
            code = context.parameter_code(anchor)
            return code if len(code) <= LONGEST_PARAMETER_JUDGED else ""
        return context.maths_text(pair, anchor)
