"""A problem and its script, joined."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from optmd.algebra.evaluate import Evaluator
from optmd.algebra.normal import normal_form
from optmd.algebra.tree import Statement
from optmd.problem.document import Problem, Sentence
from optmd.script.document import Block, Kind, Script
from optmd.text import Span

State = Literal["aligned", "misaligned", "stale", "unverified", "unreadable"]


@dataclass(frozen=True)
class Passage:
    """One quote of a marker, and where it stands in the problem now."""

    quote: str
    status: Literal["exact", "reworded", "gone"]
    span: Span | None = None
    sentences: tuple[Sentence, ...] = ()  # Those that the span touches.


@dataclass(frozen=True)
class Seal:
    verdict: Literal["checked", "failed"]
    who: str
    holds: bool


@dataclass(frozen=True, eq=False)
class Anchor:
    block: Block
    passages: tuple[Passage, ...]
    span: Span | None  # What to underline in the problem: the focus, column or last passage.
    seal: Seal | None

    @property
    def id(self) -> str:
        return self.block.id

    @property
    def kind(self) -> Kind:
        return self.block.kind

    @property
    def assumed(self) -> bool:
        return "assumed" in self.block.marker.flags

    @property
    def stale(self) -> bool:
        return any(passage.status != "exact" for passage in self.passages)

    @cached_property
    def sentences(self) -> tuple[Sentence, ...]:
        return tuple(dict.fromkeys(s for passage in self.passages for s in passage.sentences))

    @property
    def sealed(self) -> bool:
        return self.seal is not None and self.seal.holds and self.seal.verdict == "checked"

    @property
    def accepted(self) -> bool:
        """The user has vouched for the block as it stands, which silences the rules."""
        return self.sealed and self.seal is not None and self.seal.who == "user"

    @property
    def machine_written(self) -> bool:
        """No person's work is in the block, so a sync may write it again unasked."""
        is_vouched = self.seal is not None and self.seal.holds and self.seal.who != "user"
        return is_vouched and "edited" not in self.block.marker.flags

    def state(self, objected: bool) -> State:
        if self.stale:
            return "stale"
        if objected:
            return "misaligned"
        if self.block.unreadable and not self.accepted:
            return "unreadable"
        return "aligned" if self.sealed else "unverified"


# No repr: `asyncio.run` asks for that of its result, which would print the whole script's tree.
@dataclass(frozen=True, eq=False, repr=False)
class Pair:
    problem: Problem
    script: Script
    anchors: tuple[Anchor, ...]
    evaluator: Evaluator

    @cached_property
    def by_id(self) -> Mapping[str, Anchor]:
        return {anchor.id: anchor for anchor in reversed(self.anchors)}

    def normal(self, anchor: Anchor) -> tuple[Statement, ...]:
        return normal_form(anchor.block.statements, self.script.symbols)
