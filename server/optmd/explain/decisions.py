"""Yes-or-no variables as facts: "the site is leased", "the nurse works the late shift"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from optmd.algebra.terms import VariableReference, declaration_of, parts_of
from optmd.algebra.tree import Clause, For, Name, loops_in
from optmd.explain.quantifiers import loop_words
from optmd.explain.scope import Key, Scope, joined
from optmd.language.comments import fact_in, with_keys
from optmd.language.nouns import (
    ACTIVE,
    DOERS,
    EVENTS,
    PARTICIPLES,
    STATES,
    head_of,
    is_symbolic,
    member_of,
    spoken,
    verb_in,
    words_of,
)


class _Predication(NamedTuple):
    """A binary variable as a clause: its subject, its verb and its other subscripts."""

    subject: Key
    verb: str  # A verb such as "work" if `active`, and otherwise a word to follow "is".
    active: bool
    others: list[Key]

    def predicate(self, many: bool = False, holds: bool = True) -> str:
        if not self.active:
            rest = joined(self.others)
            if self.verb in ("assigned", "allocated"):
                rest = rest.replace(" for ", " to ", 1)
            return f"{'are' if many else 'is'}{'' if holds else ' not'} {self.verb}{rest}"
        objects = [key for key in self.others if _is_object(key)]
        ending = "" if many else "es" if self.verb.endswith("ch") else "s"
        verb = self.verb + ending if holds else f"does not {self.verb}"
        times = joined([key for key in self.others if key not in objects])
        return verb + joined([key._replace(noun=None) for key in objects])[len(" for") :] + times


def fact(scope: Scope, used: VariableReference, holds: bool = True) -> str:
    """The clause that says a binary variable is 1, or with `holds` false, that it is 0."""
    be = "is" if holds else "is not"
    name, placed = spoken(used.name), scope.subscript_words(used)
    verb, thing = verb_in(used.name) or ("", "")
    if verb and not (thing and _from_comment(scope, used)) and (thing or scope.is_directed(used)):
        declared = declaration_of(used.name, scope.symbols)
        whole = declared.sets[0] if declared and len(declared.sets) == 1 else None
        noun = thing or (member_of(whole.id) if isinstance(whole, Name) else None) or "link"
        is_looped = not thing and scope.tuples.get(used.keys) == noun
        return f"the {noun}{'' if is_looped else placed} {be} {PARTICIPLES[verb]}"
    if clause := _predication(scope, used):
        return f"{_definite(clause.subject)} {clause.predicate(holds=holds)}"
    if stated := _from_comment(scope, used):
        if holds or stated.count(" is ") == 1:
            return stated.replace(" is ", f" {be} ")
        return f"it is not so that {stated}"
    if name in EVENTS:
        return f"there is {_with_article(name) if holds else f'no {name}'}{placed}"
    if is_symbolic(used.name):
        return f"{scope.symbolic(used) or name + placed} is {int(holds)}"
    return f"“{name}” {be} chosen{placed}"


def those_where(
    scope: Scope, clauses: Sequence[Clause], used: VariableReference, brief: bool
) -> str | None:
    """The members of one loop for which the variable is on: "sites that are leased".

    `brief` says that nothing else in the sentence needs the loop's indices.
    """
    loop, *filters = clauses
    if not isinstance(loop, For) or loops_in(filters):
        return None
    members = loop_words(scope, clauses, many=True, brief=brief and not filters)
    also = " and" if filters else ""
    verb, thing = verb_in(used.name) or ("", "")
    if verb and not thing and len(used.keys) > 1 and parts_of(loop.target) == used.keys:
        return f"{members}{also} that are {PARTICIPLES[verb]}"
    if not isinstance(loop.target, Name) or used.keys.count(loop.target) != 1:
        return None
    keys = scope.keys(used)
    counted = keys.pop(used.keys.index(loop.target))
    clause = _predication(scope, used)
    if clause and clause.subject == counted:
        return f"{members}{also} that {clause.predicate(many=True)}"
    if clause and clause.active:
        link = "that" if _is_object(counted) else f"{counted.preposition} which"
        rest = clause._replace(others=[key for key in clause.others if key != counted])
        return f"{members}{also} {link} {_definite(clause.subject)} {rest.predicate()}"
    if spoken(used.name) in EVENTS and not scope.is_directed(used):
        return f"{members}{also} with {_with_article(spoken(used.name))}{joined(keys)}"
    return None


def is_wordless(scope: Scope, used: VariableReference) -> bool:
    """Whether a binary has neither a name nor a comment to make a clause from."""
    return is_symbolic(used.name) and not _from_comment(scope, used)


def _from_comment(scope: Scope, used: VariableReference) -> str | None:
    """The variable's comment, with the keys of this use in it."""
    stated = fact_in(scope.symbols[used.name].about)
    if not stated or scope.is_directed(used):
        return None
    keys, axes = scope.keys(used), scope.axes.of_symbol(used.name)
    words = [key.words if len(key.words) > 2 else f"{key.noun} {key.words}" for key in keys]
    placed = with_keys(
        stated, [(axis.noun or "", each) for axis, each in zip(axes, words, strict=False)]
    )
    if placed is None or len(keys) != len(axes):
        return None
    rest = [keys[at] for at in placed[1] if not scope.is_implied(keys[at], used)]
    return re.sub("^that ", "the ", placed[0]) + joined(rest)


def _predication(scope: Scope, used: VariableReference) -> _Predication | None:
    if scope.is_directed(used):
        return None
    keys = scope.keys(used)
    things = [key for key in keys if key.preposition == "for"]
    doers = [key for key in things if head_of(key.noun) in DOERS]
    verb, thing = verb_in(used.name) or ("", "")
    state = " ".join(word for word in words_of(used.name) if word != "is")
    are_named = things and all(key.noun or len(key.words) > 2 for key in things)
    if thing or not are_named or not (verb or state in STATES):
        return None
    active = verb in ACTIVE and len(doers) == 1 and (len(keys) > 1 or verb == "work")
    subject = doers[0] if active else next((key for key in things if key not in doers), things[0])
    others = [key for key in keys if key is not subject]
    return _Predication(subject, verb if active else PARTICIPLES.get(verb, state), active, others)


def _is_object(key: Key) -> bool:
    """Whether it follows a verb directly: one works a shift, but works on a day."""
    return key.preposition == "for" or key.noun == "shift"


def _definite(key: Key) -> str:
    return f"the {key.noun}" if key.plain_index else key.words


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
