"""The code names one item and the text another, or the code leaves one of the text's items out."""

from collections.abc import Iterator

from optmd.algebra import tree
from optmd.checks.finding import Finding, Repair, finding_at
from optmd.checks.lookups import in_english
from optmd.checks.structure.passage import (
    around,
    known,
    noun_slots,
    quoted,
    siblings,
    spelled,
)
from optmd.checks.structure.shape import Shape, Subscript, rules_of, shapes_of
from optmd.explain.figures import is_scalar, label
from optmd.language.nouns import TIMES, head_of
from optmd.language.numbers import is_number
from optmd.language.words import stems_of_name
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint",)
MOST_LABELS_SOUGHT = 60
FEW_NUMBERS = 2


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    if not in_english(pair, anchor):
        return
    shapes, others = rules_of(pair, anchor), siblings(pair, anchor)
    fixed = [(shape, place) for shape in shapes for place in shape.decided if place.role == "fixed"]
    if not 0 < len(fixed) <= MOST_LABELS_SOUGHT or any(other.block.unreadable for other in others):
        return
    family = [*shapes, *(shape for other in others for shape in shapes_of(pair, other))]
    taken = {value for shape in family for value in _labels_in(shape)}
    for shape, place in fixed:
        value = shape.figures.peek(place.key)
        repair = None
        # A parameter such as `depot` may be all that the text calls its label.
        if isinstance(value, str) and not isinstance(place.key, tree.Name):
            message, wanted = _named(anchor, shape, place, value, taken)
            if wanted and sum(p.key == place.key for s in shapes for p in s.places) == 1:
                repair = Repair(
                    f"Use {wanted}, as the text does", ((place.key, tree.Const(wanted)),)
                )
        else:
            is_plain = is_number(value) and not shape.figures.is_private(shape.statement)
            message = _numbered(anchor, place, value, taken) if is_plain else None
        if message:
            yield finding_at(pair, place.key, "wrong-label", message, repair)
            return


def _labels_in(shape: Shape) -> Iterator[object]:
    for place in shape.places:
        if place.role == "fixed" and is_scalar(value := shape.figures.peek(place.key)):
            yield value
    for part in tree.walk(shape.statement):
        if isinstance(part, tree.Const) and isinstance(part.value, str):
            yield part.value
    # A loop over some of the labels names them too; one over all of them names none.
    wholes = {place.axis.labels for place in shape.places}
    for labels in (axis.labels for axis in shape.indices.values() if axis.labels not in wholes):
        yield from (each for each in labels if isinstance(each, str) or len(labels) <= FEW_NUMBERS)


def _named(
    anchor: Anchor, shape: Shape, place: Subscript, value: str, taken: set[object]
) -> tuple[str | None, str | None]:
    """What is amiss, and the label to use where there is just one."""
    text, sentences = quoted(anchor), around(anchor)
    spare = [str(each) for each in place.axis.labels[:MOST_LABELS_SOUGHT] if each not in taken]
    absent = [each for each in spare if text.has_label(each)]
    # A label such as `large_truck` may be just "large ones" in the text.
    is_said = sentences.has_label(value) or (
        len(value) > 1 and any(stems_of_name(value) & phrase.stems for phrase in sentences.phrases)
    )
    is_a_duty = head_of(place.axis.noun) in known("duties")
    unsaid = [each for each in spare if not sentences.has_label(each)]
    if is_a_duty and unsaid and not is_said and sentences.find("time_off"):
        return f"The text asks for time off; the code rules out {value} but not {unsaid[0]}.", None
    # With the total to hand, a limit on some can be written as one on all the rest.
    has_the_total = any(p.role == "summed" and p.axis == place.axis for p in shape.decided)
    if not absent or (has_the_total and not (unsaid or is_said)):
        return None, None
    if hits := [hit.quote.lower() for hit in sentences.all("left_out")]:
        # "Only" puts the rule on the label that it names, or else on all the others.
        sets = getattr(shape.symbols[place.used.name].statement, "sets", ())
        is_whole = len(sets) == len(place.used.keys)
        if is_said or absent[1:] or not (unsaid and is_whole and hits == ["only"]):
            return None, None
        return (
            f"The text singles out *{absent[0]}*; the code has {label(value)}, and neither"
            f" {absent[0]} nor {unsaid[0]}."
        ), None
    if not is_said:
        message = f"The text speaks of *{absent[0]}*; the code has {label(value)} instead."
        return message, absent[0] if len(absent) == 1 else None
    # In "we make bolts and nuts, and at least 5 bolts" the list is not what the rule is about.
    for other in absent if text.mentions(spelled(value)) == 1 else ():
        for first, second in ((value, other), (other, value)):
            if hit := text.find("joined", first=spelled(first), second=spelled(second)):
                return f"The text says *{hit.quote}*; the code leaves out {other}.", None
    return None, None


def _numbered(anchor: Anchor, place: Subscript, value: float, taken: set[object]) -> str | None:
    noun, labels = place.axis.noun, place.axis.labels
    if not (noun and place.axis.is_complete):
        return None
    text, slots = quoted(anchor), noun_slots(noun)
    # Where the code counts from 0, week 6 of the text is week 5 of the code.
    offset = int(labels[0] == 0)
    numbered = [hit for hit in text.all("numbered", **slots) if hit.quantity]
    if any(hit.quantity and hit.quantity.value == 0 for hit in numbered):
        return None
    wanted = [(hit, hit.quantity.value - offset) for hit in numbered if hit.quantity]
    if head_of(noun) in TIMES:
        # The start of one week is the end of another.
        wanted = [] if around(anchor).find("opening") else wanted
        wanted += [(hit, labels[-1]) for hit in text.all("last", **slots) if not numbered]
    if not wanted or any(number not in labels for _, number in wanted):
        return None
    numbers = {number for _, number in wanted}
    if numbers <= taken or value in numbers:
        return None
    counting = ", counting from 0" if offset else ""
    hit = next(hit for hit, number in wanted if number not in taken)
    return f"The text says *{hit.quote}*; the code has {noun} {label(value)}{counting}."
