"""Adopts an existing script. It gains comments and nothing else, and no block is sealed."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec

from optmd.actions.adoption.first_problem import draft_problem
from optmd.actions.adoption.matching import match
from optmd.actions.adoption.split_blocks import UnmarkedBlock, claim_id, split_blocks
from optmd.actions.editing.proposal import Proposal
from optmd.checks.wording.uncovered_text import uncovered
from optmd.drafting.draft import RULE_KINDS
from optmd.drafting.large.pairing import pair_up
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.language.words import phrase_of, word_set
from optmd.link.anchors import Pair
from optmd.link.join import join, rejoin
from optmd.link.quoting import quoting
from optmd.llm.embeddings import downloading, similarities
from optmd.llm.interface import LlmError
from optmd.problem.read import read_problem
from optmd.script import markers
from optmd.script.document import Marker, Script
from optmd.script.edit.blocks import indent_at, insertion, top_of
from optmd.script.reader.read import read_script
from optmd.text import Edit, apply_edits

BLOCKS_PER_CALL = 120


async def adopt(pair: Pair, session: Session, embeddings: bool = True) -> Proposal:
    """Adds markers to the script, and keeps those it has. An empty problem is drafted."""
    script = pair.script
    if obstacle := (script.obstacle and script.obstacle.message) or pair.problem.obstacle:
        raise OptmdError(f"Nothing was linked. {obstacle}")
    pieces = split_blocks(script)
    marked = rejoin(
        pair, _with_markers(script, pieces, {piece.id: Marker(piece.id) for piece in pieces})
    )
    if not any(anchor.kind in RULE_KINDS for anchor in marked.anchors):
        raise OptmdError(
            f"{session.script_path.name} has no gurobipy constraint or objective to link. "
            "Name the file that builds the model."
        )
    names = {piece.id: piece.names for piece in pieces}
    drafted, failure = None, None
    close_calls: set[str] = set()
    if pair.problem.text.strip():
        found, close_calls, failure = await _find_markers(marked, names, session, embeddings)
    elif script.blocks:
        raise OptmdError(
            f"{session.script_path.name} already has markers that quote a problem. Name that "
            "problem, or remove the markers to have a new one drafted."
        )
    else:
        drafted, found = draft_problem(marked, session.script_path.stem)
    kept = _markers_to_keep(marked, pieces, found)
    _name_after_sentences(kept, [piece for piece in pieces if not piece.names], {*marked.by_id})
    text = _with_markers(script, pieces, kept, _header(script, session))
    problem = read_problem(drafted) if drafted else pair.problem
    linked = join(problem, read_script(text), pair.evaluator.load)
    notes = _report(linked, found, kept, close_calls)
    return Proposal(text if text != script.text else None, drafted, notes, failure)


async def _find_markers(
    pair: Pair, names: Mapping[str, Sequence[str]], session: Session, embeddings: bool
) -> tuple[dict[str, Marker], set[str], str | None]:
    """A marker for each block, the close calls, and why the LLM did not help if it failed."""
    # The small LLM would need minutes to read a whole script.
    uses_llm = bool(names) and session.llm is not None and not session.llm.small
    matches = match(pair, names)
    is_open = any(
        (each.is_close_call or not each.sentences) and pair.by_id[id].kind in RULE_KINDS
        for id, each in matches.items()
    )
    # The embeddings take seconds to load, so they wait for a rule that words cannot place.
    if is_open and embeddings and not uses_llm and find_spec("sentence_transformers"):
        session.progress("Comparing code and sentences by their embeddings")
        try:
            with downloading(is_allowed=session.llm is not None):
                matches = await asyncio.to_thread(match, pair, names, similarities)
        except LlmError as error:
            session.progress(f"Matching by words and numbers alone. {error}")
    found = {id: _marker(pair, id, matches[id].sentences) for id in names}
    close_calls = {
        id for id in names if matches[id].is_close_call and pair.by_id[id].kind in RULE_KINDS
    }
    ids = [*names] if uses_llm else []
    try:
        for start in range(0, len(ids), BLOCKS_PER_CALL):
            session.progress("Asking the LLM for each block's sentence")
            batch = {id: names[id] for id in ids[start : start + BLOCKS_PER_CALL]}
            likely = [number for id in batch for number in matches[id].sentences]
            for part in await pair_up(session.need_llm(), pair, batch, likely):
                found[part.id] = _marker(pair, part.id, part.sentences, part.assumption)
                close_calls.discard(part.id)
    except LlmError as error:
        return found, close_calls, f"The blocks were matched by words and numbers alone. {error}"
    return found, close_calls, None


def _marker(pair: Pair, id: str, numbers: Sequence[int], assumption: str = "") -> Marker:
    sentences = [pair.problem.sentences[number - 1] for number in dict.fromkeys(numbers)]
    if not sentences:
        return Marker(id, flags=("assumed",), comments=(assumption,)) if assumption else Marker(id)
    return quoting(Marker(id), pair.problem, sentences)


def _markers_to_keep(
    pair: Pair, pieces: Sequence[UnmarkedBlock], found: Mapping[str, Marker]
) -> dict[str, Marker]:
    """Leaves out markers for data with no sentence, and for a rule that continues the last."""
    kept: dict[str, Marker] = {}
    holders: dict[int | None, str] = {}  # The block that each piece ends up in, by its line.
    for piece in pieces:
        marker, kind = found[piece.id], pair.by_id[piece.id].kind
        above = holders.get(piece.follows)
        continues = (
            above
            and marker.quotes
            and kind == pair.by_id[above].kind == "constraint"
            and replace(marker, id=above) == kept[above]
        )
        if above and continues:
            holders[piece.line] = above
        elif above or marker.quotes or marker.flags or kind in RULE_KINDS:
            kept[piece.id], holders[piece.line] = marker, piece.id
    return kept


def _name_after_sentences(
    kept: dict[str, Marker], nameless: Sequence[UnmarkedBlock], taken: set[str]
) -> None:
    for piece in nameless:
        if (marker := kept.get(piece.id)) and marker.quotes:
            words = [word for word in phrase_of(marker.quotes[-1]).words if word.text.isalpha()]
            content_words = [word.text for word in words if word.text not in word_set("empty")]
            kept[piece.id] = replace(marker, id=claim_id(" ".join(content_words[:3]), taken))


def _with_markers(
    script: Script,
    pieces: Sequence[UnmarkedBlock],
    kept: Mapping[str, Marker],
    first: Sequence[Edit] = (),
) -> str:
    edits = [
        insertion(script, start, markers.marker_lines(kept[piece.id]), indent_at(script, start))
        for piece in pieces
        if piece.id in kept
        for start in [script.lines.start(piece.line)]
    ]
    return apply_edits(script.text, [*first, *edits])


def _header(script: Script, session: Session) -> list[Edit]:
    relative = session.problem_from_script
    if script.problem_path == relative:
        return []
    added = insertion(script, top_of(script), [markers.header_line(relative)], "")
    return [Edit(script.header_line, added.text) if script.header_line else added]


def _report(
    pair: Pair, found: Mapping[str, Marker], kept: Mapping[str, Marker], close_calls: set[str]
) -> tuple[str, ...]:
    linked = sum(bool(marker.quotes) for marker in kept.values())
    notes = [f"Linked {linked} blocks to their sentences. None of them is verified yet."]
    if not kept:
        notes = ["Every constraint and objective has a marker already."]
    if alone := [id for id, marker in found.items() if not marker.quotes]:
        notes.append(f"No sentence was found for: {', '.join(alone)}.")
    if close := [marker.id for id, marker in kept.items() if id in close_calls]:
        notes.append(f"These were close calls, so read their quotes: {', '.join(close)}.")
    return (*notes, *(f"No code was found for: {each.text}" for each in uncovered(pair)))
