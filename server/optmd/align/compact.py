"""The loop's method for a small LLM, which drafts under a grammar."""

from optmd.agents import compact
from optmd.agents.draft import Extraction
from optmd.align.methods import Order, Standard
from optmd.link.anchors import Pair


class Compact(Standard):
    takes_repairs = True

    async def draft(self, pair: Pair, order: Order) -> Extraction:
        llm = self.session.need_llm()
        if not pair.anchors:
            return await compact.extract(llm, pair.problem)
        added = Extraction((), ())
        if order.wanted:
            added = await compact.extend(llm, pair, tuple(order.wanted))
        drafts = list(added.drafts)
        for name, reason in order.redo.items():
            drafts += await compact.redraft(llm, pair, name, reason)
        return Extraction(tuple(drafts), added.background)
