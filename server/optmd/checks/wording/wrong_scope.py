"""The text limits each one and the code their total, or the other way round."""

from collections.abc import Iterator
from itertools import pairwise

from optmd.algebra import tree
from optmd.algebra.terms import binary, reference
from optmd.checks.finding import Finding
from optmd.checks.lookups import in_english
from optmd.checks.structure.passage import (
    Hit,
    Text,
    around,
    named_with,
    noun_slots,
    quoted,
    siblings,
    spelled,
)
from optmd.checks.structure.shape import Shape, Subscript, multiplied_out, rules_of
from optmd.language.nouns import PEOPLE, TIMES, head_of, plural, spoken
from optmd.language.numbers import gives
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint",)
_PERIODS = {"daily": "day", "nightly": "day"}
MOST_NAMED_TOGETHER = 4


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    if not in_english(pair, anchor):
        return
    others = [other for other in siblings(pair, anchor) if other.kind == "constraint"]
    shapes = rules_of(pair, anchor)
    if any(isinstance(statement, tree.Declare) for statement in anchor.block.statements):
        # The statements that tie a helper variable to the others are not what the text words.
        shapes = [shape for shape in shapes if len({p.used.name for p in shape.decided}) == 1]
    if any(other.block.unreadable for other in others) or not any(s.decided for s in shapes):
        return
    rule = _Rule(anchor, shapes, [shape for other in others for shape in rules_of(pair, other)])
    # None of them is the same as none in all.
    if rule.is_a_ban:
        return
    nouns = sorted({noun for place in rule.places for noun in place.nouns})
    tests = (_counts_them, _totals_them, _shares_a_supply, _limits_each)
    reasons = (test(rule, noun) for test in tests for noun in nouns)
    if message := next(filter(None, reasons), None) or _limits_a_group(rule):
        yield Finding("wrong-scope", "warning", message)


class _Rule:
    """A block beside its passage. `others` are the rules that share one of its sentences."""

    def __init__(self, anchor: Anchor, shapes: list[Shape], others: list[Shape]) -> None:
        self.text, self.context = quoted(anchor), around(anchor)
        self.shapes, self.others = shapes, others
        self.places = [place for shape in shapes for place in shape.decided]
        self.numbers = [number for shape in shapes for number in shape.numbers]
        self.sides = [(shape, side) for shape in shapes for side in shape.sides]
        self.variables = [
            (shape, used)
            for shape in shapes
            for used in shape.references
            if shape.is_variable(used.name)
        ]
        self.has_one_variable = len(self.variables) == len(shapes)
        self.is_alone = self.has_one_variable and all(p.role != "summed" for p in self.places)
        terms = (term for _, side in self.sides for term in multiplied_out(side))
        self.is_weighted = any(term.clauses and len(term.factors) > 1 for term in terms)
        comparisons = [(shape, each) for shape in shapes for each in shape.comparisons()]
        self.is_a_ceiling = all(
            each.op != "=="
            and not shape.figures.is_decided(each.right if each.op == "<=" else each.left)
            for shape, each in comparisons
        )
        self.is_a_ban = any(side == tree.Const(0) for _, side in self.sides)

    def of(self, noun: str) -> list[Subscript]:
        return [place for place in self.places if noun in place.nouns]

    def takes_each(self, noun: str) -> bool:
        """With `x[t] + x[t + 1]` it takes more than one at a time."""
        keys = {place.key for place in self.of(noun)}
        return {place.role for place in self.of(noun)} == {"each"} and len(keys) <= len(self.shapes)

    def sums(self, noun: str) -> bool:
        """A window is a sum too, but there is one for each day."""
        repeats = any(s.indices[index].noun == noun for s in self.shapes for index in s.for_all)
        return {place.role for place in self.of(noun)} == {"summed"} and not repeats

    def is_left_to_others(self, role: str, noun: str) -> bool:
        places = (place for shape in self.others for place in shape.decided)
        return any(place.role == role and noun in place.nouns for place in places)

    def owns(self, hit: Hit, after_its_number: bool) -> bool:
        """In a shared sentence, the words may go with another rule's number."""
        quantity = hit.before() if after_its_number else hit.preceding()
        if not quantity or any(gives(quantity, number, signed=False) for number in self.numbers):
            return True
        return not self.others and len(self.text.quantities) == 1

    def has_the_limit(self, hit: Hit) -> bool:
        """In "8 hours in any week", 8 stands alone in the code; a rate would multiply."""
        values = (shape.figures.peek_if_cheap(side) for shape, side in self.sides)
        figures = (value for value in values if isinstance(value, int | float))
        return any(hit.quantity and gives(hit.quantity, figure, signed=False) for figure in figures)


def _counts_them(rule: _Rule, noun: str) -> str | None:
    """A limit of 4 stores needs a count of stores."""
    slots = noun_slots(noun)
    is_yes_or_no = all(binary(used.node, shape.symbols) for shape, used in rule.variables)
    if not (is_yes_or_no and rule.takes_each(noun)) or rule.is_left_to_others("summed", noun):
        return None
    sizes = [len(place.axis.labels) for place in rule.of(noun)]
    for hit in rule.text.all("counted", **slots):
        is_their_number = any(
            hit.quantity and gives(hit.quantity, size, signed=False) for size in sizes
        )
        is_a_span = head_of(noun) in TIMES and noun != "shift"
        if rule.has_the_limit(hit) and not (
            is_their_number or is_a_span or rule.context.find("each", **slots)
        ):
            return (
                f"The text counts {plural(noun)} (*{hit.quote}*); the code has a rule for each"
                f" {noun} and never counts them."
            )
    return None


