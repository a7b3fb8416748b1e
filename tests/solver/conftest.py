import textwrap

import pytest
from optmd.solver.run import Options, solve
from support import PREAMBLE, pair_of

BAKERY = """
DATA = {
    # opt: profit unit=USD/item
    "profit": {"loaf": 2, "cake": 3},
    # opt: flour_available unit=kg
    "flour_available": 40,
}


def build_model(data=DATA):
    m = gp.Model()
    profit = data["profit"]
    products = list(profit)

    # opt: bake unit=item
    bake = m.addVars(products, name="bake")

    # opt: flour
    m.addConstr(0.5 * bake["loaf"] + 0.25 * bake["cake"] <= data["flour_available"])

    # opt: oven
    m.addConstrs(bake[p] <= 100 for p in products)

    # opt: earnings unit=USD
    m.setObjective(bake.prod(profit), GRB.MAXIMIZE)
    return m
"""


@pytest.fixture
def bakery():
    return BAKERY


@pytest.fixture
def solved(tmp_path):
    """Solves code that follows the usual imports and `m = gp.Model()`."""

    async def run(code, problem="", **options):
        run.pair = pair_of(problem, PREAMBLE + textwrap.dedent(code))
        return await solve(run.pair, tmp_path / "plan_model.py", Options(**options))

    return run
