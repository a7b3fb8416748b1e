"""The quotes that tie a marker to sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor, Pair
from optmd.link.join import rejoin
from optmd.problem.document import Problem
from optmd.problem.locate import locate
from optmd.script.document import Marker
from optmd.script.edit.blocks import marker_edits
from optmd.text import apply_edits


def quoting(marker: Marker, problem: Problem, sentences: Sequence[Sentence]) -> Marker:
    """The marker quoting these sentences whole, with only those pointers that still find them."""
    quotes = tuple(sentence.text for sentence in sentences)
    attributes = {
        key: value
        for key, value in marker.attributes.items()
        if key != "under" and (key != "focus" or any(value in quote for quote in quotes))
    }
    for sentence in sentences:
        found = locate(problem, sentence.text)
        if found and not found.overlaps(sentence.span) and sentence.heading:
            attributes["under"] = sentence.heading
    return replace(marker, quotes=quotes, attributes=attributes)


def requoted(pair: Pair, sentences: Mapping[str, Sequence[Sentence]]) -> Pair:
    """Points anchors, by id, at other sentences. That breaks their seals."""
    edits = []
    for name, own in sentences.items():
        block = pair.by_id[name].block
        edits += marker_edits(pair.script, block, quoting(block.marker, pair.problem, own))
    return rejoin(pair, apply_edits(pair.script.text, edits)) if edits else pair


def why_stale(anchor: Anchor) -> str:
    changed = " ".join(passage.quote for passage in anchor.passages if passage.status != "exact")
    if not anchor.sentences:
        return (
            f'Its sentence is gone: "{changed}" If the text still needs it, send it again, citing'
            " the sentences that state it now."
        )
    return f'The text has changed. It used to read: "{changed}"'
