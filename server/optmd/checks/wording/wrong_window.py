"""A rule about days in a row whose window is too short or too long."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.checks.structure.expansion import first_rows
from optmd.checks.structure.passage import Hit, Text, noun_slots, quoted
from optmd.checks.structure.shape import Shape, Subscript, rules_of
from optmd.explain.figures import label
from optmd.language.nouns import TIMES, head_of, plural, singular
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint",)


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    shapes = rules_of(pair, anchor)
    if len(shapes) != 1 or len({place.used.name for place in shapes[0].decided}) != 1:
        return
    for place in shapes[0].decided:
        noun, labels = place.axis.noun or "", place.axis.labels
        if (
            head_of(noun) in TIMES
            and place.role != "fixed"
            and labels
            and isinstance(labels[0], int)
        ):
            wanted = _wanted(quoted(anchor), noun)
            width = _width(pair, shapes[0], place) if wanted else 0
            if width > 1 and all(width != size for _, size in wanted):
                hit, size = wanted[0]
                message = (
                    f"The text says *{hit.quote}*, which takes a window of {label(size)}"
                    f" {plural(noun)}; the code looks at {width} at a time."
                )
                yield Finding("wrong-window", "warning", message)
            return


def _width(pair: Pair, shape: Shape, place: Subscript) -> int:
    """How many periods the widest row holds. 0 unless each row is a plain sum."""
    rows = first_rows(pair, shape.normal)
    if not all(row.body.is_linear and not row.when for row in rows):
        return 0
    if any(len({weight > 0 for weight in row.body.terms.values()}) > 1 for row in rows):
        return 0
    at = place.used.keys.index(place.key)
    return max((len({var.key[at] for var in row.body.linear}) for row in rows), default=0)


def _wanted(text: Text, noun: str) -> list[tuple[Hit, float]]:
    """To forbid more than 5 in a row, one looks at 6."""
    stretches = [hit for hit in text.all("any_stretch", **noun_slots(noun)) if hit.quantity]
    wanted = [(hit, hit.quantity.value) for hit in stretches if hit.quantity]
    for hit in text.all("in_a_row"):
        if not hit.quantity or any(hit.quantity is other.quantity for other in stretches):
            continue
        unit = {hit.phrase.text(at) for at in range(hit.words.start, hit.words.stop + 1)}
        if any(
            singular(word) in TIMES and singular(word) not in (head_of(noun), "night", "shift")
            for word in unit
        ):
            return []  # Hours in a row, where the code counts half-hour slots.
        cues = (cue for cue in text.all("at_most") if cue.phrase is hit.phrase)
        before = [cue for cue in cues if cue.words.stop == hit.words.start]
        if before:
            wanted.append((hit, hit.quantity.value + 1))
        elif text.find("banned") and len(text.quantities) == 1:
            wanted.append((hit, hit.quantity.value))
        else:
            return []
    return wanted
