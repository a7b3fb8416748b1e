"""The loop's method for a small LLM, which drafts under a grammar."""

from collections.abc import Sequence

from optmd.agents import compact
from optmd.agents.compact_revise import revise
from optmd.agents.draft import Extraction
from optmd.agents.verify import Verdicts
from optmd.align.methods import Order, Standard
from optmd.align.session import Session
from optmd.link.anchors import Pair


class Compact(Standard):
    takes_repairs = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._read: set[int] = set()

    async def draft(self, pair: Pair, order: Order) -> Extraction:
        llm = self.session.need_llm()
        if not compact.suits(pair.problem):
            return await super().draft(pair, order)
        # A sentence that it has passed over is put to it again only with a rule's reason.
        wanted = {n: why for n, why in order.wanted.items() if why or n not in self._read}
        self._read.update(wanted)
        if not pair.anchors:
            return await compact.extract(llm, pair.problem)
        return await revise(llm, pair, wanted, order.redo) or await super().draft(pair, order)

    async def judge(self, pair: Pair, ids: Sequence[str], sentences: Sequence[int]) -> Verdicts:
        return Verdicts(self.session.need_llm().name, frozenset(ids))
