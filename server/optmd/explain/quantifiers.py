"""Loops and their conditions in English: "each nurse and day from 1 to 13"."""

import re
from collections.abc import Mapping, Sequence
from math import prod

from optmd.algebra import tree
from optmd.algebra.terms import parts_of, reference, unwrapped
from optmd.algebra.tree import Clause, Const, Expr, For, Name
from optmd.explain.axes import Axis
from optmd.explain.maths import one_less
from optmd.explain.scope import Scope
from optmd.language.lists import listing
from optmd.language.nouns import TIMES, member_of, plural, spoken

COMPARISONS = {
    "<=": "is at most",
    ">=": "is at least",
    "==": "is",
    "<": "is less than",
    ">": "is more than",
    "!=": "is not",
    "in": "is in",
    "not in": "is not in",
    "is": "is",
    "is not": "is not",
}
_OPPOSITES = {"<=": ">", ">=": "<", "==": "!=", "in": "not in", "is": "is not"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_CUTS: dict[tuple[object, ...], str] = {(1, None): "first", (None, -1): "last"}
MOST_TUPLES_SHOWN = 6


def loop_words(scope: Scope, clauses: Sequence[Clause], many: bool, brief: bool = False) -> str:
    """The loops and filters in words: "housing and week", or with `many`, "housings and weeks".

    `brief` leaves out the letters of a pair that nothing else in the sentence uses.
    """
    loops, tests = [], []
    conditions = len(clauses) - len(tree.loops_in(clauses))
    for clause in clauses:
        match clause:
            case For(Name(index), over) if index in scope.indices:
                loops.append(_member(scope, index, many) + _extent(scope, unwrapped(over), index))
            case For(
                tree.Collection(_, (Name(number), Name(index))),
                tree.Call("enumerate", (over, *first), ()),
            ):
                start = scope.formula(first[0]) if first else "0"
                each = _member(scope, index, many) + _extent(scope, unwrapped(over), index)
                loops.append(f"{each} (numbered {scope.index(number)}, from {start})")
            case For(target, over):
                loops += _tuples(scope, parts_of(target), unwrapped(over), many, brief)
            case tree.Where(test):
                tests.append(condition(scope, test, nested=conditions > 1))
            case tree.Let(target, value):
                tests.append(f"{scope.maths(target)} is {scope.say(value)}")
    if len(tests) == len(loops) == 1 and tests[0].startswith(subject := f"the {loops[0]} is "):
        return f"{listing(loops)} that is {tests[0].removeprefix(subject)}"
    return listing(loops) + (f" where {listing(tests)}" if tests else "")


def _member(scope: Scope, index: str, many: bool) -> str:
    noun = scope.indices[index].noun
    words = [plural(noun) if many else noun] if noun else []
    return " ".join(words + [scope.index(index)] * (index in scope.letters))


def _extent(scope: Scope, members: Expr, index: str) -> str:
    """The words that narrow an index to these members: " from 1 to 13". Empty for a whole set."""
    figures, axis = scope.figures, scope.indices[index]
    is_table = isinstance(figures.peek(members), Mapping)
    shown = figures.summary(tree.Call("list", (members,)) if is_table else members)
    values = f" ({shown})" if shown else ""
    whole = next((a for a in scope.variable_axes if a.noun == axis.noun and a.meets(axis)), Axis())
    is_whole = bool(axis.noun) and whole.labels == axis.labels
    match members:
        case tree.Call("range", (stop,) | (_, stop)):
            if is_whole and whole.is_complete and not scope.is_declaring:
                return ""
            first = scope.formula(members.args[0]) if len(members.args) == 2 else "0"
            is_part = axis.noun and set(axis.labels) < set(whole.labels)
            within = scope.within(whole) if is_part else ""
            return f" from {first} to {scope.formula(one_less(stop))}{within}"
        case tree.Index(Name(base), (tree.Slice(start, stop, None),)):
            cut = _CUTS.get(tuple(figures.peek(end) if end else None for end in (start, stop)))
            if cut and axis.noun and member_of(base) == axis.noun:
                return f" but the {cut}{values}"
        case tree.Index(Name() as table, (Name(key),)) if key in scope.indices:
            is_group = scope.indices[key].noun in ("group", member_of(table.id) or "")
            if is_group and scope.axes.is_table_of_sets(table):
                scope.mentioned.setdefault(table.id)
                return f" {'of' if axis.noun in TIMES else 'in'} {scope.index(key)}"
        case Name(name) if name in scope.indices:
            return f" in {scope.index(name)}"
        case Name(name) if axis.noun and (member_of(name) == axis.noun or (is_table and is_whole)):
            return "" if is_whole or not scope.variable_axes else values
        case Name(name):
            return f" in {spoken(name)}{values}"
        case tree.Member(Name(), "values") if axis.noun:
            return values
        case tree.Collection() if shown:
            return f" among {shown}"
    used = reference(members)
    if used and used.name in scope.symbols and not isinstance(used.keys[-1], tree.Slice):
        scope.mentioned.setdefault(used.name)
        return f" in {scope.axes.noun(used.name)}{scope.subscript_words(used, every=True)}"
    return f" in {scope.maths(members)}{values}"


def _tuples(
    scope: Scope, parts: Sequence[Expr], members: Expr, many: bool, brief: bool
) -> list[str]:
    """The words for a loop over tuples, such as arcs."""
    axes = scope.axes.of_set(members)
    name = members.id if isinstance(members, Name) and members.id in scope.symbols else ""
    own = [
        p.id for p in parts if isinstance(p, Name) and scope.loop_targets.get(p.id) == tuple(parts)
    ]
    noun, source = member_of(name), spoken(name) or scope.maths(members)
    values = ""
    if name and scope.symbols[name].role == "parameter":
        listed = tree.Call("list", (members,))
        if len(scope.figures.peek(listed) or ()) <= MOST_TUPLES_SHOWN:
            values = f": {shown}" if (shown := scope.figures.summary(listed)) else ""
    if len(parts) == len(axes) == 2 and axes[0].is_like(axes[1]):
        ends = [
            f" {way} {scope.end(part)}"
            for way, part in zip(("from", "to"), parts, strict=True)
            if not (brief and getattr(part, "id", None) in own)
        ]
        if len(own) == 2 and not scope.has_directions:
            ends = [f" of {scope.index(own[0])} and {scope.index(own[1])}"]
        thing = plural(noun or "pair") if many else noun or "pair"
        return [thing + "".join(ends) + (f" (in {source}{values})" if values or not noun else "")]
    free = [_member(scope, index, many) for index in own]
    if name and free and _is_every_combination(scope, members, axes):
        return free
    pinned = [
        scope.key(p, a).words
        for p, a in zip(parts, axes, strict=False)
        if getattr(p, "id", None) not in own
    ]
    beside = f" with {listing(pinned)}" if pinned else ""
    return [f"{listing(free) or 'entries'} (as listed{beside} in {source}{values})"]


def _is_every_combination(scope: Scope, members: Expr, axes: Sequence[Axis]) -> bool:
    count = len(scope.figures.peek_if_cheap(members) or ())
    is_spanned = all(axis.is_complete and axis in scope.variable_axes for axis in axes)
    return is_spanned and count == prod(len(axis.labels) for axis in axes)


def condition(scope: Scope, test: Expr, nested: bool = False) -> str:
    """A test on data, as an English clause."""
    match test:
        case tree.Logic(op, operands):
            words = f" {op} ".join(condition(scope, operand, nested=True) for operand in operands)
            return f"({words})" if nested else words
        case tree.Not(tree.Compare(op, left, right)) if op in _OPPOSITES:
            return condition(scope, tree.Compare(_OPPOSITES[op], left, right))
        case tree.Not(tree.Logic() | tree.Not() | tree.Compare() as operand):
            return f"it is not so that ({condition(scope, operand)})"
        case tree.Not(operand):
            return re.sub("true$", "false", re.sub("not 0$", "0", condition(scope, operand)))
        case tree.Compare("in" | "not in" as op, member, tree.Collection(_, items)):
            among = listing([_operand(scope, item) for item in items])
            return f"{_operand(scope, member)} is {'one' if op == 'in' else 'none'} of {among}"
        case tree.Compare(op, left, right):
            other = _operand(scope, right, scope.noun_of(left))
            return f"{_operand(scope, left)} {COMPARISONS[op]} {other}"
    used = reference(test)
    if used and used.name in scope.symbols:
        scope.mentioned.setdefault(used.name)
        return f"“{spoken(used.name)}”{scope.subscript_words(used, every=True)} is true"
    return f"{scope.say(test)} is {'not 0' if isinstance(test, tree.Arithmetic) else 'true'}"


def _operand(scope: Scope, expr: Expr, noun: str | None = None) -> str:
    if isinstance(expr, Name) and expr.id in scope.indices:
        return scope.index(expr.id, "the")
    if isinstance(expr, tree.Collection):
        return f"({', '.join(_operand(scope, item) for item in expr.items)})"
    if noun and not isinstance(expr, Const | Name) and not scope.holds_an_index(expr):
        return scope.key(expr, Axis(noun)).words
    return scope.say(expr)
