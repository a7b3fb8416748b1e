"""The loop's method for a small LLM, which drafts under a grammar and is never asked for a verdict.

Asked whether code is right, it is little better than chance. So it vouches only for what it
would write itself: its own drafts, and code that Gurobi proves equivalent to a blind draft.
"""

from collections.abc import Sequence
from dataclasses import replace

from optmd.algebra import tree
from optmd.drafting.draft import DraftRequest, Extraction
from optmd.drafting.large.blind import blind
from optmd.drafting.large.method import StandardMethod
from optmd.drafting.large.verify import Briefing, Verdicts
from optmd.drafting.local.extract import extract, suits
from optmd.drafting.local.goal import asks_for_goal
from optmd.drafting.local.revise import revise, single_variables
from optmd.drafting.session import Session
from optmd.link.anchors import Pair
from optmd.solver.compare import compare
from optmd.solver.counterexample import describe

_TOO_HARD = (
    "A small LLM is seldom right about data files, big tables or indexed code. Compare the model"
    " with the text and accept it, or choose a larger LLM."
)
_MOST_INDEXED_DRAFTS = 2  # Each takes half a minute, and more rounds seldom mend anything.


class Compact(StandardMethod):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._read: set[int] = set()  # Sentences that the LLM has been asked about.
        self._own: set[str] = set()  # Ids of drafts with every number tied to the text.
        self._unchecked: set[str] = set()
        self._indexed_drafts = 0

    async def draft(self, pair: Pair, request: DraftRequest) -> Extraction:
        if not pair.anchors and not any(map(asks_for_goal, pair.problem.sentences)):
            return Extraction((), ())  # Its grammar would make it invent one.
        extraction = await self._in_short_lines(pair, request)
        if extraction is not None:
            self._own |= {draft.id for draft in extraction.drafts}
            return extraction
        self._indexed_drafts += 1
        if self._indexed_drafts > _MOST_INDEXED_DRAFTS and request.redo:
            return Extraction((), ())
        extraction = await super().draft(pair, request)
        drafts = tuple(replace(draft, doubt=_TOO_HARD) for draft in extraction.drafts)
        self._unchecked |= {draft.id for draft in drafts}
        return replace(extraction, drafts=drafts)

    async def _in_short_lines(self, pair: Pair, request: DraftRequest) -> Extraction | None:
        llm = self.session.need_llm()
        if not suits(pair.problem):
            return None
        # A sentence that it has passed over is put to it again only with a rule's reason.
        wanted = {n: why for n, why in request.wanted.items() if why or n not in self._read}
        self._read.update(wanted)
        if not pair.anchors:
            return await extract(llm, pair.problem)
        return await revise(llm, pair, wanted, request.redo)

    async def judge(
        self, pair: Pair, ids: Sequence[str], sentences: Sequence[int], briefing: Briefing
    ) -> Verdicts:
        right, wrong = self._own.intersection(ids), {}
        others = [
            name
            for name in ids
            if name not in {*self._own, *self._unchecked}
            and pair.by_id[name].kind in ("constraint", "objective")
            and not pair.by_id[name].block.unreadable
        ]
        # Beyond short lines its own draft is too often wrong to stand against the code.
        if others and suits(pair.problem) and single_variables(pair):
            # A fresh method, so that a blind draft does not count as one of its own.
            second, translated = await blind(pair, others, Compact(self.session))
            for each in await compare(pair, second, translated, self.session.python):
                if each.verdict == "equivalent":
                    used = map(tree.names_in, pair.by_id[each.anchor].block.statements)
                    parameters = {n for names in used for n in names if n in ids}
                    right |= {
                        each.anchor,
                        *(n for n in parameters if pair.by_id[n].kind == "parameter"),
                    }
                elif each.verdict == "different":
                    wrong[each.anchor] = describe(each, pair)
        return Verdicts(self.session.need_llm().name, frozenset(right), wrong)
