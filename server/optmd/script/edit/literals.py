"""Changes the data in a literal, keeping the layout and comments of all that stays."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.script.document import Script
from optmd.text import Edit, Span, apply_edits, newline_of

_NUMBER = re.compile(r"-?\s*[\d_.]+(?:[eE][-+]?\d+)?")
# What follows an item: its comma, and the rest of its line if nothing else stands there.
_TRAIL = re.compile(r"(?P<comma>[ \t]*,)?(?P<rest>[ \t]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))?")
_BLANK = re.compile(r"(?:\s|#[^\r\n]*)*")


@dataclass
class _Item:
    lead: str
    text: str
    comma: str = ""
    rest: str = ""


def tree_of(value: Any) -> tree.Expr:
    if isinstance(value, Mapping):
        return tree.Dictionary(tuple(map(tree_of, value)), tuple(map(tree_of, value.values())))
    if isinstance(value, list | tuple):
        kind: Any = "list" if isinstance(value, list) else "tuple"
        return tree.Collection(kind, tuple(map(tree_of, value)))
    return tree.Const(value)


def number_edit(script: Script, node: tree.Const, value: float) -> Edit | None:
    """None where the node is not a number that stands in the source."""
    span = script.span_of(node)
    if span is None or not _NUMBER.fullmatch(old := span.of(script.text)):
        return None
    text = f"{value:_}" if "_" in old else repr(value)
    binds_tighter = script.text[span.end :].lstrip().startswith("**")
    return Edit(span, f"({text})" if value < 0 and binds_tighter else text)


def literal_edits(script: Script, node: tree.Expr, old: Any, new: Any) -> list[Edit] | None:
    """From the value `old`, which the node has, to `new`. None if that takes more than edits."""
    span = script.span_of(node)
    if old == new:
        return []
    if isinstance(node, tree.Const):
        is_number = type(new) in (int, float) and (edit := number_edit(script, node, new))
        return [edit] if is_number and edit else span and [Edit(span, _code(new))]
    if isinstance(node, tree.Dictionary) and isinstance(new, dict) and len(node.keys) == len(old):
        return _dictionary(script, node, old, new)
    if isinstance(node, tree.Collection) and isinstance(new, list | tuple) and node.kind != "set":
        if len(old) == len(new) and not all(isinstance(item, str) for item in new):
            parts = [
                literal_edits(script, *each) for each in zip(node.items, old, new, strict=True)
            ]
            return None if None in parts else [edit for part in parts for edit in part or ()]
        matcher = SequenceMatcher(a=list(map(repr, old)), b=list(map(repr, new)), autojunk=False)
        kept = {b + n: a + n for a, b, size in matcher.get_matching_blocks() for n in range(size)}
        wanted = [kept.get(at, _code(item)) for at, item in enumerate(new)]
        return _rebuilt(script, node, [(item, item) for item in node.items], wanted, [])
    return None


def _code(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_code(k)}: {_code(v)}" for k, v in value.items()) + "}"
    return to_code(tree_of(value))


def _dictionary(
    script: Script, node: tree.Dictionary, old: dict[Any, Any], new: dict[Any, Any]
) -> list[Edit] | None:
    edits: list[Edit] = []
    for key, part in zip(old, node.values, strict=True):
        inner = literal_edits(script, part, old[key], new[key]) if key in new else []
        if inner is None:
            return None
        edits += inner
    if old.keys() == new.keys():
        return edits
    # A new entry goes after the one that comes before it in `new`.
    following: dict[Any, list[str]] = {}
    previous = None
    for key, value in new.items():
        if key in old:
            previous = key
        else:
            following.setdefault(previous, []).append(f"{_code(key)}: {_code(value)}")
    wanted: list[int | str] = [*following.get(None, ())]
    for at, key in enumerate(old):
        wanted += [at, *following.get(key, ())] if key in new else []
    return _rebuilt(script, node, list(zip(node.keys, node.values, strict=True)), wanted, edits)


def _rebuilt(
    script: Script,
    node: tree.Expr,
    ends: list[tuple[tree.Expr, tree.Expr]],
    wanted: list[int | str],
    edits: list[Edit],
) -> list[Edit] | None:
    """`wanted` has the position of each item that stays, and the code of each new one."""
    found = _items(script, node, ends, edits)
    if found is None:
        return None
    span, items, closing = found
    newline = newline_of(script.text)
    indent = items[0].lead.rpartition("\n")[2]
    is_tall = "\n" in items[0].lead and all(item.rest for item in items[:-1])
    opening = items[0].lead
    items[0].lead = indent if "\n" in opening else " "
    result: list[_Item] = []
    position = 0
    for each in [*wanted, len(items)]:
        if isinstance(each, str):
            starts_a_line = is_tall or (result and result[-1].rest)
            result.append(_Item(indent if starts_a_line else " ", each, "", newline * is_tall))
            continue
        for gone in items[position:each]:
            comments = re.findall(r"#[^\r\n]*", gone.lead + gone.rest)
            if result and not result[-1].rest and (gone.rest or comments):
                result[-1].rest = newline
            result += (_Item(indent, "", "", comment + newline) for comment in comments)
        result += items[each : each + 1]
        position = each + 1
    filled = [item for item in result if item.text]
    has_last_comma = items[-1].comma or (span.of(script.text)[0] == "(" and len(filled) == 1)
    for item in filled:
        item.comma = (item.comma or ",") if item is not filled[-1] or has_last_comma else ""
    if result:
        result[0].lead = opening
    inside = "".join(item.lead + item.text + item.comma + item.rest for item in result)
    return [Edit(Span(span.start + 1, span.end - 1), inside + closing)]


def _items(
    script: Script, node: tree.Expr, ends: list[tuple[tree.Expr, tree.Expr]], edits: list[Edit]
) -> tuple[Span, list[_Item], str] | None:
    text, whole = script.text, script.span_of(node)
    spans = [
        Span(first.start, last.end)
        for first, last in (map(script.span_of, pair) for pair in ends)
        if first and last
    ]
    if not whole or not ends or len(spans) < len(ends) or text[whole.start] not in "([{":
        return None
    items, lead = [], text[whole.start + 1 : spans[0].start]
    for span, following in pairwise([*spans, Span(whole.end - 1, whole.end)]):
        trail = _TRAIL.match(text, span.end, following.start)
        if trail is None or not _BLANK.fullmatch(lead):
            return None
        inner = [
            Edit(Span(edit.span.start - span.start, edit.span.end - span.start), edit.text)
            for edit in edits
            if span.covers(edit.span)
        ]
        code = apply_edits(span.of(text), inner)
        items.append(_Item(lead, code, trail["comma"] or "", trail["rest"] or ""))
        lead = text[trail.end() : following.start]
    return (whole, items, lead) if _BLANK.fullmatch(lead) else None
