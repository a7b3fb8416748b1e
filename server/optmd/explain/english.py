"""Statements as English sentences, followed by the values that they rest on."""

import re
from collections.abc import Sequence

from optmd.algebra import tree
from optmd.algebra.normal import inline
from optmd.algebra.terms import (
    as_comparison,
    binary,
    idle_indices,
    lists_figures,
    parts_of,
    reference,
)
from optmd.algebra.tree import Const, Expr, Name, Statement
from optmd.explain.axes import Axes
from optmd.explain.figures import Figures, unit_words
from optmd.explain.loops import tidied
from optmd.explain.maths import is_infinite
from optmd.explain.notation import plain
from optmd.explain.phrases import Phrases
from optmd.explain.quantifiers import loop_words
from optmd.explain.relations import requirement
from optmd.explain.sources import source_of
from optmd.language.comments import fact_in
from optmd.language.lists import listing
from optmd.language.nouns import is_symbolic, spoken
from optmd.language.numbers import is_number

# A parameter's own meaning is what its values are verified by, so it shows more of them.
MOST_VALUES_OF_A_PARAMETER = 80
MOST_VALUES_IN_A_NOTE = 18
MOST_NOTES = 12
_TYPES = {
    "C": "any number, fractions allowed",
    "I": "a whole number",
    "B": "yes or no",
    "S": "either 0 or any number",
    "N": "either 0 or a whole number",
}


def english_of(statements: Sequence[Statement], figures: Figures) -> tuple[str, str]:
    """The sentences, and notes on the symbols in them. The statements must be in normal form."""
    axes = Axes(figures)
    mentioned: dict[str, None] = {}
    sentences = [_Sentence(statement, axes, mentioned).text() for statement in statements]
    explained = {s.name for s in statements if isinstance(s, tree.Define | tree.Declare)}
    direct = set(mentioned)
    words_used = _content_words(" ".join(sentences)) | {"if", "whether", "is"}
    notes: list[str] = []
    while len(notes) < MOST_NOTES and (
        name := next((n for n in mentioned if n not in explained), "")
    ):
        explained.add(name)
        symbol = figures.symbols[name]
        if fact_in(symbol.about) and _content_words(symbol.about) <= words_used:
            continue
        if symbol.role == "variable":
            noun = spoken(name) if fact_in(symbol.about) else axes.noun(name).removeprefix("the ")
            notes += (
                [f"{noun}: {facts}"] if (facts := ", ".join(_unit_and_remark(name, axes))) else []
            )
        elif name in direct or symbol.role == "parameter":
            note = _Sentence(inline(symbol.statement, figures.symbols), axes, mentioned)
            notes.append(note.text(MOST_VALUES_IN_A_NOTE))
    return " ".join(map(_as_sentence, sentences)), " ".join(map(_as_sentence, notes))


def _as_sentence(text: str) -> str:
    keeps_case = is_symbolic(re.split(r"[ :,\[]", text)[0])
    return (text if keeps_case else text[0].upper() + text[1:]) + "."


def _remark(name: str, axes: Axes) -> str:
    """The symbol's comment, unless it already serves as its noun."""
    return "" if axes.commented_noun(name) else plain(axes.symbols[name].about)


def _unit_and_remark(name: str, axes: Axes) -> list[str]:
    """The symbol's unit and comment, where its noun does not already say them."""
    unit = unit_words(axes.symbols[name].unit)
    adds_something = unit and unit not in axes.noun(name).split()
    return list(filter(None, [f"in {unit}" if adds_something else "", _remark(name, axes)]))


def _content_words(text: str) -> set[str]:
    """The words of a text that carry meaning."""
    return set(re.findall(r"\w\w+", text)) - {"the", "that", "this", "whole"}


def _bracketed(*parts: str) -> str:
    return f" ({', '.join(filter(None, parts))})" if any(parts) else ""


