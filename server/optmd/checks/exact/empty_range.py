"""A loop or sum that runs over nothing. gurobipy adds nothing, without a word."""

from collections.abc import Iterator

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.algebra.terms import as_comparison
from optmd.algebra.variables import ANY
from optmd.checks.finding import Finding, finding_at
from optmd.checks.structure.expansion import expansions_of
from optmd.checks.structure.shape import axes_of
from optmd.explain.axes import MOST_LABELS
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint", "objective", "definition", "variable")


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    slips = [slip for statement in anchor.block.statements for slip in _slips(pair, statement)]
    for node, message in slips[:1]:
        yield finding_at(pair, node, "empty-range", message)
    for trial in () if slips else expansions_of(pair, anchor):
        is_bound = isinstance(trial.statement, tree.Setting) and as_comparison(trial.statement)
        is_rule = is_bound or isinstance(trial.statement, tree.Constraint)
        if is_rule and trial.is_complete and not trial.rows:
            # Data may rightly have no case of it, such as no pair that is too far apart.
            message = "With this data the loop never reaches the constraint, so it adds nothing."
            yield finding_at(pair, trial.statement, "empty-range", message, severity="information")


def _slips(pair: Pair, statement: tree.Statement) -> Iterator[tuple[tree.Node, str]]:
    axes = axes_of(pair)
    indices = axes.of_indices(statement)
    for node in tree.walk(statement):
        match node:
            case tree.Call("range") | tree.Index(_, (tree.Slice(),)):
                members = axes.figures.peek(node)
                if isinstance(members, range | list) and not members:
                    yield node, f"`{to_code(node)}` is empty, so nothing is added for it."
            case tree.Select(tree.Name(name), pattern):
                for part, axis in zip(pattern, axes.of_symbol(name), strict=False):
                    if _is_unknown(part, axis.labels):
                        yield (
                            part,
                            f"`{name}` has no key {to_code(part)} there, so this sum is empty.",
                        )
            case tree.Where(tree.Compare("==", tree.Name(index), part)) if index in indices:
                if _is_unknown(part, indices[index].labels):
                    yield (
                        node.test,
                        f"`{to_code(node.test)}` is never true, so nothing is added for it.",
                    )


def _is_unknown(part: tree.Expr, labels: tuple[object, ...]) -> bool:
    is_label = isinstance(part, tree.Const) and part.value != ANY
    return is_label and 0 < len(labels) < MOST_LABELS and getattr(part, "value", None) not in labels
