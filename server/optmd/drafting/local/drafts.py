"""Turns lines into drafts of blocks. Each number becomes a parameter, copied from the text."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping

from optmd.algebra.rounding import denoised, whole_if_it_is
from optmd.drafting.draft import Draft
from optmd.drafting.local.draft_model import DraftLine, DraftModel, NumberUse
from optmd.drafting.local.facts import Fact, literal, unit_factor
from optmd.drafting.local.formula import FormulaPart, parts_of, value_of, with_nodes
from optmd.drafting.local.grammar import DOMAINS
from optmd.language.nouns import singular
from optmd.language.words import phrase_of, word_set
from optmd.script.reader.snippet import safe_name

# Gurobi has no strict comparison. The rule `strictness` shows the user where it would matter.
_INCLUSIVE = {ast.Lt: ast.LtE, ast.Gt: ast.GtE}
_BOUND_NAMES = {"max": "limit", "min": "minimum", "": "rule"}
_AFFIX = re.compile(r"^(max|min|total)(imum)?_|_(max|min|maximum|minimum|limit|range|constraint)$")


def variable_drafts(model: DraftModel, stating: Iterable[int]) -> Iterator[Draft]:
    """A draft for each variable. It quotes the goal, and the sentences `stating` its type."""
    questions = (entry.sentence.number for entry in model.entries if entry.line.goal)
    sentences = tuple(sorted({*stating, *questions}))
    for variable in model.variables:
        code = f"{variable.name} = {DOMAINS['yes/no' if variable.is_switch else variable.domain]}()"
        yield Draft(variable.name, sentences, code, about=variable.about)


class DraftBuilder:
    """Builds the drafts for each line, and gives its parameters unused names."""

    def __init__(self, model: DraftModel, taken: set[str]) -> None:
        """`taken` holds the ids and names that the script has already."""
        self._model = model
        self._taken = {*taken, *model.names}
        self._rates: dict[tuple[Fact, FormulaPart], str] = {}

    def keep(self, entry: DraftLine, names: Mapping[FormulaPart, list[str]]) -> None:
        """Records the parameters of a line that stays, so that later lines share its rates."""
        for use in entry.uses:
            if use.part.role == "rate" and len(names.get(use.part, ())) == 1:
                self._rates[use.fact, use.part] = names[use.part][0]

    def drafts(
        self,
        entry: DraftLine,
        doubt: str,
        id: str = "",
        names: Mapping[FormulaPart, list[str]] | None = None,
    ) -> list[Draft]:
        """The drafts of a line's parameters, then its own.

        A line that replaces a block keeps that block's `id`, and the `names` of its parameters.
        """
        spare = {part: list(own) for part, own in (names or {}).items()}
        parameters, swaps = [], {}
        for use in entry.uses:
            name = self._rates.get((use.fact, use.part))
            if name is None or name in spare.get(use.part, ()):
                name = spare[use.part].pop(0) if spare.get(use.part) else self._name(entry, use)
                parameters.append(_parameter(name, use))
            if use.part.role == "rate":
                self._rates[use.fact, use.part] = name
            swaps[use.node] = self._term(entry, use, name)
        formula = with_nodes(entry.formula, swaps)
        numbers = [use.fact.sentence.number for use in entry.uses]
        stating = entry.sentence.number
        sentences = (*sorted(set(numbers) - {stating}), stating)
        if entry.line.goal:
            id = id or self._fresh(entry.line.label, f"total_{entry.line.label}")
            code = f"{entry.line.goal}({ast.unparse(formula)})"
            return [*parameters, Draft(id, sentences, code, doubt=doubt)]
        assert isinstance(formula, ast.Compare)
        sides = [formula.left, *formula.comparators]
        code = "\n".join(
            ast.unparse(ast.Compare(left, [_INCLUSIVE.get(type(op), type(op))()], [right]))
            for left, op, right in zip(sides, formula.ops, sides[1:], strict=False)
        )
        shares = sum(other.sentence == entry.sentence for other in self._model.entries) > 1
        focus = _focus(entry) if shares else ""
        id = id or self._constraint_id(entry)
        return [*parameters, Draft(id, sentences, code, focus=focus, doubt=doubt)]

    def _constraint_id(self, entry: DraftLine) -> str:
        bounds = {use.part.of for use in entry.uses if use.part.role != "rate"}
        ending = _BOUND_NAMES[next(iter(bounds))] if len(bounds) == 1 else "range"
        return self._fresh(entry.line.label, f"{entry.line.label}_{ending}")

    def _name(self, entry: DraftLine, use: NumberUse) -> str:
        label = _AFFIX.sub("", entry.line.label)
        if use.part.role != "rate":
            is_ratio = use.part.role == "factor" and not label.endswith(("share", "ratio"))
            kind = "share" if is_ratio and (use.fact.value or 1) < 1 else "ratio"
            stated = {"<=": "max", ">=": "min"}.get(use.fact.sense)
            lead = stated or use.part.of or ("fixed" if entry.line.goal else "required")
            return self._fresh(f"{lead}_{label}{f'_{kind}' * is_ratio}")
        if sum(other.part == use.part for other in entry.uses) > 1:
            label = _subject(use.fact) or label  # The price and the cost of "(19 - 11)*assam".
        *start, last = use.part.of.split("_")
        return self._fresh(f"{label}_per_{'_'.join([*start, singular(last)])}")

    def _fresh(self, *choices: str) -> str:
        numbered = (f"{choices[-1]}_{count}" for count in range(2, len(self._taken) + 3))
        name = next(n for n in (*map(safe_name, choices), *numbered) if n not in self._taken)
        self._taken.add(name)
        return name

    def _term(self, entry: DraftLine, use: NumberUse, name: str) -> ast.expr:
        """The parameter as it stands in the formula, with any sign or change of unit."""
        term: ast.expr = ast.Name(name)
        if use.fact.reference and use.fact.unit == "%":
            term = ast.BinOp(term, ast.Div(), ast.Constant(100))
        if (use.fact.value or 0) < 0:
            term = ast.UnaryOp(ast.USub(), term)  # The formula has the sign, and so has the text.
        if isinstance(use.node, ast.Name):
            return ast.BinOp(term, ast.Mult(), ast.Name(use.node.id))
        units = {other.fact.unit for other in entry.uses if other.part.role == "rate"}
        numbers = sum(bool(value_of(node)) for node, _ in parts_of(entry.formula, entry.names))
        if use.part.role == "limit" and len(units) == 1 and numbers <= len(entry.uses):
            # Hours against rates in minutes, and the LLM wrote no factor of its own.
            factor = unit_factor(use.fact.unit, units.pop())
            if factor != 1:
                operator = ast.Mult() if factor > 1 else ast.Div()
                size = whole_if_it_is(denoised(max(factor, 1 / factor), 12))
                return ast.BinOp(term, operator, ast.Constant(size))
        return term


def _parameter(name: str, use: NumberUse) -> Draft:
    written = value_of(use.node) or 1
    value = min(use.fact.values, key=lambda each: abs(abs(each) - written))
    code = f"{name} = {use.fact.reference or literal(value)}"
    return Draft(name, (use.fact.sentence.number,), code)


def _subject(fact: Fact) -> str:
    """The word that says what a number is: the first of its heading, or the last before it."""
    words = phrase_of(fact.words).words
    places = (at for at, w in enumerate(words) if w.quantity and w.quantity.value == fact.value)
    near = words if fact.is_cell else words[: next(places, 0)][::-1]
    longer = (w.text for w in near if re.fullmatch("[a-z]{3,}", w.text))
    return next((singular(word) for word in longer if word not in word_set("empty")), "")


def _focus(entry: DraftLine) -> str:
    """The sentence's own words for the LLM's quote, or else for the limit."""
    text, quote = entry.sentence.text, entry.line.quote
    start = text.lower().find(quote.lower())
    if start >= 0:
        return text[start : start + len(quote)]
    fact = entry.limit or entry.comparison
    return fact.words if fact else ""
