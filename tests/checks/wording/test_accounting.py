"""Faults that arithmetic and the model's shape show, beside right code that looks like them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from optmd.checks.run import check
from optmd.language.hand_arithmetic import follows
from support import PREAMBLE, pair_of

POTS = "# opt: pots\n# > We make jugs and bowls.\njugs, bowls = m.addVar(), m.addVar()\n"


def warnings(script, table=""):
    """The problem is the sentences that the script quotes."""
    quotes = dict.fromkeys(re.findall(r"# > ([^|].*)", script))
    pair = pair_of("\n\n".join([*quotes, table]), PREAMBLE + script)
    assert not any(anchor.stale or anchor.block.unreadable for anchor in pair.anchors)
    found = (each for each in check(pair) if each.serious)
    return [(f.code, f.anchor) for f in found if f.code not in ("no-objective", "unused-variable")]


def rule(sentence, code):
    quotes = "\n# >\n".join(f"# > {each}" for each in sentence.split("\n"))
    return f"{POTS}\n# opt: rule\n{quotes}\nm.addConstr({code})\n"


@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("The shelf takes 90 jugs, of which 20 are the shop's.", "jugs <= 70", "jugs <= 90"),
        ("The order is 400 jugs, and we fill it three times.", "jugs >= 1200", "jugs >= 400"),
        ("The shop takes 60 jugs a day.\nIt opens on 23 days.", "jugs <= 1380", "jugs <= 60"),
        (
            "Jugs come of bowls, after a loss of 1.5%.",
            "jugs <= 0.985 * bowls",
            "jugs <= 0.85 * bowls",
        ),
        ("Peak demand is 4,000 jugs, or 80% of output.", "jugs >= 5000", "jugs >= 4700"),
    ],
)
def test_a_number_that_is_left_over_shows_a_dropped_or_mistyped_one(sentence, right, wrong):
    assert warnings(rule(sentence, right)) == []
    assert warnings(rule(sentence, wrong)) in (
        [("missing-term", "rule")],
        [("wrong-number", "rule")],
    )


@pytest.mark.parametrize(
    ("sentence", "code"),
    [
        ("We can fire at most 40 jugs a day, down from 55 last year.", "jugs <= 40"),
        ("The kiln, bought for $8,000, holds 40 jugs.", "jugs <= 40"),
        ("Our 14 potters can throw 300 pieces in all.", "jugs + bowls <= 300"),
        ("After last year's 12% breakage, we want at least 30 spare bowls.", "bowls >= 30"),
        ("Order 5512 is for 60 jugs.", "jugs >= 60"),
        ("The kiln holds 40 jugs (load 17 had 9 and was wasted).", "jugs <= 40"),
        ("The 6 potters work 35 hours each, which is 210 hours.", "jugs + bowls <= 210"),
        ("We have 5 potters for 8 hours on 22 days, at 85% efficiency.", "jugs <= 748"),
        ("The shelf is 12 feet long and a jug takes 8 inches.", "jugs <= 18"),
        ("A jug takes 1 h 30 min, and we have 90 hours.", "1.5 * jugs <= 90"),
        ("Demand is 500 jugs and 4% of those made crack.", "jugs >= 521"),
        ("Jugs may lose no more than a fifth of the bowls' number.", "1.25 * jugs >= bowls"),
    ],
)
def test_an_aside_or_a_number_worked_out_by_hand_draws_no_warning(sentence, code):
    assert warnings(rule(sentence, code)) == []


@pytest.mark.parametrize(
    ("share", "limit"), [("half", 19_000), ("3/4", 28_500), ("20%", 7600), ("0.1%", 38)]
)
def test_a_share_may_have_been_multiplied_by_its_whole(share, limit):
    script = "# opt: order\n# > The order is 38,000 jugs.\norder = 38_000\n\n"
    script += "# opt: made\n# > We make jugs weekly.\nmade = m.addVars(40)\n\n"
    script += "# opt: most\n# > Nothing is left over.\nm.addConstr(made.sum() <= order)\n\n"
    script += f"# opt: rule\n# > We make at least {share} of the order.\n"
    assert warnings(script + f"m.addConstr(made.sum() >= {limit})\n") == []


def test_a_factor_may_equal_a_percentage_by_chance():
    script = "# opt: mix\n# > We mix oats and soy.\nmix = m.addVars(['oats', 'soy'])\n"
    script += "protein, kcal = {'oats': 12, 'soy': 60}, {'oats': 375, 'soy': 370}\n\n# opt: rule\n"
    script += "# > At least 20% of the calories have to come from protein, at 4 kcal a gram.\n"
    assert warnings(script + "m.addConstr(20 * mix.prod(protein) >= mix.prod(kcal))\n") == []


def test_a_parameter_may_be_a_product_in_other_units():
    script = "# opt: clay\n# > We dig 2.1 million litres of slip, which weighs 1.03 kg a litre.\n"
    script += "clay = 2163\n\n" + rule("Use only what we dig.", "jugs <= clay")
    assert warnings(script) == []


def test_a_key_need_not_be_its_columns_heading():
    table = "| Kiln | Shelves | Draw (W) |\n|---|---|---|\n"
    table += "| old | 4 | 450 |\n| new | 9 | 900 |\n| big | 6 | 700 |"
    script = f"# opt: spec\n# > {table.splitlines()[0]}\n"
    script += "spec = {'old': {'shelves': 4, 'watts': 450}, 'new': {'shelves': 9, 'watts': 900},"
    script += " 'big': {'shelves': 6, 'watts': 700}}\n\n"
    script += rule("Jugs need shelves.", "jugs <= spec['old']['shelves']")
    assert warnings(script, table) == []
    assert warnings(script.replace("700", "770"), table) == [("wrong-value", "spec")]


WORKS = """
# opt: make
# > We plan the quarters Q1 to Q4.
Q = [1, 2, 3, 4]
make = m.addVars(Q, ub=500)
glaze = m.addVars(Q, ub=500)
stock = m.addVars(Q, ub=500)

