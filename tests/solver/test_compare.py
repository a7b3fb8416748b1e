import pytest
from optmd.solver.compare import compare
from optmd.solver.counterexample import describe
from support import PREAMBLE, pair_of

MODEL = """
products = ["loaf", "cake"]

# opt: bake unit=item
bake = m.addVars(products, vtype=GRB.INTEGER, ub=20, name="bake")

# opt: oven
oven = m.addVar(vtype=GRB.BINARY, name="oven")

# opt: shelf
m.addConstr(bake.sum() <= 30)

# opt: rule
{rule}

# opt: goal unit=USD
{goal}
"""
GOAL = 'm.setObjective(2 * bake["loaf"] + 3 * bake["cake"], GRB.MAXIMIZE)'
EITHER = """
{0} = m.addVar(vtype=GRB.BINARY)
m.addConstr(bake["loaf"] <= {1} * {0})
m.addConstr(bake["cake"] <= 20 * (1 - {0}))"""


async def opinion(code, text, id="rule"):
    def pair(block):
        if not block.startswith(("m.", "\n")):
            block = f"m.addConstr({block})"
        block = block.strip().replace("LOAF", 'bake["loaf"]').replace("CAKE", 'bake["cake"]')
        blocks = {"rule": "m.addConstr(oven <= 1)", "goal": GOAL, id: block}
        return pair_of("", PREAMBLE + MODEL.format(**blocks))

    (comparison,) = await compare(pair(code), pair(text), [id])
    return comparison, describe(comparison, pair(code))


async def test_a_difference_is_a_plan_in_words_and_its_effect():
    _, words = await opinion("CAKE - LOAF <= 12", "CAKE + 99 * LOAF <= 11")
    assert words.startswith("The code allows ") and "loaves; the text does not." in words
    assert words.endswith("As coded, the optimum is 80 USD; as written, the optimum is 33 USD.")


async def test_the_plan_may_be_one_that_only_the_text_allows():
    _, words = await opinion("LOAF <= 19", "LOAF <= 20")
    assert (
        words == "The text allows 20 loaves; the code does not. Either way, the optimum is 80 USD."
    )


@pytest.mark.parametrize(
    ("code", "text", "given_others"),
    [
        ("LOAF + CAKE <= 12", "12 >= CAKE + LOAF", False),
        ("LOAF >= 0.25 * (LOAF + CAKE)", "3 * LOAF >= CAKE", False),
        ("LOAF <= 12.5", "LOAF <= 12", False),
        ("LOAF <= 20 * oven", "(oven == 0) >> (LOAF == 0)", False),
        ("LOAF * LOAF <= 100", "LOAF <= 10", False),
        ("LOAF + CAKE <= 35", "LOAF + CAKE <= 32", True),
        (EITHER.format("pick", 20), EITHER.format("choice", 25), False),
    ],
)
async def test_readings_that_allow_the_same_plans_are_proved_equivalent(code, text, given_others):
    comparison, _ = await opinion(code, text)
    assert (comparison.verdict, comparison.given_others) == ("equivalent", given_others)


@pytest.mark.parametrize(
    ("code", "text", "allowed_by"),
    [
        ("LOAF >= 5", "LOAF <= 5", "code"),
        ("LOAF == 5", "LOAF <= 5", "text"),
        ("LOAF <= 15 * oven", "(oven == 0) >> (LOAF == 0)", "text"),
        ("LOAF <= 1e6 * oven + 1", "LOAF <= 1e6 * oven", "code"),
        ("LOAF * CAKE <= 50", "LOAF * CAKE <= 40", "code"),
        ("LOAF == gp.max_(CAKE, 3)", "LOAF == gp.min_(CAKE, 3)", "code"),
        (EITHER.format("pick", 20), EITHER.format("choice", 10), "code"),
        ("LOAF >= 99", "LOAF >= 9", "text"),
    ],
)
async def test_readings_that_differ_are_told_apart(code, text, allowed_by):
    comparison, _ = await opinion(code, text)
    assert (comparison.verdict, comparison.allowed_by) == ("different", allowed_by)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        (EITHER.format("pick", 20), "LOAF * CAKE == 0"),
        ("LOAF * LOAF * CAKE <= 8", "LOAF * LOAF * CAKE <= 9"),
        ("LOAF <= mystery()", "LOAF <= 3"),
    ],
)
async def test_what_cannot_be_proved_is_undecided(code, text):
    comparison, words = await opinion(code, text)
    assert comparison.verdict == "undecided" and comparison.reason in words


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("m.setObjective(-2 * LOAF - 3 * CAKE)", "A second reading of the text is proved"),
        ("m.setObjective(2 * LOAF + 3 * CAKE)", "The code maximises; the text minimises."),
        ("m.setObjective(2 * LOAF + 4 * CAKE, GRB.MAXIMIZE)", "For "),
    ],
)
async def test_objectives_are_compared_by_value_and_sense(text, start):
    _, words = await opinion(GOAL, text, "goal")
    assert words.startswith(start)
