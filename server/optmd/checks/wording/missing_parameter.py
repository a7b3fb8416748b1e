"""The passage states or names something that its block leaves out, though other blocks have it."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import chain

from optmd.algebra import tree
from optmd.algebra.symbols import Symbols
from optmd.algebra.terms import declaration_of, factors, switch, terms_of
from optmd.caching import cached_on_owner, query
from optmd.checks.finding import Finding
from optmd.checks.lookups import home_of, in_english
from optmd.checks.structure.passage import around, named_with, quoted, siblings, spelled
from optmd.checks.structure.shape import axes_of, rules_of, shapes_of
from optmd.checks.structure.uses import (
    is_a_table,
    is_part_of_a_set,
    overlap,
    reached,
    tables_read_by,
    unused,
    used_by,
)
from optmd.language.nouns import is_symbolic, singular, spoken, verb_in
from optmd.language.numbers import is_number
from optmd.language.words import stems_of_name
from optmd.link.anchors import Anchor, Pair
from optmd.script.document import Script

KINDS = ("constraint", "objective")


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    others = [other for other in siblings(pair, anchor) if other.kind != "variable"]
    if not in_english(pair, anchor) or any(other.block.unreadable for other in others):
        return
    for name, reason in chain(
        *(find(pair, anchor) for find in (_stated, _named, _replaced, _swapped))
    ):
        # What nothing uses has a finding of its own.
        if name not in unused(pair) and not any(name in used_by(pair, other) for other in others):
            message = f"{reason}, but the code does not use `{tree.Name(name).spelling}` here."
            yield Finding("missing-parameter", "information", message)
            return


def _stated(pair: Pair, anchor: Anchor) -> Iterator[tuple[str, str]]:
    """The passage gives just one figure, and the rule has neither it nor any of its numbers."""
    figures, text = axes_of(pair).figures, quoted(anchor)
    stated = [
        name for name in _stated_in(pair, anchor) if _is_a_figure(figures.peek(tree.Name(name)))
    ]
    if anchor.kind != "constraint" or len(stated) != 1 or text.find("second_rule"):
        return
    parts = [p for s in rules_of(pair, anchor) for p in _in_earnest(s.statement, figures.symbols)]
    for leaf in (leaf for part in parts for leaf in tree.walk(part)):
        value = figures.peek_if_cheap(leaf) if isinstance(leaf, tree.Const | tree.Name) else None
        if isinstance(value, int | float) and value not in (0, 1) and text.states(value):
            return
    if stated[0] not in reached(parts, figures.symbols) | _used_without_a_quote(pair):
        yield stated[0], "The text gives a figure for this rule"


def _is_a_figure(value: object) -> bool:
    return is_number(value) or isinstance(value, Mapping)


def _named(pair: Pair, anchor: Anchor) -> Iterator[tuple[str, str]]:
    text, axes = quoted(anchor), axes_of(pair)
    said = frozenset().union(*(phrase.stems for phrase in text.phrases))
    taken = {stems_of_name(name) for name in used_by(pair, anchor)}
    # A variable that holds a total gets its terms from another block.
    variables = (name for name in used_by(pair, anchor) if axes.symbols[name].role == "variable")
    is_gathered = any(named_with(name, "aggregates") for name in variables)
    for name, words in _names_within(pair, said):
        slot, is_data = spelled(spoken(name)), axes.symbols[name].role == "parameter"
        if is_data and _is_a_grouping(axes.figures.peek(tree.Name(name))):
            if (hit := text.find("each_kind", name=slot)) and _ignores(pair, anchor, name):
                yield name, f"The text says *{hit.quote}*"
            continue
        if any(words <= other for other in taken):
            continue
        is_qualified = around(anchor).find("left_out")
        if is_data and isinstance(axes.figures.peek(tree.Name(name)), list | tuple | set):
            is_narrower = text.mentions(slot) and is_part_of_a_set(pair, name)
            if is_narrower and not is_qualified and _takes_all(pair, anchor, name):
                yield name, f"The text speaks of the {spoken(name)}"
            continue
        hit = None if is_qualified or is_gathered else text.find("added", name=slot)
        if is_data and anchor.kind == "constraint":
            hit = hit or text.find("bounded_by", name=slot)
        if hit:
            yield name, f"The text says *{hit.quote}*"


def _replaced(pair: Pair, anchor: Anchor) -> Iterator[tuple[str, str]]:
    """The passage names one decision, and the rule has another like it that is not named."""
    text, axes, used = quoted(anchor), axes_of(pair), used_by(pair, anchor)
    said = frozenset().union(*(phrase.stems for phrase in around(anchor).phrases))
    taken = frozenset().union(*map(stems_of_name, used))
    shapes = rules_of(pair, anchor) if anchor.kind == "constraint" and not anchor.assumed else ()
    own = {u.name for shape in shapes for u in shape.references if shape.is_variable(u.name)}
    unnamed = [name for name in own if not (stems_of_name(name) & said or is_symbolic(name))]
    for name, words in _names_within(pair, said) if unnamed else ():
        declared = declaration_of(name, axes.symbols)
        if declared and declared.vtype != tree.Const("B") and not words <= taken:
            # By its comment, the one in the code may count the same things.
            others = (n for n in unnamed if not words <= stems_of_name(axes.symbols[n].about))
            is_alike = any(axes.of_symbol(other) == axes.of_symbol(name) for other in others)
            if is_alike and text.mentions(spelled(spoken(name))):
                yield name, f"The text speaks of *{spoken(name)}*"


def _swapped(pair: Pair, anchor: Anchor) -> Iterator[tuple[str, str]]:
    """It names a table whose figures nothing uses, or the rule has just one like it, unnamed."""
    axes, own = axes_of(pair), tables_read_by(pair, anchor)
    said = frozenset().union(*(phrase.stems for phrase in around(anchor).phrases))
    called = {name: stems_of_name(f"{name} {axes.symbols[name].about}") for name in own}
    is_unnamed = len(own) == 1 and not any(w & said or is_symbolic(n) for n, w in called.items())
    for name, words in () if anchor.assumed else _names_within(pair, said):
        if not is_a_table(pair, name) or any(words <= each for each in called.values()):
            continue
        is_alike = all(len(axes.of_symbol(name)) == len(axes.of_symbol(other)) for other in own)
        is_swapped = anchor.kind == "constraint" and is_unnamed and is_alike
        is_missed = is_swapped or (name not in _tables_read(pair) and name in used_by(pair, anchor))
        if is_missed and quoted(anchor).mentions(spelled(spoken(name))):
            yield name, f"The text speaks of *{spoken(name)}*"


@query
def _tables_read(pair: Pair) -> frozenset[str]:
    rules = (anchor for anchor in pair.anchors if anchor.kind not in ("parameter", "definition"))
    unmarked = reached(pair.script.unmarked, pair.script.symbols)
    return unmarked.union(*(tables_read_by(pair, rule) for rule in rules))


def _is_a_grouping(value: object) -> bool:
    """As a table of each site's region is."""
    return isinstance(value, Mapping) and isinstance(next(iter(value.values()), None), str)


