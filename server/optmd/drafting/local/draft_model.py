"""A small LLM's model as it grows: each number tied to its place in the text, and what is left."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, utils

from optmd.drafting.local.facts import Fact, facts_of
from optmd.drafting.local.formula import (
    FormulaPart,
    is_same,
    is_trivial,
    names_in,
    parsed,
    parts_of,
    value_of,
)
from optmd.drafting.local.grammar import Line, Variable
from optmd.language.cues import cues_of
from optmd.language.mentions import affinity, synonym
from optmd.language.numbers import same
from optmd.language.sentences import Sentence
from optmd.language.words import phrase_of, stems_of_name
from optmd.problem.document import Problem

_FAITHFUL_QUOTE = 85  # Out of 100.
_SAME_TOPIC = 0.45
# Sentences that announce rules, explain one, ask the question, or say what every model assumes.
_NO_RULE_ITSELF = re.compile(
    r"[:?]$"
    r"|\b(?:certain|following|several|some) (?:\w+ )?(?:constraint|condition|requirement|rule)s"
    r"|^Th(?:is|ese) (?:ensures?|could|might|reflects?|represents?)\b"
    r"|\b[Nn]on-?negativ|\bbe negative|\bnegative (?:number|amount|quantit)"
)
_PREFERENCE = re.compile(r"\bprefer\w* .*\b(?:more|fewer|less)\b.* than\b")


@dataclass(frozen=True)
class NumberUse:
    """A number in a formula, tied to the fact of the text that gives it."""

    node: ast.expr  # A number, or a variable whose rate of 1 is in the text.
    part: FormulaPart
    fact: Fact


@dataclass(frozen=True, eq=False)
class DraftLine:
    """A line of the LLM's, parsed and tied to the text."""

    line: Line
    formula: ast.expr
    names: list[str]  # The variables in it.
    quoted: Sentence  # The sentence most like its quote.
    uses: tuple[NumberUse, ...]
    comparison: Fact | None

    @property
    def limit(self) -> Fact | None:
        """The fact behind a constraint's right-hand side or ratio."""
        ranked = (u.fact for role in ("limit", "factor") for u in self.uses if u.part.role == role)
        return None if self.line.goal else next(ranked, None)

    @property
    def facts(self) -> list[Fact]:
        return [use.fact for use in self.uses] + ([self.comparison] if self.comparison else [])

    @property
    def sentence(self) -> Sentence:
        return self.limit.sentence if self.limit else self.quoted

    @property
    def is_misquoted(self) -> bool:
        """Whether its limit is from a sentence other than its quote. Such lines lack terms."""
        limit = self.limit
        return limit is not None and not limit.is_cell and limit.sentence != self.quoted