# opt: opening
# > The shed has 35 pots in it today.
opening = 35

# opt: orders
# > We have orders for 100, 150, 120 and 90 pots.
orders = {1: 100, 2: 150, 3: 120, 4: 90}

# opt: places
# > The kiln has 310, 320, 330 and 340 places.
places = {1: 310, 2: 320, 3: 330, 4: 340}

# opt: fired
# > Whatever is made is fired.
m.addConstrs(make[q] <= places[q] for q in Q)

# opt: balance
# > What is not sold is kept.
for q in Q:
    m.addConstr(stock[q] == (stock[q - 1] if q > 1 else opening) + make[q] - orders[q])

# opt: cover
# > Glazing is kept to the size of the orders.
m.addConstrs(glaze[q] <= orders[q] for q in Q)

# opt: spare
# > Q3 ends with 20 pots or more.
m.addConstr(stock[3] >= 20)

# opt: one_job
# > Making and glazing never share a quarter.
making = m.addVars(Q, vtype=GRB.BINARY)
m.addConstrs(make[q] <= 500 * making[q] for q in Q)
m.addConstrs(glaze[q] <= 500 * (1 - making[q]) for q in Q)

# opt: cost
# > A pot costs 40 cents to make and $2 to keep, and glazing earns $3.
m.setObjective(0.4 * make.sum() + 2 * stock.sum() - 3 * glaze.sum())
"""


@pytest.mark.parametrize(
    ("old", "new", "code", "anchor"),
    [
        ("(1 - making[q])", "making[q]", "no-effect", "one_job"),
        ("500 * making[q]", "500 * (1 - making[q])", "no-effect", "one_job"),
        ("vtype=GRB.BINARY", "ub=1", "whole-numbers", "one_job"),
        ("else opening", "else 0", "unused-parameter", "balance"),
        ("0.4 * make", "4000 * make", "no-effect", "cost"),
    ],
)
def test_the_shape_of_the_model_shows_the_fault(old, new, code, anchor):
    assert warnings(WORKS) == []
    assert (code, anchor) in warnings(WORKS.replace(old, new))


def test_a_penalty_may_dwarf_the_costs_where_all_are_in_one_unit():
    dear = WORKS.replace("40 cents", "$4,000").replace("0.4 * make", "4000 * make")
    assert warnings(dear) == []


@given(st.lists(st.integers(2, 999), min_size=3, max_size=3), st.sampled_from([1, 1e3, 1e-3]))
def test_arithmetic_on_the_operands_follows_from_them(numbers, size):
    a, b, c = numbers
    operands = [(each,) for each in numbers]
    for value in (a * b + c, (a + b) * c, a * b / c, a + c):
        assert follows(value * size, operands[:1], operands[1:])
    assert not follows(2 * a * b * c, operands, [], (1,))


def test_only_puts_a_rule_on_one_label_or_on_all_the_others():
    script = "# opt: load\n# > We load three kilns.\nload = m.addVars(['East', 'West', 'Top'])\n\n"
    script += "# opt: rule\n# > Porcelain goes in Top only.\nm.addConstr({} == 0)\n"
    assert warnings(script.format("load['East'] + load['West']")) == []
    assert warnings(script.format("load['East']")) == [("wrong-label", "rule")]
