"""Which way each variable is pushed, by the objective and by the rules."""

import math
from collections import defaultdict
from collections.abc import Iterator

from optmd.algebra import tree
from optmd.algebra.rows import ModelColumn
from optmd.checks.lookups import home_of
from optmd.checks.structure.bounds import Model, columns_of, costs_of, inequalities
from optmd.checks.structure.passage import quoted, spelled
from optmd.checks.structure.uses import unused, used_by
from optmd.language.nouns import spoken
from optmd.link.anchors import Anchor, Pair

_RULES = ("constraint", "definition")
_GAINS = (
    "The objective gains from {}, and here more of it also leaves more room for the rest, so it"
    " uses up nothing. Its sign may be wrong."
)
_FREE = (
    "Raising {} costs nothing and only loosens this rule, so the rule forbids nothing. A cost, a"
    " limit or a `1 -` may be missing."
)
_NEVER_ON = "Nothing needs {} to be 1, and at 0 it loosens all of this rule. A `1 -` may be amiss."
_LOW = "The objective wants {} low, and every rule only limits it from above, so it will be 0."


def one_sided(pair: Pair, model: Model) -> Iterator[tuple[Anchor, str, bool]]:
    """Each variable that all of the model pushes one way, told on the block to look at.

    The flag is set where the likely cause is that block's comparison.
    """
    costs = costs_of(pair)
    columns: dict[str, list[ModelColumn]] = defaultdict(list)
    for column in columns_of(pair):
        columns[column.var.name].append(column)
    # The blocks that a rise in each variable tightens, those that it loosens, and those in which
    # it stands with another variable.
    tightened, loosened, shared = (defaultdict[str, set[Anchor]](set) for _ in range(3))
    for anchor, statements in model.items():
        rows = [row for each in statements for row in each]
        for switch, _ in (row.when for row in rows if row.when):
            # An indicator may be there only to read the switch.
            for each in (tightened, loosened, shared):
                each[switch.name].add(anchor)
        for terms, _ in inequalities(rows):
            is_shared = len({var.name for var in terms}) > 1
            for var, weight in terms.items():
                (tightened if weight > 0 else loosened)[var.name].add(anchor)
                shared[var.name] |= {anchor} if is_shared else set()
    dear = {var.name for var, cost in costs.items() if cost > 0}
    wanted = {var.name for var, cost in costs.items() if cost < 0}
    for name, own in columns.items() if costs else ():
        spelling, home = f"`{tree.Name(name).spelling}`", home_of(pair, name)
        # A rule may declare a variable for its own use.
        helped = home if home and home.kind == "constraint" else None
        is_held_up = name in wanted or loosened[name] or any(column.lb for column in own)
        if not (tightened[name] or name in dear) and loosened[name] & shared[name]:
            users = [a for a in pair.anchors if a.kind in _RULES and name in a.names]
            is_boundless = all(column.vtype == "B" or math.isinf(column.ub) for column in own)
            # A cost that is used nowhere has a finding of its own.
            is_news = helped or not unused(pair)
            if len(users) == 1 and is_news and (name in wanted or is_boundless):
                yield users[0], (_GAINS if name in wanted else _FREE).format(spelling), False
        elif is_held_up:
            continue
        elif name not in dear:
            if helped and tightened[name] == {helped} and all(c.vtype == "B" for c in own):
                yield helped, _NEVER_ON.format(spelling), False
        # Where nothing is wanted, it is the objective's sense that is wrong.
        elif wanted or any(loosened.values()):
            if not shared[name] and (rule := _lacking(pair, model, name)):
                yield rule, f"{_LOW.format(spelling)} This rule may have lost its term.", False
            elif len(tightened[name]) == 1:
                message = f"{_LOW.format(spelling)} A comparison may be the wrong way round."
                yield next(iter(tightened[name])), message, True


def _lacking(pair: Pair, model: Model, name: str) -> Anchor | None:
    """The one rule whose passage names the variable and whose code lacks it."""
    rules = (a for a in model if a.kind == "constraint" and name not in used_by(pair, a))
    naming = [rule for rule in rules if quoted(rule).mentions(spelled(spoken(name)))]
    return naming[0] if len(naming) == 1 else None