def _ignores(pair: Pair, anchor: Anchor, grouping: str) -> bool:
    """Whether the rule runs over plain sets alone, so that it has no way to the groups."""
    nouns = {axis.noun for shape in rules_of(pair, anchor) for axis in shape.indices.values()}
    is_plain = bool(nouns) and nouns.isdisjoint({None, "group", singular(spoken(grouping))})
    return is_plain and anchor.kind == "constraint" and grouping not in used_by(pair, anchor)


def _takes_all(pair: Pair, anchor: Anchor, part: str) -> bool:
    """Whether the block runs over the whole of the set, and narrows it in no other way."""
    own = set(axes_of(pair).of_set(tree.Name(part))[0].labels)
    shapes = shapes_of(pair, anchor)
    if any(isinstance(node, tree.Where) for shape in shapes for node in tree.walk(shape.statement)):
        return False
    loops = [set(axis.labels) for shape in shapes for axis in shape.indices.values()]
    related = [labels for labels in loops if not labels or labels & own]
    return bool(related) and all(own < labels for labels in related)


def _in_earnest(node: tree.Node, symbols: Symbols) -> list[tree.Node]:
    """The parts of a rule outside its big-M, which only switches it off."""

    def is_slack(term: tree.Expr) -> bool:
        return any((flag := switch(part, symbols)) and not flag[1] for _, part in factors(term))

    if isinstance(node, tree.Constraint):
        return [*node.clauses, *_in_earnest(node.relation, symbols)]
    if isinstance(node, tree.Compare):
        terms = (term for side in (node.left, node.right) for _, term in terms_of(side))
        if len(kept := [term for term in terms if not is_slack(term)]) > 1:
            return [*kept]
    return [node]


@query
def _stated_in(pair: Pair, anchor: Anchor) -> list[str]:
    by_sentence = _parameters_by_sentence(pair)
    near = (each for sentence in anchor.sentences for each in by_sentence.get(sentence.number, ()))
    return sorted(
        {name for name, home in near if len(home.passages) == 1 and overlap(anchor, home)}
    )


@cached_on_owner
def _parameters_by_sentence(pair: Pair) -> dict[int, list[tuple[str, Anchor]]]:
    found: dict[int, list[tuple[str, Anchor]]] = {}
    for name, symbol in pair.script.symbols.items():
        if symbol.role == "parameter" and (home := home_of(pair, name)):
            for sentence in home.sentences:
                found.setdefault(sentence.number, []).append((name, home))
    return found


@query
def _used_without_a_quote(pair: Pair) -> frozenset[str]:
    """The objective and assumptions take figures from sentences that they do not quote."""
    takers = (each for each in pair.anchors if each.kind == "objective" or each.assumed)
    return frozenset().union(*(used_by(pair, each) for each in takers))


@query
def _names_within(pair: Pair, said: frozenset[str]) -> list[tuple[str, frozenset[str]]]:
    """The symbols, each with its words, whose words are all among those said."""
    nouns = _nouns(pair.script)
    return [each for word in sorted(said) for each in nouns.get(word, ()) if each[1] <= said]


@cached_on_owner
def _nouns(script: Script) -> dict[str, list[tuple[str, frozenset[str]]]]:
    """The symbols that a sentence could name, each with its words, under one of those."""
    found: dict[str, list[tuple[str, frozenset[str]]]] = {}
    for name, symbol in script.symbols.items():
        # A variable that a rule declares for its own use is not what a sentence means.
        is_a_helper = (block := script.by_id.get(symbol.block or "")) and block.kind == "constraint"
        if symbol.role != "local" and not is_a_helper and (words := _words_of_noun(name)):
            found.setdefault(min(words), []).append((name, words))
    return found


@lru_cache(maxsize=20_000)
def _words_of_noun(name: str) -> frozenset[str]:
    return frozenset() if is_symbolic(name) or verb_in(name) else stems_of_name(name)
