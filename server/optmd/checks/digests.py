"""Digests that tell whether a part of a pair is the same as in another version, wherever it moved.

A digest covers every field of a value except its position. A value of an unknown type gets a digest
that matches no other, so an oversight costs time and never hides a change.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import count
from numbers import Number
from pathlib import PurePath
from typing import Any

from optmd.algebra.tree import Node, names_in
from optmd.caching import cached_on_owner
from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor, Pair, Seal
from optmd.link.tracing.values import tables_of
from optmd.problem.document import Table
from optmd.script.document import Block, Marker, Script
from optmd.script.pair_seal import Record
from optmd.text import Span

_POSITIONS: Mapping[type, tuple[str, ...]] = {Sentence: ("number", "paragraph", "heading", "place")}
unique = count(1).__next__  # A digest that matches no other.


def fingerprint(pair: Pair, anchor: Anchor) -> int:
    """Changes with the block, its passages and tables, or those of anything that it uses."""
    anchors = [anchor, *(pair.by_id[name] for name in sorted(pair.inputs(anchor)))]
    symbols = [symbol_digest(pair.script, name) for name in sorted(anchor.names)]
    tables = [tables_of(pair, each) for each in anchors]
    return digest((anchors, symbols, tables, files_digest(pair)), pair)


def digest(value: object, pair: Pair) -> int:
    return hash(_content(value, pair))


def files_digest(pair: Pair) -> int:
    """Changes whenever a data file does."""
    return hash(getattr(pair.evaluator.load, "version", None))


def symbol_digest(script: Script, name: str) -> int | None:
    """Covers the symbols that it is made from too, and so its value."""
    return _symbol_digests(script).get(name)


@cached_on_owner
def _symbol_digests(script: Script) -> dict[str, int]:
    digests: dict[str, int] = {}
    for name, symbol in script.symbols.items():
        # A symbol follows those that it uses. Should it not, it is never taken to be unchanged.
        used = (n for n in names_in(symbol.statement) if n in script.symbols)
        digests[name] = hash((repr(symbol), *(digests.get(n) or unique() for n in used)))
    return digests


def _content(value: Any, pair: Pair) -> Hashable:
    kind: type = type(value)
    return value if kind is str else _reader_of(kind)(value, pair)


@cache
def _reader_of(kind: type) -> Callable[[Any, Pair], Hashable]:
    """The function that gives the content of such a value."""
    if kind in (Span, type(None)):
        return lambda value, pair: None
    # These hold no position. Unlike a hash, a repr tells 1 from 1.0, and -1 from -2.
    if issubclass(kind, str | Number | range | PurePath | Node | Marker | Seal | Record):
        return lambda value, pair: repr(value)
    if issubclass(kind, Mapping):
        return lambda value, pair: _content(list(value.items()), pair)
    if issubclass(kind, set | frozenset):
        return lambda value, pair: frozenset([_content(each, pair) for each in value])
    if issubclass(kind, tuple | list):
        return lambda value, pair: tuple([_content(each, pair) for each in value])
    if kind is Table:
        return lambda table, pair: table.span.of(pair.problem.visible)
    if kind in (Anchor, Block):
        return _of_anchor if kind is Anchor else _of_block
    return _of_fields if is_dataclass(kind) else lambda value, pair: unique()


def _of_fields(value: Any, pair: Pair) -> Hashable:
    kind: type = type(value)
    return tuple([_content(getattr(value, name), pair) for name in _field_names(kind)])


@cache
def _field_names(kind: type) -> list[str]:
    return [field.name for field in fields(kind) if field.name not in _POSITIONS.get(kind, ())]


def _of_anchor(anchor: Anchor, pair: Pair) -> int:
    known = _known(pair)
    if anchor not in known:
        known[anchor] = hash(_of_fields(anchor, pair))
    return known[anchor]


def _of_block(block: Block, pair: Pair) -> int:
    known = _known(pair.script)
    if block not in known:
        # With its source, since the origins of its nodes count columns.
        known[block] = hash((block.span.of(pair.script.text), _of_fields(block, pair)))
    return known[block]


@cached_on_owner
def _known(owner: Pair | Script) -> dict[Anchor | Block, int]:
    """A script outlives edits to the problem, so it keeps its blocks' digests itself."""
    return {}
