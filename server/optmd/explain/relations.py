"""Constraints as English clauses."""

from optmd.algebra import tree
from optmd.algebra.terms import VariableReference, binary, reference, switch, terms_of
from optmd.algebra.tree import Const, Expr
from optmd.explain.phrases import Phrases, has_a_comma
from optmd.explain.quantifiers import COMPARISONS, condition
from optmd.language.lists import listing
from optmd.language.nouns import is_plural

_HOW_MANY = {
    "<=": "at most {} of these may hold",
    ">=": "at least {} of these must hold",
    "==": "exactly {} of these must hold",
}


def requirement(phrases: Phrases, relation: Expr) -> str:
    say = phrases.say
    match relation:
        case tree.Between(value, low, high):
            ends = f"{phrases.grouped(low)} and {phrases.grouped(high)}"
            return f"{_subject(phrases, value)} is between {ends}"
        case tree.Implies(flag, setting, consequence):
            used = binary(flag, phrases.symbols)
            if used and setting in (Const(0), Const(1)):
                cause = phrases.fact(used, setting == Const(1))
            else:
                cause = f"{say(flag)} is {say(setting)}"
            return f"if {cause}, then {requirement(phrases, consequence)}"
        case tree.Choice(test, then, otherwise):
            cases = requirement(phrases, then), requirement(phrases, otherwise)
            return "if {}, then {}; otherwise {}".format(condition(phrases.scope, test), *cases)
        case tree.Call("sos1", (members, *_)):
            return f"at most one of these is not 0: {say(members)}"
        case tree.Call("sos2", (members, *weights)):
            order = f" in the order of {phrases.grouped(weights[0])}" if weights else ""
            return f"at most two of these, next to each other{order}, are not 0: {say(members)}"
        case tree.Compare(op, left, right):
            if op in _HOW_MANY and (words := _logic(phrases, op, left, right)):
                return words
            if op in ("<=", ">=") and (words := _big_m(phrases, op, left, right)):
                return words
            return f"{_subject(phrases, left)} {_verb(phrases, left, op)} {say(right)}"
    return condition(phrases.scope, relation)


def _subject(phrases: Phrases, expr: Expr) -> str:
    """The left-hand side in words. If it holds a comma, another closes it before the verb."""
    words = phrases.grouped(expr) if isinstance(expr, tree.Choice) else phrases.say(expr)
    return words + ("," if has_a_comma(words) else "")


def _verb(phrases: Phrases, subject: Expr, op: str) -> str:
    used = reference(subject)
    if used and used.name in phrases.symbols and is_plural(phrases.scope.axes.noun(used.name)):
        return "equal" if op == "==" else COMPARISONS[op].replace("is", "are", 1)
    return "equals" if op == "==" else COMPARISONS[op]


def _logic(phrases: Phrases, op: str, left: Expr, right: Expr) -> str | None:
    """A constraint among binary variables as logic: "if A, then B". None for any other."""
    symbols, fact = phrases.symbols, phrases.fact
    first, second = switch(left, symbols), switch(right, symbols)
    if first and second and op == "==":
        return f"{fact(*first)} exactly when {fact(*second)}"
    if first and op == "<=" and reference(right) and not phrases.figures.is_decided(right):
        return f"{fact(*first)} only if {phrases.say(right)} is at least 1"
    # Everything is gathered as: the count of `added` less the count of `taken`, against `rhs`.
    added: list[VariableReference] = []
    taken: list[VariableReference] = []
    rhs = 0
    for sign, term in terms_of(tree.Arithmetic("-", left, right)):
        if isinstance(term, Const) and isinstance(term.value, int):
            rhs -= sign * term.value
        elif used := binary(term, symbols):
            (added if sign > 0 else taken).append(used)
        else:
            return None
    if not added or (op == ">=" and taken):
        added, taken, rhs, op = taken, added, -rhs, {"<=": ">=", ">=": "<="}.get(op, op)
    facts = [fact(used) for used in added]
    if taken:
        is_implication = added and op == "<=" and rhs == len(added) - 1
        needed = listing([fact(used) for used in taken], "or")
        return f"if {listing(facts)}, then {needed}" if is_implication else None
    if added and rhs == 0 and op != ">=":
        return listing([fact(used, False) for used in added])
    if added and rhs == len(added) and op != "<=":
        return listing(facts)
    return f"{_HOW_MANY[op].format(rhs)}: {'; '.join(facts)}" if len(added) > 1 else None


def _big_m(phrases: Phrases, op: str, left: Expr, right: Expr) -> str | None:
    """A big-M constraint, `a >= b - M * (1 - on)`, as a rule for when `on` holds."""
    terms = terms_of(right)
    for sign, term in terms if len(terms) > 1 else ():
        big_m, flags = phrases.switched(term)
        if len(flags) == 1 and not flags[0][1] and (sign > 0) == (op == "<=") and big_m != Const(1):
            rest = phrases.total([other for other in terms if other[1] is not term])
            rule = f"{_subject(phrases, left)} {_verb(phrases, left, op)} {rest}"
            loosened = f"that limit is loosened by {phrases.say(big_m)}"
            return f"if {phrases.fact(flags[0][0])}, then {rule}; otherwise {loosened}"
    return None