def _totals_them(rule: _Rule, noun: str) -> str | None:
    slots = noun_slots(noun)
    if not rule.takes_each(noun) or rule.is_left_to_others("summed", noun):
        return None
    is_cumulative = any(named_with(place.used.name, "totals") for place in rule.of(noun))
    # A limit that differs from one to the next cannot be meant for their total.
    differs = any(
        p.used.node == side and noun in p.nouns and p not in s.decided
        for s, side in rule.sides
        for p in s.places
    )
    if is_cumulative or differs or rule.context.find("uniform"):
        return None
    hits = list(rule.text.all("total_over", **slots))
    if head_of(noun) in TIMES:
        hits += [hit for hit in rule.text.all("total_in_time") if not hit.quote.endswith(noun)]
    if rule.is_alone and not rule.context.find("any_each"):
        hits += rule.text.all("total")
    for shape in rule.shapes:
        for axis in (shape.indices[index] for index in shape.for_all):
            if axis.noun == noun and 1 < len(axis.labels) <= MOST_NAMED_TOGETHER:
                names = "|".join(spelled(str(label)) for label in axis.labels)
                hits += rule.text.all("named_together", name=f"(?:{names})")
    # "Across all shifts we need 2" may as well mean on each.
    if not (rule.is_a_ceiling or (rule.has_one_variable and rule.text.find("adds_up"))):
        return None
    for hit in () if rule.context.find("each_alone") else hits:
        is_also_each = any(_share_a_number(each, hit) for each in rule.context.all("each", **slots))
        if rule.owns(hit, after_its_number=True) and not is_also_each:
            return (
                f"The text limits a total (*{hit.quote}*); the code limits each {noun} on its own."
            )
    return None


def _share_a_number(each: Hit, total: Hit) -> bool:
    """A cue that comes before every number speaks of them all."""
    first, second = each.preceding(), total.before()
    return not (first and second) or first.text == second.text


def _shares_a_supply(rule: _Rule, noun: str) -> str | None:
    """A plant's capacity is for all its markets together, which the text need hardly say."""
    if not (rule.has_one_variable and rule.takes_each(noun)) or head_of(noun) in TIMES:
        return None
    is_each = rule.context.find("each", **noun_slots(noun)) and not rule.is_left_to_others(
        "each", noun
    )
    (shape, decided), *_ = rule.variables
    if is_each or binary(decided.node, shape.symbols) or shape.axes.is_pair(decided.name):
        return None
    limits = [used for _, side in rule.sides if (used := reference(side))]
    for limit in limits if len(limits) == 2 else ():
        nouns = {each for place in shape.places if place.used == limit for each in place.nouns}
        is_named = named_with(limit.name, "supplies") and not named_with(limit.name, "each")
        if (
            limit != decided
            and is_named
            and nouns
            and noun not in nouns
            and nouns.isdisjoint(TIMES)
        ):
            if any(limit.name == used.name for other in rule.others for used in other.references):
                return None
            return (
                f"The {spoken(limit.name)} is one figure for each {min(nouns)}; the code applies it"
                f" to each {noun} on its own, and not to their total."
            )
    return None


def _limits_each(rule: _Rule, noun: str) -> str | None:
    if not rule.sums(noun) or rule.is_left_to_others("each", noun) or rule.context.find("uniform"):
        return None
    slots, text = noun_slots(noun), rule.text
    hits = [hit for hit in text.all("each_limit", **slots) if rule.has_the_limit(hit)]
    # With "each table takes 3 hours" the sum is right.
    excuses = (rule.context.find(cue, **slots) for cue in ("any_total", "counted", "second_rule"))
    if not (rule.is_weighted or any(excuses)):
        hits += [hit for hit in text.all("each", **slots) if hit.is_at_an_end]
        hits += text.all("each_person") if head_of(noun) in PEOPLE else []
        for hit in text.all("each_period"):
            adverb = hit.quote.lower()
            hits += [hit] if _PERIODS.get(adverb, adverb.removesuffix("ly")) == noun else []
    with_the_limit = [p for p in text.phrases if any(map(Text(p.source).states, rule.numbers))]
    for hit in hits:
        is_about_it = hit.phrase in with_the_limit or not with_the_limit
        if is_about_it and rule.owns(hit, after_its_number=False):
            return (
                f"The text is about each {noun} (*{hit.quote}*); the code adds all"
                f" {plural(noun)} together."
            )
    return None


def _limits_a_group(rule: _Rule) -> str | None:
    """A limit on each sector that the code puts on each of its members."""
    shape, hit = rule.shapes[0], rule.text.find("each_group")
    if not (hit and rule.is_alone) or rule.others or len(rule.shapes) > 1:
        return None
    word = hit.phrase.text(hit.words.stop - 1)
    for loops in pairwise(shape.loops):
        match loops:
            case tree.For(tree.Name() as group), tree.For(tree.Name(index), members):
                member = shape.indices[index].noun
                is_meant = word == shape.indices[group.id].noun or word[0] == group.spelling
                is_nested = group.id in tree.names_in(members)
                if member and is_meant and is_nested and not rule.context.mentions(spelled(member)):
                    return (
                        f"The text limits each {word} (*{hit.quote}*); the code limits each"
                        f" {member} in it on its own."
                    )
    return None
