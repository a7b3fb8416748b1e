"""A problem and its script, joined."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

from optmd.algebra.evaluate import Evaluator
from optmd.algebra.normal import normal_form
from optmd.algebra.tree import Statement, names_in
from optmd.caching import cached_on_owner
from optmd.language.sentences import Sentence
from optmd.problem.document import Problem
from optmd.script.document import Block, Kind, Script
from optmd.script.pair_seal import Record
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
    who: str  # Empty where the block has lost its seal, or is new to a sealed pair.
    holds: bool


@dataclass(frozen=True, eq=False)
class Anchor:
    block: Block
    passages: tuple[Passage, ...]
    span: Span | None  # What to underline in the problem: the focus, column or last passage.
    seal: Seal | None
    record: Record | None = None  # In the pair's seal.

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
    def is_stated(self) -> bool:
        """There are words to write it from, or to verify it against."""
        return bool(self.sentences) or (self.assumed and not self.stale)

    @property
    def sealed(self) -> bool:
        return self.seal is not None and self.seal.holds and self.seal.verdict == "checked"

    @property
    def accepted(self) -> bool:
        """The user has vouched for the block as it stands."""
        return self.sealed and self.seal is not None and self.seal.who == "user"

    @property
    def machine_written(self) -> bool:
        """No person's work is in the block, so a sync may write it again unasked."""
        flags = self.block.marker.flags
        is_kept = "edited" in flags or (self.accepted and "generated" not in flags)
        return self.seal is not None and self.seal.holds and not is_kept

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for each in self.block.statements for name in names_in(each))


class Version(NamedTuple):
    """A block as it once was."""

    seal: str  # WHO:HASH
    code: str
    text: str  # With its marker.
    is_entry: bool


class History(Protocol):
    def find(self, name: str, seal_hash: str) -> Version | None: ...

    def keep(self, pair: "Pair") -> None:
        """Remembers its sealed blocks."""


class NoHistory:
    def find(self, name: str, seal_hash: str) -> Version | None:
        return None

    def keep(self, pair: "Pair") -> None:
        pass


NO_HISTORY = NoHistory()


# No repr: `asyncio.run` asks for that of its result, which would print the whole script's tree.
@dataclass(frozen=True, eq=False, repr=False)
class Pair:
    problem: Problem
    script: Script
    anchors: tuple[Anchor, ...]
    evaluator: Evaluator
    history: History = NO_HISTORY

    @cached_property
    def by_id(self) -> Mapping[str, Anchor]:
        return {anchor.id: anchor for anchor in reversed(self.anchors)}

    @cached_on_owner
    def normal(self, anchor: Anchor) -> tuple[Statement, ...]:
        return normal_form(anchor.block.statements, self.script.symbols)

    def inputs(self, anchor: Anchor) -> set[str]:
        """The ids of the other blocks whose names the anchor uses, at any remove."""
        symbols, pending = self.script.symbols, set(anchor.names)
        seen: set[str] = set()
        while pending:
            seen.add(name := pending.pop())
            if symbol := symbols.get(name):
                home = self.by_id.get(symbol.block or "")
                pending |= set(home.names if home else names_in(symbol.statement)) - seen
        return {block for n in seen & symbols.keys() if (block := symbols[n].block)} - {anchor.id}

    def users(self, ids: set[str]) -> list[Anchor]:
        return [anchor for anchor in self.anchors if ids & self.inputs(anchor)] if ids else []
