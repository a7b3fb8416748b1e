"""Finds the facts that a model must account for: the problem's numbers and comparisons."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import permutations

from optmd.algebra.polynomial import Var
from optmd.data.grid import grid_of, quantity_of_cell
from optmd.drafting.local.grammar import Variable
from optmd.language.comparisons import comparisons_of, rule_around
from optmd.language.cues import Limit, limits_of
from optmd.language.mentions import Family, Topic, amounts_in, mentioned, rates_among, topic_of
from optmd.language.nouns import singular, stem
from optmd.language.quantities import Quantity
from optmd.language.sentences import Sentence
from optmd.language.units import conversion, measure
from optmd.language.words import Phrase, phrase_of, stems_of_name, word_set
from optmd.problem.document import Problem

# "2 types of chair" counts the variables, and is no figure of the model.
_SORTS = frozenset(
    map(stem, ["types", "kinds", "sorts", "different", "ways", "options", "decimal"])
)
_LIMIT_HEADINGS = frozenset(
    map(stem, ["stock", "supply", "demand", *word_set("lower_names"), *word_set("upper_names")])
) - {"requir", "need"}
_LONGEST_CLAUSE = 30
_LARGEST_LABEL = 12
# The LLM may write the factors between these units itself. Code adds any factor that it omits.
_EVERYDAY_UNITS = frozenset(
    "second minute min hour hr mg milligram g gram kg kilogram ml milliliter millilitre liter"  # noqa: SIM905
    " litre cent $ dollar € euro ounce oz pound lb".split()
)
_US_WEIGHTS = {"pound": "lb", "ton": "short_ton"}  # Elsewhere they may be money and a tonne.


@dataclass(frozen=True, eq=False)
class Fact:
    """A number, or a comparison that has none: "more vans than cars"."""

    sentence: Sentence
    words: str  # The clause that states it, or its column's heading.
    quantity: Quantity | None = None
    cue: str = ""  # "stated" after "at most", "implied" after "has" or "needs".
    owner: str | None = None  # The variable that it seems to be said of.
    topic: Topic = field(default_factory=dict)
    is_required: bool = True
    sense: str = ""  # Of a stated limit: "<=", ">=" or "==".
    reference: str = ""  # The data reference to its cell.

    @property
    def is_cell(self) -> bool:
        return self.sentence.kind == "table"

    @property
    def value(self) -> float | None:
        if self.quantity is None:
            return None
        if self.quantity.unit == "%":
            return float(f"{self.quantity.value / 100:.12g}")
        return self.quantity.readings[-1] if self.quantity.form == "clock" else self.quantity.value

    @property
    def values(self) -> tuple[float, ...]:
        """The values that a formula may give it. "3:2" gives two; "20% more", 0.2 and 1.2."""
        if self.quantity is None or self.value is None:
            return ()
        if self.quantity.form == "ratio":
            return self.quantity.readings[:3]
        return (self.value, *self.quantity.readings[2:] * (self.quantity.unit == "%"))

    @property
    def unit(self) -> str:
        return singular(self.quantity.unit.lower().partition("/")[0]) if self.quantity else ""


def literal(value: float) -> str:
    """A number as a formula writes it. A third is "1/3"."""
    fraction = Fraction(value).limit_denominator(100)
    if round(value, 9) != value and abs(fraction - value) < 1e-12:
        return str(fraction)
    return format(Decimal(f"{value:.15g}"), "f")


def unit_factor(unit: str, into: str) -> float:
    """How many of `into` make one `unit`; 1 unless that is certain."""
    if {unit, into} & {"pound", "lb", "ounce", "oz"}:
        unit, into = _US_WEIGHTS.get(unit, unit), _US_WEIGHTS.get(into, into)
    dimension, _ = measure(unit) or ("", 0)
    # Shares have no dimension, and their values are fractions already.
    return (conversion(unit, into) or 1) if dimension else 1


def numbers_for(facts: Sequence[Fact]) -> list[str]:
    """The numbers that the grammar lets a formula hold."""
    values = {abs(value) for fact in facts for value in fact.values}
    written = {fact.quantity.unit.lower() for fact in facts if fact.quantity}
    units = {unit.removesuffix("s") for unit in written} & _EVERYDAY_UNITS
    factors = {size for pair in permutations(units, 2) if (size := unit_factor(*pair)) % 1 == 0}
    thirds = {float(text.partition("/")[2]) for text in map(literal, values) if "/" in text}
    return [literal(value) for value in sorted({0, 1, *values, *factors, *thirds})]


def facts_of(problem: Problem, variables: Sequence[Variable]) -> list[Fact]:
    family = _family(variables)
    facts = list(_cells(problem, family))
    prose = {s: phrase_of(s.text) for s in problem.sentences if s.kind == "prose"}
    owners = {(r.phrase, r.at): r.owner for r in rates_among([*prose.values()], family)}
    for sentence, phrase in prose.items():
        facts += _in_prose(sentence, phrase, family, owners)
    return facts


def _family(variables: Sequence[Variable]) -> Family:
    return tuple((Var(variable.name), stems_of_name(variable.name)) for variable in variables)


def _in_prose(
    sentence: Sentence,
    phrase: Phrase,
    family: Family,
    owners: Mapping[tuple[Phrase, int], Var | None],
) -> Iterator[Fact]:
    amounts = amounts_in(phrase, family)
    limits = {limit.at: limit for limit in limits_of(phrase)}
    for at, word in enumerate(phrase.words):
        limit, owner = limits.get(at), owners.get((phrase, at))
        if word.quantity is None:
            continue
        if limit is None or at not in amounts:
            # It looks like a name, as in "process 2", but "process 800 gems" is an amount.
            is_named = any(word.stem in words for _, words in family)
            is_amount = word.quantity.value > _LARGEST_LABEL and bool(word.quantity.unit)
            is_required = is_amount and not is_named
            yield Fact(sentence, _clause(phrase, at), word.quantity, is_required=is_required)
            continue
        topic = topic_of(phrase, family, at)
        # A label such as "Site_2" is one word in the text, and two in a variable's name.
        labelled = [var for var, _ in family if "_" in var.name and var.name in topic]
        owner = owner or (labelled[0] if len(labelled) == 1 else None)
        yield Fact(
            sentence,
            _clause(phrase, at),
            word.quantity,
            "" if limit.cue is None else "stated" if limit.stated else "implied",
            owner.name if owner else None,
            topic,
            _is_required(limit, owner, family),
            limit.cue.sense if limit.cue and limit.stated else "",
        )
    for each in comparisons_of(phrase):
        sides = [mentioned(phrase, family, side) for side in (each.subject, each.object)]
        has_number = any(at in rule_around(phrase, each.cue.words.start) for at in amounts)
        if not has_number and all(sides) and sides[0] != sides[1]:
            yield Fact(sentence, _clause(phrase, each.cue.words.start), cue="stated")


def _is_required(limit: Limit, owner: Var | None, family: Family) -> bool:
    quantity = limit.quantity
    if limit.stated:
        return quantity.value != 0
    is_aside = quantity.value == len(family) or not (limit.cue or owner)
    is_count = (quantity.form == "word" and is_aside) or stem(quantity.unit) in _SORTS
    is_tag = quantity.value < 20 and limit.phrase.text(limit.at - 2) == "("  # "(constraint 4)"
    is_tag &= limit.phrase.text(limit.at + 1) == ")"
    return not (is_count or is_tag) and quantity.value not in (0, 1)


def _clause(phrase: Phrase, at: int) -> str:
    """The words around a number, as far as the next: one half of "40 eggs and 70 rashers"."""
    clause = rule_around(phrase, at)
    start, stop = clause.start, clause.stop
    for position in clause:
        numbers = [n for n in phrase.numbers if start <= n < stop]
        is_between = numbers and numbers[0] < position < numbers[-1]
        if phrase.text(position) == "and" and is_between and "between" not in phrase.line:
            start, stop = (position + 1, stop) if position < at else (start, position)
    start += phrase.text(start) == "and"
    return phrase.quote(range(max(start, at - _LONGEST_CLAUSE), min(stop, at + _LONGEST_CLAUSE)))


def _cells(problem: Problem, family: Family) -> Iterator[Fact]:
    prose = [sentence.text for sentence in problem.sentences if sentence.kind == "prose"]
    for number, table in enumerate(problem.tables, 1):
        labels, *columns = grid_of(table).columns
        for column in columns:
            for label, text in zip(labels.texts, column.texts, strict=True):
                row_owner, column_owner = _named(label, family), _named(column.name, family)
                about = label if column_owner and not row_owner else column.name
                only, phrase = quantity_of_cell(text), phrase_of(text)
                among_words = [] if any(s in text for s in prose) else phrase.numbers
                reference = f"table({number}, row={label!r}, value={column.name!r})"
                can_fetch = only and label and labels.texts.count(label) == 1
                for quantity in [only] if only else map(phrase.amount, among_words):
                    yield Fact(
                        table.header,
                        about,
                        quantity,
                        cue="implied" if stems_of_name(about) & _LIMIT_HEADINGS else "",
                        owner=row_owner or column_owner,
                        topic=dict.fromkeys(stems_of_name(f"{label} {column.name}"), 1.0),
                        is_required=quantity.value not in (0, 1),
                        reference=reference if can_fetch else "",
                    )


def _named(label: str, family: Family) -> str | None:
    """The one variable whose name is most like a table's label."""
    shared = [len(words & stems_of_name(label)) for _, words in family]
    best = max(shared)
    return family[shared.index(best)][0].name if best and shared.count(best) == 1 else None
