"""A request to draft blocks, and the drafts that come back, before they are parsed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

RULE_KINDS = ("constraint", "objective")  # The blocks that state a rule, and define no name.


@dataclass(frozen=True)
class DraftRequest:
    """The sentences to model and the blocks to write again, each with the reason."""

    wanted: Mapping[int, str] = field(default_factory=dict)  # Sentences to model, by number.
    redo: Mapping[str, str] = field(default_factory=dict)  # Anchors to write again, by id.
    tried: Mapping[str, str] = field(default_factory=dict)  # Code that was refused, by id.
    news: tuple[str, ...] = ()  # Edits to the text that leave no sentence to point to.


@dataclass(frozen=True)
class Draft:
    """One block as an LLM proposes it. `code` is a subset of Python, with no gurobipy in it:

    flour = {"loaf": 0.5, "cake": 0.3}
    bake = integer(products, ub=100)        # also continuous(...) and binary(...)
    sum(flour[p] * bake[p] for p in products) <= stock
    for p in products: implies(used[p] == 1, bake[p] >= 10)
    maximize(2 * bake["loaf"])
    """

    id: str
    sentences: tuple[int, ...]  # The numbers of the sentences that state it.
    code: str
    unit: str = ""
    about: str = ""  # The meaning of a parameter or variable: "loaves baked a day".
    focus: str = ""  # The words of the passage that state it, where anchors share a sentence.
    assumption: str = ""  # A fact that the code assumes and the text does not give.
    doubt: str = ""  # Why the drafter distrusts it. The block is left with a warning.


@dataclass(frozen=True)
class Extraction:
    """The drafts from one request."""

    drafts: tuple[Draft, ...]
    background: tuple[int, ...]  # The sentences judged to state nothing.

    @classmethod
    def of(cls, drafts: Sequence[Draft], wanted: Iterable[int]) -> "Extraction":
        """Takes each wanted sentence that no draft cites for background."""
        cited = {number for draft in drafts for number in draft.sentences}
        return cls(tuple(drafts), tuple(number for number in wanted if number not in cited))
