"""A second translation of blocks, by an LLM that is not shown their code."""

from collections.abc import Sequence

from optmd.drafting.compile import Compiler, tidied
from optmd.drafting.draft import DraftRequest
from optmd.drafting.large.extract import extract
from optmd.drafting.large.method import Standard
from optmd.drafting.place import placed
from optmd.link.anchors import Pair
from optmd.link.join import rejoin


async def blind(pair: Pair, ids: Sequence[str], method: Standard) -> tuple[Pair, list[str]]:
    """The pair with these blocks translated again from their passages alone, and which were."""
    llm = method.session.need_llm()
    if llm.small:
        request = DraftRequest(redo=dict.fromkeys(ids, ""))
        extraction = await method.draft(pair, request)
    else:
        extraction = await extract(llm, pair, {}, blind=ids)
    drafts = [
        draft
        for draft in tidied(extraction.drafts)
        if draft.id in ids or draft.id not in pair.by_id
    ]
    blocks = [each for each in Compiler(pair, takes_entries=False).all(drafts) if not each.error]
    done = [each.marker.id for each in blocks if each.marker.id in ids]
    needed = [
        each
        for each in blocks
        if each.marker.id in done or each.kind in ("parameter", "definition")
    ]
    return rejoin(pair, placed(pair, needed)), done
