"""Small questions about a pair that several actions ask."""

from typing import Any

from optmd.algebra import tree
from optmd.checks.run import check
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.changes import changes_of
from optmd.link.drift.records import Change
from optmd.script.pair_seal import PairSeal


def pair_seal(pair: Pair) -> PairSeal:
    """The pair's seal, or an empty one if it has none."""
    return pair.script.seal or PairSeal()


def machine_written(pair: Pair) -> list[str]:
    """The ids of the blocks that hold no person's work, and so may be rewritten unasked."""
    return [anchor.id for anchor in pair.anchors if anchor.machine_written]


def mismatched(pair: Pair) -> set[str]:
    """The ids of the blocks in which a rule finds that the code contradicts the text."""
    return {finding.anchor for finding in check(pair) if finding.anchor and finding.is_mismatch}


def lost_blocks(pair: Pair) -> dict[str, Change]:
    """By id, each block that the pair's seal records and the script no longer has."""
    return {c.old[0].key: c for c in changes_of(pair) if c.code == "missing-block"}


def nodes_of(anchor: Anchor) -> list[tree.Node]:
    return [node for statement in anchor.block.statements for node in tree.walk(statement)]


def constants_of(anchor: Anchor) -> list[Any]:
    return [node.value for node in nodes_of(anchor) if isinstance(node, tree.Const)]
