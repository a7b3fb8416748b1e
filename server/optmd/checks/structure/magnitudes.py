"""A part of the objective that dwarfs the rest, or is dwarfed, where figures come in two units."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from optmd.algebra import tree
from optmd.checks.structure.bounds import Bounds, costs_of
from optmd.language.units import measure
from optmd.link.anchors import Anchor, Pair

# The parts of a right objective may differ by a factor of a hundred or two.
WIDEST_GAP = 300
_WORD = re.compile(r"(?<=\d)k\b|[$€£]000|k?[$€£]k?|per cent|[A-Za-z]{2,}")


def out_of_scale(pair: Pair, anchor: Anchor, bounds: Bounds) -> Iterator[str]:
    """A penalty may rightly dwarf the costs, so a gap alone shows nothing."""
    parts: Counter[str] = Counter()
    for var, cost in costs_of(pair).items():
        parts[var.name] += abs(cost) * bounds.upper.get(var, math.inf)  # type: ignore[assignment]
    ordered = [name for name, size in parts.most_common() if 0 < size < math.inf]
    for large, small in pairwise(ordered):
        gap = parts[large] / parts[small]
        if gap >= WIDEST_GAP and (units := _two_units(pair, anchor)):
            yield (
                f"`{tree.Name(large).spelling}` can add some {float(f'{gap:.1g}'):,.0f} times as"
                f" much to the objective as `{tree.Name(small).spelling}` can, and the figures"
                f" come in both {units[0]} and {units[1]}. A conversion may be missing."
            )
            return


def _two_units(pair: Pair, anchor: Anchor) -> tuple[str, str] | None:
    """Two sizes of one measure, in the passages, markers or names of the objective's figures."""
    sources = [anchor, *(pair.by_id[name] for name in sorted(pair.inputs(anchor)))]
    texts = [
        text
        for each in sources
        if each.kind != "variable"
        for text in (
            *each.block.marker.quotes,
            each.block.code,
            *each.block.marker.attributes.values(),
        )
    ]
    sizes: dict[str, dict[float, str]] = defaultdict(dict)
    for word in _WORD.findall(" ".join(texts)):
        is_scale = word == "k" or word.endswith(("000", "thousand", "thousands"))
        kind, size = ("money", 1e3) if is_scale else measure(word) or ("", 0)
        if kind not in ("", "time", "calendar"):
            sizes[kind][size] = word
    return next(((s[min(s)], s[max(s)]) for s in sizes.values() if max(s) >= 100 * min(s)), None)
