import pytest
from optmd.algebra.evaluate import EvaluationError, Evaluator
from optmd.checks.run import check
from optmd.explain.meaning import meaning_of
from support import PREAMBLE, pair_of, script_of


def value_of(source):
    script = script_of(f"import itertools\nvalue = {source}\n")
    return Evaluator(script.symbols).symbol("value")


@pytest.mark.parametrize(
    "call",
    ["permutations(range(50))", "combinations(range(99), 40)", "product(range(9), repeat=99)"],
)
def test_too_many_choices_are_refused_before_any_is_made(call):
    with pytest.raises(EvaluationError, match="too large"):
        value_of(f"itertools.{call}")


def test_few_choices_are_listed():
    assert value_of("itertools.permutations('ab')") == [("a", "b"), ("b", "a")]
    assert value_of("itertools.combinations('abc', r=2)") == [("a", "b"), ("a", "c"), ("b", "c")]


@pytest.mark.parametrize(
    "setup",
    ["e = 2 * x\n" + "e = e + x\n" * 1500, "e = 10**400 * x", "big = [0]\ne = big * b"],
    ids=["long chain", "huge number", "list as a big-M"],
)
def test_extreme_code_makes_no_rule_or_printer_fail(setup, caplog):
    script = (
        f"{PREAMBLE}x = m.addVar()\nb = m.addVar(vtype='B')\n{setup}\n\n"
        "# opt: most\n# > Make at most 5 jugs.\nm.addConstr(x + e <= 5)\n"
    )
    pair = pair_of("Make at most 5 jugs.", script)
    check(pair)
    meaning_of(pair.anchors[0].block.statements, pair.script.symbols, pair.evaluator)
    assert caplog.records == []