class _Sentence:
    """Writes one statement.

    A declaration or a table's definition is first recast as a constraint, on a made-up call
    "declare" or "define", so that all loops are worded in one way.
    """

    def __init__(self, statement: Statement, axes: Axes, mentioned: dict[str, None]) -> None:
        self.axes, self.figures, self.symbols = axes, axes.figures, axes.symbols
        match statement:
            case tree.Declare():
                self.declared = statement
                statement = _each_of(statement, axes)
            case tree.Define(name, tree.Comprehension("dict", element, clauses, Expr() as key)):
                entry = tree.Index(Name(name), parts_of(key))
                statement = tree.Constraint(tree.Call("define", (entry, element)), clauses)
        self.statement = tidied(statement, axes)
        self.phrases = Phrases(self.statement, axes, mentioned)
        self.scope, self.say = self.phrases.scope, self.phrases.say

    def text(self, most: int = MOST_VALUES_OF_A_PARAMETER) -> str:
        match self.statement:
            case tree.Define():
                return self.definition(self.statement, most)
            case tree.Constraint(tree.Call("define", (entry, element)) as both, clauses) if (
                used := reference(entry)
            ):
                what = (
                    self.axes.noun(used.name)
                    + self.scope.subscript_words(used)
                    + self.aside(used.name)
                )
                return self.for_each(clauses, f"{what} is {self.say(element)}", both)
            case tree.Constraint(tree.Call("declare", (entry,)), clauses):
                return self.for_each(clauses, self.declaration(entry), entry)
            case tree.Constraint(relation, clauses):
                return self.for_each(clauses, requirement(self.phrases, relation), relation)
            case tree.Setting(variable, _, value, clauses):
                whole = tree.Collection("tuple", (variable, value))
                return self.for_each(clauses, self.setting(self.statement), whole)
            case tree.Objective(value, sense, _, priority, weight):
                ranks = {"priority": priority, "weight": weight}
                given = [f"{name} {self.say(rank)}" for name, rank in ranks.items() if rank]
                among = f" (one of several objectives, with {listing(given)})" if given else ""
                return f"{'minimise' if sense == 'min' else 'maximise'} {self.say(value)}{among}"
        raise TypeError(f"No sentence for {type(self.statement).__name__}.")

    def aside(self, name: str, called: str = "") -> str:
        return _bracketed(called, *_unit_and_remark(name, self.axes))

    def for_each(self, clauses: Sequence[tree.Clause], text: str, body: Expr) -> str:
        members = loop_words(self.scope, clauses, many=False)
        if not tree.loops_in(clauses):
            return f"provided{members.removeprefix(' where')}, {text}" if clauses else text
        # Indices go unsaid, so one that the code leaves out must not pass for one that it uses.
        idle = idle_indices(clauses, body)
        which = listing([self.scope.index(i, "the") for i in idle if i in self.scope.indices], "or")
        return f"for each {members}, {text}" + _bracketed(
            which and f"nothing here depends on {which}"
        )

    def setting(self, setting: tree.Setting) -> str:
        variable, attribute, value = setting.variable, setting.attribute, setting.value
        if bound := as_comparison(setting):
            if not is_infinite(value):
                return requirement(self.phrases, bound)
            return f"{self.say(variable)} has no {'lower' if attribute == 'LB' else 'upper'} limit"
        if attribute == "VType" and isinstance(value, Const) and value.value in _TYPES:
            return f"{self.say(variable)} is {_TYPES[str(value.value)]}"
        what = "Gurobi type" if attribute == "VType" else "cost in the objective"
        return f"the {what} of {self.say(variable)} is {self.say(value)}"

    def declaration(self, entry: Expr) -> str:
        declared, name = self.declared, self.declared.name
        vtype = declared.vtype or Const("C")
        letter = self.figures.peek(vtype)
        kind = _TYPES.get(letter) if isinstance(letter, str) else None
        flag = binary(entry, self.symbols)
        what = f"whether {self.phrases.fact(flag)}" if flag else self.say(entry)
        limits = [kind or f"of the Gurobi type given by {self.say(vtype)}"]
        lower = declared.lb or (None if letter == "B" else Const(0))
        if lower:
            limits += ["negative or not" if is_infinite(lower) else f"at least {self.say(lower)}"]
        if declared.ub and not is_infinite(declared.ub):
            limits.append(f"at most {self.say(declared.ub)}")
        if declared.obj:
            limits.append(f"counted in the objective at {self.say(declared.obj)}")
        called = "" if flag or spoken(name) in what else Name(name).spelling
        aside = self.aside(name, called)
        if (stated := fact_in(self.symbols[name].about)) and _content_words(
            stated
        ) <= _content_words(what):
            aside = ""
        return f"decide {what}{aside}: {', '.join(limits)}"

    def definition(self, defined: tree.Define, most: int) -> str:
        name, value = defined.name, defined.value
        symbol = self.symbols[name]
        noun = self.axes.noun(name).removeprefix("the ")
        heading = noun + self.aside(name)
        if source := source_of(value, self.symbols):
            shown = self.figures.summary(Name(name), most=MOST_VALUES_IN_A_NOTE)
            return f"{heading}: {source}" + (f": {shown}" if shown else "")
        if isinstance(value, tree.Comprehension) and parts_of(value.element) == _targets(
            value.clauses
        ):
            return f"{heading}: every {loop_words(self.scope, value.clauses, many=False)}"
        nouns = [axis.noun for axis in self.axes.of_symbol(name)]
        shown = self.figures.summary(Name(name), nouns, most)
        figure = self.figures.value(Name(name))
        if is_number(figure):
            heading = noun + _bracketed(_remark(name, self.axes))
            shown = f"{shown} {unit_words(symbol.unit, figure)}".strip()
        is_literal = not (tree.names_in(value) or isinstance(value, tree.Arithmetic))
        if shown and (is_literal or lists_figures(value)):
            return f"{heading}: {shown}"
        if isinstance(figure, list | range) and not isinstance(value, tree.Comprehension):
            return f"{heading}: {shown}, from {self.scope.maths(value)}"
        return f"{heading}: {self.say(value)}" + (f", which gives {shown}" if shown else "")


def _each_of(declared: tree.Declare, axes: Axes) -> tree.Constraint:
    """A declaration as a statement about each of its variables, so that its sets become loops."""
    letters = iter("ijklmnopqrstuvwxyz")
    loops = []
    for members in declared.sets:
        names = tuple(Name(f"{next(letters)}#declared") for _ in axes.of_set(members))
        target = names[0] if len(names) == 1 else tree.Collection("tuple", names)
        loops.append(tree.For(target, axes.as_set(members)))
    keys = _targets(loops)
    entry = tree.Index(Name(declared.name), keys) if keys else Name(declared.name)
    return tree.Constraint(tree.Call("declare", (entry,)), tuple(loops))


def _targets(clauses: Sequence[tree.Clause]) -> tuple[Expr, ...]:
    return tuple(part for loop in tree.loops_in(clauses) for part in parts_of(loop.target))
