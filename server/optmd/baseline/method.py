"""The paper's Algorithm 1 as a method of the loop."""

import asyncio
import re
from collections.abc import Sequence

from optmd.baseline import agents
from optmd.drafting import context
from optmd.drafting.draft import RULE_KINDS, Draft, DraftRequest, Extraction
from optmd.drafting.large.method import StandardMethod, together
from optmd.drafting.large.verify import Briefing, Verdicts
from optmd.drafting.session import Session
from optmd.link.anchors import Anchor, Pair
from optmd.link.seals import reason_for
from optmd.llm.embeddings import similarities

SIMILAR_ENOUGH = 0.75


class PaperMethod(StandardMethod):
    uses_rules = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.descriptions: dict[str, str] = {}  # From the extraction, by id.

    async def draft(self, pair: Pair, request: DraftRequest) -> Extraction:
        llm = self.session.need_llm()
        drafts: list[Draft] = []
        stated: list[agents.Statement] = []
        if request.wanted:
            data = await agents.extract(llm, pair, list(request.wanted))
            drafts = [*map(_parameter, data.parameters), *map(_variable, data.variables)]
            stated = data.constraints + data.objective
            self.descriptions |= {statement.id: statement.description for statement in stated}
        names = [*_definitions(pair), *(f"{draft.code}  # {draft.about}" for draft in drafts)]

        async def translated(name: str, sentences: Sequence[int], description: str) -> Draft:
            anchor = pair.by_id.get(name)
            earlier = request.tried.get(name) or (anchor.block.code if anchor else "")
            code = await agents.translate(
                llm, pair, description, names, earlier, request.redo.get(name, "")
            )
            return Draft(name, tuple(sentences), code)

        calls = [translated(each.id, each.sentences, each.description) for each in stated]
        calls += (
            translated(name, (), self._description(pair.by_id[name])) for name in request.redo
        )
        return Extraction.of([*drafts, *await together(calls)], request.wanted)

    def _description(self, anchor: Anchor) -> str:
        marker = anchor.block.marker
        return self.descriptions.get(anchor.id) or " ".join(marker.quotes) or reason_for(marker)

    async def judge(
        self, pair: Pair, ids: Sequence[str], sentences: Sequence[int], briefing: Briefing
    ) -> Verdicts:
        """The paper judges only constraints and the objective, and looks for nothing missing."""
        llm = self.session.need_llm()
        anchors = [pair.by_id[name] for name in ids if pair.by_id[name].kind in RULE_KINDS]
        originals = [self._description(anchor) for anchor in anchors]
        rebuilt = await together(
            agents.reconstruct(llm, pair, original, anchor.block.code, _definitions(pair, anchor))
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
        wrong = {a.id: f"The code reads as: {text}" for a, text, agrees in outcomes if not agrees}
        if not by_llm:
            # Similarity passes a reversed direction, so it may object but never seal.
            return Verdicts("similarity", wrong=wrong)
        return Verdicts(llm.name, frozenset(a.id for a, _, agrees in outcomes if agrees), wrong)


def _parameter(entry: agents.Parameter) -> Draft:
    code = f"{entry.symbol} = {entry.value}"
    return Draft(entry.symbol, tuple(entry.sentences), code, about=entry.definition)


def _variable(entry: agents.VariableEntry) -> Draft:
    code = f"{entry.symbol} = {entry.type}({', '.join(entry.over)})"
    return Draft(entry.symbol, tuple(entry.sentences), code, about=entry.definition)


def _definitions(pair: Pair, used_by: Anchor | None = None) -> list[str]:
    """The code of the parameters and variables: all of them, or those that a block uses."""
    words = set(re.findall(r"\w+", used_by.block.code)) if used_by else None
    return [
        context.shown_code(anchor)
        for anchor in pair.anchors
        if anchor.kind not in RULE_KINDS and (words is None or anchor.id in words)
    ]
