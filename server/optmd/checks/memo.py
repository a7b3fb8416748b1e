"""Remembers work on an anchor for as long as nothing that the anchor rests on changes."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import TypeVar

from optmd.algebra.tree import Statement, names_in
from optmd.caching import WeakAttribute, cached_on_owner
from optmd.checks.lookups import home_of
from optmd.limits import MAX_REMEMBERED_ANCHORS
from optmd.link.anchors import Anchor, Pair

Result = TypeVar("Result")


def per_anchor(compute: Callable[[Pair, Anchor], Result]) -> Callable[[Pair, Anchor], Result]:
    """The result must hold no offsets into either file, since edits elsewhere move them."""
    results: dict[int, Result] = {}

    @wraps(compute)
    def remembered(pair: Pair, anchor: Anchor) -> Result:
        key = fingerprint(pair, anchor)
        try:
            return results[key]
        except KeyError:
            if len(results) > MAX_REMEMBERED_ANCHORS:
                results.clear()
        return results.setdefault(key, compute(pair, anchor))

    return remembered


def fingerprint(pair: Pair, anchor: Anchor) -> int:
    """Covers the block, its passages and tables, and the same for each symbol it depends on."""
    return _fingerprints(pair).of_anchor(anchor)


class _Fingerprints:
    pair = WeakAttribute[Pair]()

    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self.tables = {
            t.header.number: t.span.of(pair.problem.visible) for t in pair.problem.tables
        }
        self.files = hash(getattr(pair.evaluator.load, "version", None))
        self.anchors: dict[Anchor, int] = {}
        self.symbols: dict[str, int] = {}

    def of_anchor(self, anchor: Anchor) -> int:
        if anchor not in self.anchors:
            self.anchors[anchor] = hash(
                (self.files, self._own(anchor), self._used(anchor.block.statements))
            )
        return self.anchors[anchor]

    def _own(self, anchor: Anchor) -> int:
        block, marker, text = anchor.block, anchor.block.marker, self.pair.script.text
        # With its indent, since the places of its nodes count columns.
        source = text[text.rfind("\n", 0, block.code_span.start) + 1 : block.code_span.end]
        code = source, block.syntax
        said = marker.id, marker.flags, marker.quotes, marker.comments, *marker.attributes.items()
        statuses = tuple(passage.status for passage in anchor.passages)
        sentences = tuple((s.text, self.tables.get(s.number)) for s in anchor.sentences)
        return hash((code, said, statuses, sentences))

    def _used(self, statements: Iterable[Statement]) -> int:
        return hash(tuple((repr(s), *map(self._of_symbol, names_in(s))) for s in statements))

    def _of_symbol(self, name: str) -> int:
        if name not in self.symbols:
            self.symbols[name] = 0
            if symbol := self.pair.script.symbols.get(name):
                home = home_of(self.pair, name)
                own = home and self._own(home)
                self.symbols[name] = hash((own, symbol.about, self._used([symbol.statement])))
        return self.symbols[name]


@cached_on_owner
def _fingerprints(pair: Pair) -> _Fingerprints:
    return _Fingerprints(pair)
