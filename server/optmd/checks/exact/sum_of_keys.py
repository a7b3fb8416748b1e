"""`sum(x)` adds up the keys of indexed variables, and not the variables."""

from collections.abc import Iterator

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.algebra.terms import declaration_of
from optmd.checks.finding import Finding, Repair, finding_at
from optmd.checks.structure.expansion import failures
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint", "objective", "definition")


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for error in failures(pair, anchor, "sum-of-keys"):
        repair = None
        match error.node:
            case tree.Call(_, (variables,)):
                total = tree.Call("sum", (tree.Member(variables, "values"),))
                repair = Repair(f"Use {to_code(total)}", ((error.node, total),))
        message = f"`{to_code(error.node)}` adds up the keys, not the variables."
        yield finding_at(pair, error.node, "sum-of-keys", message, repair, "error")
    for statement in anchor.block.statements:
        for node in tree.walk(statement):
            match node:
                case tree.Sum(
                    tree.Name(term) | tree.Arithmetic("*", tree.Const(), tree.Name(term)),
                    (tree.For(tree.Name(index), tree.Name(name)),),
                ) if term == index and _is_keyed(pair, name):
                    message = f"`{to_code(node)}` adds up the keys. Loop over `{name}.values()`."
                    yield finding_at(pair, node, "sum-of-keys", message, severity="error")


def _is_keyed(pair: Pair, name: str) -> bool:
    declared = declaration_of(name, pair.script.symbols)
    return declared is not None and declared.container != "list"
