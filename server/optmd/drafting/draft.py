"""What an LLM is asked to draft, and the anchors that it proposes, before they are parsed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from optmd.script.document import Kind


@dataclass(frozen=True)
class DraftRequest:
    """What to draft, each with the reason."""

    wanted: Mapping[int, str] = field(default_factory=dict)  # Sentences to model, by number.
    redo: Mapping[str, str] = field(default_factory=dict)  # Anchors to write again, by id.
    tried: Mapping[str, str] = field(default_factory=dict)  # Code that was refused, by id.
    news: tuple[str, ...] = ()  # What the text has lost since the model was written.


@dataclass(frozen=True)
class Draft:
    """`code` is in the modelling language, a subset of Python with no gurobipy in it:

    flour = {"loaf": 0.5, "cake": 0.3}
    bake = integer(products, ub=100)        # also continuous(...) and binary(...)
    sum(flour[p] * bake[p] for p in products) <= stock
    for p in products: implies(used[p] == 1, bake[p] >= 10)
    maximize(2 * bake["loaf"])
    """

    id: str
    kind: Kind
    sentences: tuple[int, ...]  # The numbers of the sentences that state it.
    code: str
    unit: str = ""
    about: str = ""  # What a parameter or variable stands for: "loaves baked a day".
    focus: str = ""  # The words of the passage that state it, where anchors share a sentence.
    assumption: str = ""  # What the text needs but does not say.
    doubt: str = ""  # Why the drafter distrusts it. The block is left with a warning.


@dataclass(frozen=True)
class Extraction:
    drafts: tuple[Draft, ...]
    background: tuple[int, ...]  # The sentences judged to state nothing.
