"""A second translation of blocks, by an LLM that is not shown their code."""

from collections.abc import Sequence

from optmd.drafting.compile import Compiler, normalise_drafts
from optmd.drafting.draft import DraftRequest
from optmd.drafting.large.extract import extract
from optmd.drafting.large.method import StandardMethod
from optmd.drafting.place import place_blocks
from optmd.link.anchors import Pair
from optmd.link.join import rejoin


async def blind(pair: Pair, ids: Sequence[str], method: StandardMethod) -> tuple[Pair, list[str]]:
    """The pair with these blocks written again from their passages alone, and the ids done."""
    llm = method.session.need_llm()
    if llm.small:
        extraction = await method.draft(pair, DraftRequest(redo=dict.fromkeys(ids, "")))
    else:
        extraction = await extract(llm, pair, DraftRequest(), blind=ids)
    drafts = [
        d for d in normalise_drafts(extraction.drafts) if d.id in ids or d.id not in pair.by_id
    ]
    blocks = [each for each in Compiler(pair, takes_entries=False).all(drafts) if not each.error]
    done = [each.marker.id for each in blocks if each.marker.id in ids]
    needed = [b for b in blocks if b.marker.id in ids or b.kind in ("parameter", "definition")]
    return rejoin(pair, place_blocks(pair, needed)), done
