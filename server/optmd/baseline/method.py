"""The paper's Algorithm 1 as a method of the loop."""

import asyncio
import re
from collections.abc import Sequence

from optmd.baseline import agents
from optmd.drafting import context
from optmd.drafting.draft import Draft, DraftRequest, Extraction
from optmd.drafting.large.method import Standard, together
from optmd.drafting.large.verify import Briefing, Verdicts
from optmd.drafting.session import Session
from optmd.link.anchors import Anchor, Pair
from optmd.link.seals import reason_for
from optmd.llm.embeddings import similarities

SIMILAR_ENOUGH = 0.75


class Paper(Standard):
    uses_rules = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.descriptions: dict[str, str] = {}  # What extraction said of each anchor, by id.

    async def draft(self, pair: Pair, request: DraftRequest) -> Extraction:
        llm = self.session.need_llm()
        drafts: list[Draft] = []
        stated: list[agents.Statement] = []
        if request.wanted:
            data = await agents.extract(llm, pair, list(request.wanted))
            drafts = [*map(_parameter, data.parameters), *map(_variable, data.variables)]
            stated = data.constraints + data.objective
            self.descriptions |= {statement.id: statement.description for statement in stated}
        names = [*_names(pair), *(f"{draft.code}  # {draft.about}" for draft in drafts)]

        async def translated(name: str, sentences: Sequence[int], description: str) -> Draft:
            anchor = pair.by_id.get(name)
            earlier = request.tried.get(name) or (anchor.block.code if anchor else "")
            code = await agents.translate(
                llm, pair, description, names, earlier, request.redo.get(name, "")
            )
            return Draft(name, "constraint", tuple(sentences), code)

        drafts += await together(
            [
                *(translated(each.id, each.sentences, each.description) for each in stated),
                *(translated(name, (), self._described(pair.by_id[name])) for name in request.redo),
            ]
        )
        cited = {number for draft in drafts for number in draft.sentences}
        return Extraction(tuple(drafts), tuple(n for n in request.wanted if n not in cited))

    def _described(self, anchor: Anchor) -> str:
        marker = anchor.block.marker
        return self.descriptions.get(anchor.id) or " ".join(marker.quotes) or reason_for(marker)

    async def judge(
        self, pair: Pair, ids: Sequence[str], sentences: Sequence[int], briefing: Briefing
    ) -> Verdicts:
        """The paper judges only constraints and the objective, and looks for nothing missing."""
        llm = self.session.need_llm()
        anchors = [
            a for a in map(pair.by_id.__getitem__, ids) if a.kind in ("constraint", "objective")
        ]
        originals = [self._described(anchor) for anchor in anchors]
        rebuilt = await together(
            agents.reconstruct(llm, pair, original, anchor.block.code, _names(pair, anchor))
            for anchor, original in zip(anchors, originals, strict=True)
        )
        by_llm = self.session.verifier == "llm"
        if by_llm:
            agreed = await together(
                agents.agree(llm, pair, *both) for both in zip(originals, rebuilt, strict=True)
            )
        else:
            scores = await asyncio.to_thread(similarities, originals, rebuilt) if anchors else []
            agreed = [row[position] >= SIMILAR_ENOUGH for position, row in enumerate(scores)]
        outcomes = list(zip(anchors, rebuilt, agreed, strict=True))
        return Verdicts(
            llm.name if by_llm else "similarity",
            # Similarity passes a reversed direction, so it may object but never seal.
            frozenset(anchor.id for anchor, _, agrees in outcomes if agrees and by_llm),
            {
                anchor.id: f"The code reads as: {text}"
                for anchor, text, agrees in outcomes
                if not agrees
            },
        )


def _parameter(entry: agents.Parameter) -> Draft:
    code = f"{entry.symbol} = {entry.value}"
    return Draft(entry.symbol, "parameter", tuple(entry.sentences), code, about=entry.definition)


def _variable(entry: agents.VariableEntry) -> Draft:
    code = f"{entry.symbol} = {entry.type}({', '.join(entry.over)})"
    return Draft(entry.symbol, "variable", tuple(entry.sentences), code, about=entry.definition)


def _names(pair: Pair, used_by: Anchor | None = None) -> list[str]:
    words = set(re.findall(r"\w+", used_by.block.code)) if used_by else None
    return [
        context.shown_code(anchor)
        for anchor in pair.anchors
        if anchor.kind not in ("constraint", "objective") and (words is None or anchor.id in words)
    ]
