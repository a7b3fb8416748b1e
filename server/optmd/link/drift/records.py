"""How the pair's seal records blocks, sentences and tables as they are now."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import Literal

from optmd.algebra import tree
from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor, Pair
from optmd.link.seals import recorded_hash
from optmd.problem.document import Problem, Table
from optmd.problem.locate import headings_in, sentences_at
from optmd.problem.tokens import digest_of
from optmd.script.pair_seal import Record
from optmd.text import Span, fold

# Keys of the front matter that say nothing about the problem as it is written.
_SETTINGS = ("script", "solver", "scenarios")
_IN_SENTENCES = "..."


@dataclass(frozen=True)
class Change:
    """One difference between the pair and its seal."""

    code: str  # Of its finding.
    message: str
    side: Literal["text", "code"] = "text"  # An LLM can judge only a change to the text.
    anchors: tuple[str, ...] = ()  # The blocks that must be checked again because of it.
    sentences: tuple[Sentence, ...] = ()  # Those that must be read again.
    problem_span: Span | None = None
    script_span: Span | None = None
    # Settling the change puts the new records in place of the old.
    old: tuple[Record, ...] = ()
    new: tuple[Record, ...] = ()
    is_of_numbers: bool = False  # And so is no mere rewording.

    @property
    def what(self) -> str:
        """The message without its advice."""
        return re.sub(r" (?:Sync|Undo that|Restore it), or .*", "", self.message)

    @property
    def is_of_values(self) -> bool:
        """Only assignments have changed, so it is settled with the blocks that read them."""
        return self.code == "stray-change" and all(r.get("value") for r in self.old + self.new)


def excerpt(text: str, width: int = 60) -> str:
    short = shorten(text, width, placeholder="...")
    return text[:width] if short == "..." else short


def place_of(sentence: Sentence) -> str:
    return digest_of(*sentence.place) if sentence.place else ""


def text_record(sentence: Sentence) -> Record:
    """For a sentence or heading that no block quotes."""
    record = Record("text", digest_of(sentence.text), note=excerpt(sentence.text))
    return record.with_fields(under=place_of(sentence))


def front_matter_record(problem: Problem) -> Record | None:
    entries = sorted(f"{k}: {v}" for k, v in problem.front_matter.items() if k not in _SETTINGS)
    return Record("text", digest_of("---", *entries), note="front matter") if entries else None


def digests_of(sentences: Iterable[Sentence]) -> str:
    return ",".join(digest_of(each.text) for each in sentences if each.kind != "table")


def block_record(pair: Pair, anchor: Anchor) -> Record:
    texts = (
        digests_of(p.sentences) if p.status == "exact" else digest_of(p.quote)
        for p in anchor.passages
    )
    return Record("block", anchor.id).with_fields(
        seal=recorded_hash(anchor.block.marker),
        text=",".join(filter(None, texts)),
        under=places_of(anchor),
        rank=rank_of(pair, anchor),
        unread="yes" if anchor.block.unreadable else "",
    )


def places_of(anchor: Anchor) -> str:
    return ",".join(sorted(set(filter(None, map(place_of, anchor.sentences)))))


def rank_of(pair: Pair, anchor: Anchor) -> str:
    """Where each of a ranked goal's sentences stands among those of all such goals."""
    if not _is_ranked(anchor):
        return ""
    stating = sorted({s.number for a in pair.anchors if _is_ranked(a) for s in _own(pair, a)})
    return ",".join(str(stating.index(s.number) + 1) for s in _own(pair, anchor))


def _is_ranked(anchor: Anchor) -> bool:
    return anchor.kind == "objective" and any(
        isinstance(each, tree.Objective) and each.position for each in anchor.block.statements
    )


def _own(pair: Pair, goal: Anchor) -> Sequence[Sentence]:
    """Without the sentences that give its figures, whose place does not rank it."""
    figures = {s for anchor in pair.anchors if anchor.kind != "objective" for s in anchor.sentences}
    return [s for s in goal.sentences if s not in figures] or goal.sentences[-1:]


def table_key(table: Table) -> str:
    return digest_of(*headings_in(table.header.text), *table.header.place)


def table_records(problem: Problem, table: Table) -> list[Record]:
    """Its header and its rows, in full."""
    key = table_key(table)
    head = Record("table", key, note=row_text(cell.text for cell in table.columns))
    rows = (Record("row", key, note=row_text(row)) for row in rows_of(problem, table))
    return [head.with_fields(under=place_of(table.header)), *rows]


def rows_of(problem: Problem, table: Table) -> list[list[str]]:
    """A cell of prose is left out, since its sentences have records of their own."""
    starts = {sentence.span.start for sentence in sentences_at(problem, table.span)}
    return [
        [_IN_SENTENCES if cell.span.start in starts else cell.text for cell in row]
        for row in table.rows
    ]


def row_text(cells: Iterable[str]) -> str:
    return fold(f"| {' | '.join(cells)} |")


def cells_in(record: Record) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", record.note)[1:-1]]
