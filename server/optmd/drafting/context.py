"""Prints a problem and its script for the prompts."""

import re
from collections.abc import Collection, Iterable

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.drafting.draft import RULE_KINDS
from optmd.drafting.items import item_line
from optmd.drafting.public import ProblemText
from optmd.explain.meaning import meaning_of
from optmd.link.anchors import Anchor, Pair
from optmd.text import fold

WHOLE_PROBLEM_CHARACTERS = 16_000
WHOLE_MODEL_ANCHORS = 80
NEIGHBOURS = 2
LONGEST_VALUE = 200


def numbered_text(pair: Pair, about: Iterable[int]) -> ProblemText:
    """The problem, with numbered sentences. If it is long, only the prose near those in `about`."""
    sentences = pair.problem.sentences
    if sum(len(sentence.text) for sentence in sentences) > WHOLE_PROBLEM_CHARACTERS:
        near = {number + step for number in about for step in range(-NEIGHBOURS, NEIGHBOURS + 1)}
        sentences = tuple(s for s in sentences if s.number in near or s.kind != "prose")
    lines: list[str] = []
    previous = None
    for sentence in sentences:
        text = f"[{sentence.number}] {sentence.text}"
        if previous == (sentence.paragraph, sentence.number - 1):
            lines[-1] += f" {text}"
        else:
            lines.append(text)
        previous = sentence.paragraph, sentence.number
    return ProblemText("\n".join(lines))


def numbers_of(anchors: Iterable[Anchor]) -> list[int]:
    """The numbers of the sentences that the anchors quote."""
    return [sentence.number for anchor in anchors for sentence in anchor.sentences]


def line(anchor: Anchor, body: str, note: str = "") -> str:
    """The anchor as an item line, with `body` in place of its code."""
    unit = anchor.block.marker.attributes.get("unit", "")
    return item_line(anchor.id, body, numbers_of([anchor]), f"{unit} {note}".strip())


def surroundings(pair: Pair, ids: Collection[str]) -> list[Anchor]:
    """The other anchors to show with these. A big model's other rules are left out."""
    others = [anchor for anchor in pair.anchors if anchor.id not in ids]
    if len(others) <= WHOLE_MODEL_ANCHORS:
        return others
    return [anchor for anchor in others if anchor.kind not in RULE_KINDS]


def shown_code(anchor: Anchor) -> str:
    """The block's code, without `name=` arguments, padding or the end of long data."""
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
    """The model as item lines, after the definitions that no marker covers."""
    unmarked = [
        to_code(symbol.statement)[:LONGEST_VALUE]
        for symbol in pair.script.symbols.values()
        if symbol.block is None and not _is_loading_code(symbol.statement)
    ]
    shown = (line(anchor, shown_code(anchor)) for anchor in surroundings(pair, leaving_out))
    return "\n".join([*unmarked, *shown])


def _is_loading_code(statement: tree.Node) -> bool:
    return any(
        isinstance(node, tree.Call) and re.match(r"unknown|__file__|pandas\.|json\.", node.function)
        for node in tree.walk(statement)
    )


def meaning_text(pair: Pair, anchor: Anchor) -> str:
    return meaning_of(anchor.block.statements, pair.script.symbols, pair.evaluator).english


def maths_text(pair: Pair, anchor: Anchor) -> str:
    """The meaning in mathematics, which takes a third of the tokens of the English."""
    symbols, statements = pair.script.symbols, anchor.block.statements
    maths = "; ".join(meaning_of(statements, symbols, pair.evaluator).maths.splitlines())
    notes = (symbols[each.name].about for each in statements if isinstance(each, tree.Declare))
    return fold(" ".join([maths, *(f"({note})" for note in notes if note)]))
