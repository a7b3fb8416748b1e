"""When a parameter's value, which its sentences do not give, may yet be right."""

from optmd.caching import query
from optmd.checks.lookups import in_english
from optmd.checks.matching.abstention import accounts_of, may_give
from optmd.checks.memo import remembered
from optmd.language.numbers import is_plain_number
from optmd.language.words import stems_of_name
from optmd.link.anchors import Anchor, Pair
from optmd.link.tracing.values import traces_of


@query
def may_be_right(pair: Pair, anchor: Anchor) -> bool:
    values, stated, words = _untraced(pair, anchor)
    if not values:
        return False
    accounts = accounts_of(pair)
    passage = [accounts.stage.phrase(sentence) for sentence in anchor.sentences]
    own = [number for number in accounts.numbers if number.phrase in passage]
    # A value that the passage has for something else was copied, and not worked out.
    if all(any(value == number.quantity.value for number in own) for value in values):
        return not in_english(pair, anchor)
    unused = [
        number for number in own if f" {number.quantity.text} " in f" {stated} " or not stated
    ]
    distant = [number for number in accounts.within_reach(anchor) if number.phrase not in passage]
    amounts = [number.quantity for number in distant]
    return (
        not in_english(pair, anchor)
        or not all(accounts.knows_the_unit(number, words) for number in unused)
        or (len(values) == 1 and any(n.may_be_multiplied(values[0], words) for n in unused))
        or any(accounts.is_defined(number, distant) for number in unused)
        or all(any(may_give(n.quantity, amounts, value, False) for n in unused) for value in values)
    )


@remembered
def _untraced(pair: Pair, anchor: Anchor) -> tuple[tuple[float, ...], str, frozenset[str]]:
    """The values that differ, what the text has instead, and the script's words for them."""
    traces = [trace for trace in traces_of(pair, anchor) if trace.source == "text"]
    differing = [t for trace in traces for t in trace.traced if t.status in ("wrong", "absent")]
    names = [trace.define.name for trace in traces]
    labels = [str(part) for trace in traces for t in trace.traced for part in t.entry.key]
    words = stems_of_name(
        " ".join([*names, *labels, anchor.block.marker.attributes.get("unit", "")])
    )
    values = tuple(abs(t.entry.value) for t in differing if is_plain_number(t.entry.value))
    return values, " ".join(t.stated for t in differing).strip(), words
