"""What the prompts show of a problem and its script."""

import re
from collections.abc import Collection, Iterable

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.drafting.items import item_line
from optmd.drafting.public import OwnText
from optmd.drafting.shown_data import ShownData
from optmd.explain.meaning import meaning_of
from optmd.link.anchors import Anchor, Pair
from optmd.text import fold

WHOLE_PROBLEM_CHARACTERS = 16_000
WHOLE_MODEL_ANCHORS = 80
NEIGHBOURS = 2
LONGEST_VALUE = 200


def numbered_text(pair: Pair, about: Iterable[int]) -> OwnText:
    """The problem, a number before each sentence. Of a long one, what surrounds those numbered."""
    sentences = pair.problem.sentences
    if sum(len(sentence.text) for sentence in sentences) > WHOLE_PROBLEM_CHARACTERS:
        near = {number + step for number in about for step in range(-NEIGHBOURS, NEIGHBOURS + 1)}
        sentences = tuple(s for s in sentences if s.number in near or s.kind != "prose")
    lines: list[str] = []
    for sentence, previous in zip(sentences, (None, *sentences), strict=False):
        if previous and (previous.paragraph, previous.number + 1) == (
            sentence.paragraph,
            sentence.number,
        ):
            lines[-1] += f" [{sentence.number}] {sentence.text}"
        else:
            lines.append(f"[{sentence.number}] {sentence.text}")
    return OwnText("\n".join(lines))


def data_text(pair: Pair) -> ShownData:
    """What every prompt is given as `data`."""
    return ShownData(pair)


def numbers_of(anchors: Iterable[Anchor]) -> list[int]:
    return [sentence.number for anchor in anchors for sentence in anchor.sentences]


def line(anchor: Anchor, body: str, note: str = "") -> str:
    unit = anchor.block.marker.attributes.get("unit", "")
    return item_line(anchor.id, body, numbers_of([anchor]), f"{unit} {note}".strip())


def surroundings(pair: Pair, ids: Collection[str]) -> list[Anchor]:
    """The anchors to show beside these. In a big model, only what gives names their meaning."""
    others = [anchor for anchor in pair.anchors if anchor.id not in ids]
    if len(others) <= WHOLE_MODEL_ANCHORS:
        return others
    return [anchor for anchor in others if anchor.kind not in ("constraint", "objective")]


def shown_code(anchor: Anchor) -> str:
    """Without comments, labels or long data, which cost tokens and say nothing new."""
    if anchor.kind == "parameter":
        code = parameter_code(anchor)
        return code if len(code) <= LONGEST_VALUE else f"{code[:LONGEST_VALUE]}..."
    code = re.sub(r""",\s*name=f?"[^"]*",?\s*""", "", anchor.block.code)
    return re.sub(r"(?<=[(\[{])\s+|\s+(?=[)\]}])", "", code)


def parameter_code(anchor: Anchor) -> str:
    code = anchor.block.code
    if anchor.block.is_entry:
        code = re.sub(r"""^["'](\w+)["']\s*:""", r"\1 =", code)
    return fold(code).removesuffix(",")


def model_text(pair: Pair, leaving_out: Collection[str] = ()) -> str:
    unmarked = [
        to_code(symbol.statement)[:LONGEST_VALUE]
        for symbol in pair.script.symbols.values()
        if symbol.block is None and not _is_plumbing(symbol.statement)
    ]
    shown = (line(anchor, shown_code(anchor)) for anchor in surroundings(pair, leaving_out))
    return "\n".join([*unmarked, *shown])


def _is_plumbing(statement: tree.Node) -> bool:
    return any(
        isinstance(node, tree.Call) and re.match(r"unknown|__file__|pandas\.|json\.", node.function)
        for node in tree.walk(statement)
    )


def meaning_text(pair: Pair, anchor: Anchor) -> str:
    return meaning_of(anchor.block.statements, pair.script.symbols, pair.evaluator).english


def maths_text(pair: Pair, anchor: Anchor) -> str:
    """As exact as the English, in a third of the tokens."""
    symbols, statements = pair.script.symbols, anchor.block.statements
    maths = "; ".join(meaning_of(statements, symbols, pair.evaluator).maths.splitlines())
    notes = (symbols[each.name].about for each in statements if isinstance(each, tree.Declare))
    return fold(" ".join([maths, *(f"({note})" for note in notes if note)]))
