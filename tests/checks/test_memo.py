"""A remembered function runs again exactly when something that it read has changed."""

from contextlib import suppress

import pytest
from optmd.caching import query
from optmd.checks.lookups import home_of
from optmd.checks.memo import remembered
from optmd.checks.run import check
from optmd.link.join import join
from optmd.problem.read import read_problem
from optmd.script.reader.read import read_script

PROBLEM = "# Oven\n\nWe bake at most 40 loaves.\n\nA loaf earns 3 dollars.\n"
SCRIPT = """\
import gurobipy as gp
m = gp.Model()
# opt: most
# > We bake at most 40 loaves.
most = 40
# opt: price
# > A loaf earns 3 dollars.
price = 3
# opt: twice
twice = 2 * price
# opt: bake
bake = m.addVar()
# opt: oven
# > We bake at most 40 loaves.
m.addConstr(bake <= most)
"""


def edited(old="", new="", problem=PROBLEM, script=SCRIPT):
    assert old in problem + script
    return join(read_problem(problem.replace(old, new)), read_script(script.replace(old, new)))


@query
def is_dear(pair):
    return pair.evaluator.symbol("price") > 5


@query
def share(pair):
    return 1 / (pair.evaluator.symbol("price") - 3)


@remembered
def price(pair):
    return pair.evaluator.symbol("price")


def share_or_none(pair):
    with suppress(ZeroDivisionError):
        return share(pair)


@pytest.mark.parametrize(
    ("read", "matters", "does_not"),
    [
        (lambda pair: pair.evaluator.symbol("twice"), ("= 3", "= 4"), ("bake = ", "bake  = ")),
        (lambda pair: "thrice" in pair.script.symbols, ("twice", "thrice"), ("= 3", "= 4")),
        (lambda pair: len(pair.script.symbols), ("= 3", "= 3\ncost = 1"), ("= 3", "= 4")),
        (lambda pair: home_of(pair, "price").stale, ("3 dollars.\np", "4.\np"), ("2 *", "4 *")),
        (lambda pair: pair.problem.title, ("Oven", "Kiln"), ("3 dollars", "4 dollars")),
        (lambda pair: [a.id for a in pair.anchors], (": twice", ": two"), ("# Oven", "# Big oven")),
        (is_dear, ("= 3", "= 6"), ("= 3", "= 4")),
        (price, ("= 3", "= 4"), ("2 *", "4 *")),
    ],
)
def test_a_result_is_reused_until_what_it_read_changes(read, matters, does_not):
    runs = []

    @remembered
    def result(pair, anchor):
        runs.append(anchor.id)
        return read(pair)

    results = []
    for edit, expected_runs in [((), 1), (does_not, 1), (matters, 2)]:
        pair = edited(*edit)
        results.append(result(pair, pair.by_id["oven"]))
        assert (results[-1], len(runs)) == (read(pair), expected_runs)
    assert results[0] != results[2]


def test_a_result_that_rests_on_a_failure_is_not_reused():
    result = remembered(share_or_none)
    assert (result(edited()), result(edited("= 3", "= 5"))) == (None, 0.5)


def test_a_value_of_an_unknown_type_is_never_taken_to_be_unchanged():
    @query
    def letters(pair):
        return bytearray(pair.problem.title.encode())

    result = remembered(lambda pair: len(letters(pair)))
    assert (result(edited()), result(edited("Oven", "Bakery"))) == (4, 6)


def test_renaming_a_set_that_a_block_does_not_use_can_bring_it_a_finding():
    script = """\
import gurobipy as gp
m = gp.Model()
# opt: horizon
things = ["ayr", "bath", "cork"]
# opt: size
size = {"ayr": 1, "bath": 2, "cork": 3}
# opt: ship
ship = m.addVars(size)
# opt: cap
# > We ship at most 9 crates across all depots.
m.addConstrs(ship[k] <= 9 for k in size)
"""
    problem = "We ship at most 9 crates across all depots.\n"

    def codes(name):
        return {finding.code for finding in check(edited("things", name, problem, script))}

    assert "wrong-scope" not in codes("things")
    assert "wrong-scope" in codes("depots")