class DraftModel:
    """The variables, the lines so far, and the facts that they must account for."""

    def __init__(self, problem: Problem, variables: Sequence[Variable]) -> None:
        self.problem = problem
        self.variables = variables
        self.names = [variable.name for variable in variables]
        self.facts = facts_of(problem, variables)
        self.switches = [variable.name for variable in variables if variable.is_switch]
        self.entries: list[DraftLine] = []
        self._restated: set[Fact] = set()

    @property
    def used(self) -> set[Fact]:
        return {fact for entry in self.entries for fact in entry.facts}

    def gaps(self) -> list[Fact]:
        """The facts that no line accounts for, the surest limits first."""
        used = self.used | self._restated
        unused = (fact for fact in self.facts if fact.is_required and fact not in used)
        gaps = [fact for fact in unused if not any(_restates(fact, other) for other in used)]
        return sorted(gaps, key=lambda fact: ("stated", "implied", "").index(fact.cue))

    def unquoted_rules(self) -> list[Sentence]:
        """Sentences that sound like rules, though no number or comparison was made out in them."""
        cited = {fact.sentence for fact in (*self.used, *self._restated)}
        cited |= {entry.quoted for entry in self.entries}
        return [s for s in self.problem.sentences if s not in cited and _sounds_like_a_rule(s)]

    def note_if_restated(self, gap: Fact, entry: DraftLine) -> None:
        """Closes a gap if the LLM, asked about it, repeated its line for a like limit."""
        for other in self.entries:
            if (
                (limit := other.limit)
                and is_same(other.formula, entry.formula)
                and (limit.values, limit.owner) == (gap.values, gap.owner)
                and limit.sentence != gap.sentence
                and (gap.owner or affinity(gap.topic, limit.topic) >= _SAME_TOPIC)
            ):
                self._restated.add(gap)

    def read(self, line: Line) -> DraftLine:
        formula, quoted = parsed(line.formula), self._quoted(line)
        uses = self._uses(line, formula, quoted)
        names, comparison = names_in(formula, self.names), None
        if not line.goal and not uses and len(names) > 1:
            own = (f for f in self.facts if f.quantity is None and f.sentence == quoted)
            comparison = next((fact for fact in own if fact not in self.used), None)
        return DraftLine(line, formula, names, quoted, uses, comparison)

    def is_new(self, entry: DraftLine) -> bool:
        """Whether the line adds a rule that the text asks for. A small LLM makes some up."""
        names = entry.names
        others = [other for other in self.entries if not other.line.goal]
        is_repeat = any(is_same(other.formula, entry.formula) for other in others)
        if not names or is_repeat or is_trivial(entry.formula):
            return False
        used = self.used
        is_fresh = any(fact not in used for fact in entry.facts)
        if entry.limit is None:
            is_faithful = _likeness(entry.line.quote, entry.quoted) >= _FAITHFUL_QUOTE
            needs_no_number = len(names) > 1 or names[0] in self.switches
            is_rule = is_faithful and needs_no_number and _sounds_like_a_rule(entry.quoted)
            return entry.comparison is not None or (is_rule and (is_fresh or not entry.uses))
        if any(f.cue and f not in used and f.sentence == entry.quoted for f in entry.facts):
            return True
        if entry.limit not in used:
            return entry.limit.is_required or bool(entry.limit.cue)
        siblings = [other for other in others if other.limit is entry.limit]
        is_shared = applies_to_each(entry.limit) or phrase_of(entry.sentence.text).has("separately")
        is_apart = all(names != other.names for other in siblings)
        return bool(siblings) and is_shared and (is_fresh or (is_apart and not entry.is_misquoted))

    def _quoted(self, line: Line) -> Sentence:
        """The sentence most like the line's quote, by its numbers as well as its words."""
        numbers = {word.quantity.value for word in phrase_of(line.quote).words if word.quantity}
        unused = set(self.facts) - self.used

        def score(sentence: Sentence) -> tuple[float, int]:
            own = {f.quantity.value for f in self.facts if f.sentence == sentence and f.quantity}
            fresh = {f.quantity.value for f in unused if f.sentence == sentence and f.quantity}
            bonus = 15 * ((numbers <= own) + (numbers <= fresh)) if numbers else 0
            return _likeness(line.quote, sentence) + bonus, sentence.number * bool(line.goal)

        return max((s for s in self.problem.sentences if s.kind != "heading"), key=score)

    def _uses(self, line: Line, formula: ast.expr, quoted: Sentence) -> tuple[NumberUse, ...]:
        """Ties each number of the formula to its likeliest fact. Rates are listed first."""
        # Limits choose first: their place is the surer.
        parts = sorted(parts_of(formula, self.names), key=lambda each: each[1].role == "rate")
        topic = dict.fromkeys(stems_of_name(line.quote), 0.5)
        topic |= dict.fromkeys(stems_of_name(line.label), 1.0)
        topic |= {synonym(word): weight for word, weight in topic.items()}
        topic["money"] = max(topic.get(word, 0) for word in ("money", "cost", "profit"))
        used, uses = self.used, list[NumberUse]()

        def score(fact: Fact, part: FormulaPart) -> float:
            is_rate = part.role == "rate"
            fit = (fact.owner == part.of) - (fact.owner not in (part.of, None))
            return (
                2 * (fact not in used)
                + 3 * fact.is_required
                + min(3, 2 * affinity(topic, fact.topic))
                + (2 if is_rate else 5) * (fact.sentence == quoted)
                + (3 * fit - 2 * (fact.cue == "stated") if is_rate else 2 * bool(fact.cue))
                + 0.5 * any(use.fact.sentence == fact.sentence for use in uses)
                - 4 * any(use.fact is fact for use in uses)
            )

        has_rates = any(part.role == "rate" and value_of(node) for node, part in parts)
        for node, part in parts:
            value = value_of(node)
            written = 1 if value is None else value
            candidates = [f for f in self.facts if any(same(written, abs(v)) for v in f.values)]
            if value is None:
                # "x + 2*y" has a rate of 1 only if the text gives x one.
                fresh = (f for f in candidates if f not in used and f.cue != "stated")
                candidates = [f for f in fresh if f.owner == part.of and has_rates and f.topic]
                candidates = [f for f in candidates if f.quantity and f.quantity.form == "digits"]
            elif value in (0, 1):
                candidates = [f for f in candidates if f.sentence == quoted and f.cue]
            # The second 60 of "60*60" turns hours into minutes.
            taken = [use.fact for use in uses if use.part == part]
            candidates = [f for f in candidates if f not in taken or len(f.values) > 1]
            if candidates:
                uses.append(NumberUse(node, part, max(candidates, key=lambda f: score(f, part))))
        return tuple(sorted(uses, key=lambda use: use.part.role != "rate"))


def applies_to_each(fact: Fact) -> bool:
    """Whether one number may limit several things: "at least 5 of each", "5 of A and of B"."""
    phrase = phrase_of(fact.words)
    is_list = any(word.text in ("both", "or", "and", "all") for word in phrase.words[1:])
    is_sum = phrase.has("together") or "between" in phrase.line
    return phrase.has("separately") or (is_list and len(phrase.numbers) == 1 and not is_sum)


def _restates(fact: Fact, used: Fact) -> bool:
    """Whether a fact only repeats one that a line has used."""
    return (
        fact.quantity is not None
        and fact.values == used.values
        and (fact.cue != "stated" or bool(used.cue or used.is_cell))
        and (
            fact.sentence != used.sentence or (fact.owner is not None and fact.owner == used.owner)
        )
        and (fact.owner == used.owner or None in (fact.owner, used.owner))
        and affinity(fact.topic, used.topic) >= _SAME_TOPIC
    )


def _likeness(quote: str, sentence: Sentence) -> float:
    scorers = (fuzz.partial_ratio, fuzz.token_set_ratio)
    scores = [scorer(quote, sentence.text, processor=utils.default_process) for scorer in scorers]
    return float(sum(scores)) / len(scores)


def _sounds_like_a_rule(sentence: Sentence) -> bool:
    phrase = phrase_of(sentence.text)
    if any(phrase.find(f"kinds.{kind}") for kind in ("whole", "fractional", "rounding")):
        return False
    if _NO_RULE_ITSELF.search(sentence.text):
        return False
    is_bound = any(not cue.is_noun for cue in cues_of(phrase))
    return is_bound or phrase.has("prohibition") or bool(_PREFERENCE.search(sentence.text))
