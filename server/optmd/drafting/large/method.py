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

ANCHORS_PER_CALL = 60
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


class StandardMethod:
    """One call drafts everything, and one judges the exact meanings."""

    uses_rules = True

    def __init__(self, session: Session) -> None:
        self.session = session
        self.reconstructions: dict[str, str] = {}  # The LLM's reading of each unreadable block.

    async def draft(self, pair: Pair, request: DraftRequest) -> Extraction:
        return await extract(self.session.need_llm(), pair, request)

    async def judge(
        self, pair: Pair, ids: Sequence[str], sentences: Sequence[int], briefing: Briefing
    ) -> Verdicts:
        """Judges the blocks with these ids, and whether the model lacks any of these sentences."""
        found = await together(self._meaning(pair, pair.by_id[name]) for name in ids)
        meanings = [(name, meaning) for name, meaning in zip(ids, found, strict=True) if meaning]
        return await self._judge_in_batches(pair, meanings, sentences, briefing, ANCHORS_PER_CALL)

    async def _judge_in_batches(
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
        batch_of = {
            number: position
            for position, batch in reversed(list(enumerate(batches)))
            for number in context.numbers_of(pair.by_id[name] for name in batch)
        }
        if not batches and (sentences or briefing.news):
            batches = [{}]
        try:
            parts = await together(
                verify(
                    llm, pair, batch, [n for n in sentences if batch_of.get(n, 0) == at], briefing
                )
                for at, batch in enumerate(batches)
            )
        except TooLong:
            half = min(size, len(meanings)) // 2
            if not half:
                raise
            return await self._judge_in_batches(pair, meanings, sentences, briefing, half)
        wrong = {name: reason for part in parts for name, reason in part.wrong.items()}
        return Verdicts(
            llm.name,
            frozenset(name for part in parts for name in part.right).difference(wrong),
            wrong,
            {number: reason for part in parts for number, reason in part.missing.items()},
        )

    async def _meaning(self, pair: Pair, anchor: Anchor) -> str:
        if anchor.block.unreadable:
            meaning = await reconstruct(self.session.need_llm(), pair, anchor)
            self.reconstructions[anchor.id] = meaning
            return meaning
        if anchor.kind == "parameter":
            # Its meaning would only summarise long data, and unseen values cannot be judged.
            code = context.parameter_code(anchor)
            return code if len(code) <= LONGEST_PARAMETER_JUDGED else ""
        return context.maths_text(pair, anchor)
