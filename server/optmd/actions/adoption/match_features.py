"""The features by which a block is matched to a sentence: words, labels, numbers and sense."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from optmd.algebra import tree
from optmd.algebra.terms import binary, references_in, terms_of
from optmd.explain.figures import Figures
from optmd.explain.meaning import meaning_of
from optmd.language.comparisons import comparisons_of
from optmd.language.cues import cues_of, limits_of
from optmd.language.nouns import spoken
from optmd.language.numbers import is_number
from optmd.language.quantities import quantities_in
from optmd.language.sentences import Sentence
from optmd.language.words import phrase_of, stems_of_name
from optmd.link.anchors import Anchor, Pair
from optmd.problem.document import Problem

# A word's stem, a number, a number used as a limit, or a shape such as "<=".
Term = str | float | tuple[float]
COMPARES = "one amount against another"

# The weight of each kind of feature.
LIMIT = 2.5
NAME = 2
LABEL = PARAMETER = 1.5
SHAPE = 1
NUMBER = 0.7
VARIABLE = 0.6
PHRASING = 0.3

MOST_VALUES = 200


@dataclass
class BlockFeatures:
    """The terms of one block, each with a weight for how much it tells."""

    anchor: Anchor
    weights: dict[Term, float] = field(default_factory=dict)
    inline: list[float] = field(default_factory=list)  # Numbers written in the block itself.
    limits: list[float] = field(default_factory=list)  # The inline numbers that are limits.
    summary: str = ""  # In English, for the embeddings.
    is_one_value: bool = False

    def add(self, terms: Iterable[Term], weight: float) -> None:
        for term in terms:
            self.weights[term] = max(weight, self.weights.get(term, 0.0))


def terms_in(sentence: Sentence, problem: Problem) -> set[Term]:
    """The terms of a sentence, or of a whole table if the sentence is its header."""
    tables = (table for table in problem.tables if table.header.number == sentence.number)
    texts = [sentence.text, *(cell.text for table in tables for row in table.rows for cell in row)]
    phrase = phrase_of(sentence.text)
    limits = (r for limit in limits_of(phrase) if limit.cue for r in limit.quantity.readings)
    return {
        *(stem for text in texts for stem in _stems(text)),
        *_figures(r for text in texts for each in quantities_in(text) for r in each.readings),
        *((figure,) for figure in _figures(limits)),
        *(cue.sense for cue in cues_of(phrase)),
        *[COMPARES] * bool(comparisons_of(phrase)),
    }


def features_of(pair: Pair, anchor: Anchor, names: Sequence[str]) -> BlockFeatures:
    """The block's features. `names` are what its author called it, in `name=` and comments."""
    features, symbols = BlockFeatures(anchor), pair.script.symbols
    for name in names:
        stems = _stems(name)
        features.add(stems, NAME / max(1.0, len(stems) / 4) ** 0.5)
        features.add(_figures(each.value for each in quantities_in(name) if " " in name), NUMBER)
    statements = anchor.block.statements
    gist = meaning_of(statements, symbols, pair.evaluator).gist if statements else ""
    features.add(_stems(gist or anchor.block.code), PHRASING if gist else VARIABLE)
    features.summary = " ".join([*(f"{name.replace('_', ' ')}:" for name in names), gist])
    figures = Figures(symbols, pair.evaluator, file_values=False)
    for statement in pair.normal(anchor):
        _add_statement(features, statement, figures)
    return features


def _add_statement(features: BlockFeatures, statement: tree.Statement, figures: Figures) -> None:
    def add_values(expr: tree.Expr, weight: float, is_limit: bool = False) -> None:
        with_keys = isinstance(statement, tree.Define)
        values = [*dict.fromkeys(islice(_leaves(figures.value(expr), with_keys), MOST_VALUES))]
        # A table says less than one number does, and a 1 hardly anything.
        weight *= 0.3 if values == [1] else max(1, len(values)) ** (-0.5 if with_keys else -1)
        features.add(_figures(values), weight)
        # "We lose 8%" is coded as 0.92, and "10% above" as 1.1.
        shares = (1 - v for v in values if isinstance(v, float) and 0.5 < v < 2)
        features.add(_figures(shares), weight / 2)
        features.add(((figure,) for figure in _figures(values) if is_limit), weight)
        features.add(
            (s for v in values if isinstance(v, str) for s in _stems(v)), min(weight, LABEL)
        )

    if isinstance(statement, tree.Define):
        add_values(statement.value, LIMIT)
        features.is_one_value = is_number(figures.peek(statement.value))
    relations = [*_relations(statement, figures)]
    limits = [term for relation in relations for term in _limits(relation, figures)]
    limits += [statement.value] if isinstance(statement, tree.Setting) else []
    in_limits = {id(node) for term in limits for node in tree.walk(term)}
    # A row with a switch in it has variables on both sides too, yet compares no two amounts.
    has_switch = any(
        binary(used.node, figures.symbols) for used in references_in(statement, figures.symbols)
    )
    features.add([COMPARES] * bool(relations and not limits and not has_switch), LIMIT)
    features.add((getattr(relation, "op", "") for relation in relations if limits), SHAPE / 2)
    for node in tree.walk(statement):
        # With no limit, it is the factors that the sentence gives: "twice as many".
        is_limit = id(node) in in_limits
        weight = LIMIT if is_limit or (relations and not limits) else NUMBER
        if isinstance(node, tree.Const) and not isinstance(statement, tree.Define):
            features.inline += _figures([node.value] * (node.value != 1))
            features.limits += _figures([node.value] * (node.value != 1 and node in limits))
            add_values(node, LABEL if isinstance(node.value, str) else weight, is_limit)
        elif isinstance(node, tree.Name) and node.id in figures.symbols:
            is_set = isinstance(figures.peek(node), list | tuple | range | set)
            is_parameter = not is_set and "variable" not in figures.dependencies(node)
            features.add(_stems(node.id), PARAMETER if is_parameter else VARIABLE)
            features.add(_stems(figures.symbols[node.id].about), PHRASING)
            add_values(node, VARIABLE if is_set else weight, is_limit)


def _relations(statement: tree.Statement, figures: Figures) -> Iterator[tree.Expr]:
    for node in tree.walk(statement.relation) if isinstance(statement, tree.Constraint) else ():
        if isinstance(node, tree.Compare | tree.Between) and "variable" in figures.dependencies(
            node
        ):
            yield node


def _limits(relation: tree.Expr, figures: Figures) -> Iterator[tree.Expr]:
    """The terms with no variable in them."""
    for side in tree.children(relation):
        assert isinstance(side, tree.Expr)
        for _, term in terms_of(side):
            if "variable" not in figures.dependencies(term) and term != tree.Const(0):
                yield term


def _stems(text: str) -> set[str]:
    text = re.sub(r"(?i)\b([a-z])(min|max)\b|\b(min|max)([a-z])\b", r"\1\3_\2\4", text)
    return {stem[:6] for word in re.findall(r"\w+", text) for stem in stems_of_name(spoken(word))}


def _figures(values: Iterable[Any]) -> Iterator[float]:
    return (float(f"{abs(value):.6g}") for value in values if is_number(value) and value)


def _leaves(value: Any, with_keys: bool) -> Iterator[Any]:
    if isinstance(value, range):
        value = len(value)
    if isinstance(value, Mapping):
        value = value.items() if with_keys else value.values()
    if isinstance(value, str) or not isinstance(value, Iterable):
        yield value
    elif not hasattr(value, "columns"):
        for item in value:
            yield from _leaves(item, with_keys)
