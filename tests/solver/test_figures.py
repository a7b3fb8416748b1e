"""Slack, units and several objectives."""

import pytest
from optmd.solver import export, wording
from optmd.solver.run import Override
from optmd.solver.units import unit_of_rows
from support import PREAMBLE, pair_of


@pytest.mark.parametrize("kind", ["C", "I"])
@pytest.mark.parametrize(("limit", "slack"), [(5e7, 40), (5e10, 1), (1e6, 0.01), (10, 0.001)])
async def test_a_small_slack_on_a_large_limit_is_a_slack(solved, kind, limit, slack):
    answer = await solved(f"""
        x, other = m.addVar(ub={limit - slack}), m.addVar(vtype="{kind}")
        # opt: row
        m.addConstr(x <= {limit})
        # opt: tight
        m.addConstr(3 * x <= {3 * (limit - slack)})
        m.setObjective(x, GRB.MAXIMIZE)
        """)
    row, tight = answer.tightness
    assert row.rows[0].slack == pytest.approx(slack) and row.usage < 1
    assert tight.rows[0].slack == 0


async def test_a_small_difference_in_a_large_objective_is_told(solved):
    code = "cap = 5e10\nx = m.addVar(ub=cap, name='x')\nm.setObjective(x, GRB.MAXIMIZE)"
    usual = await solved(code, plan={"x": 5e10 - 40})
    assert "40 from the best" in wording.plan_check(usual, usual.plan_check)
    more = await solved(code, changes=(Override("cap", (), 5e10 + 40),))
    assert wording.what_if(more, usual).startswith("That is 40 ")


@pytest.mark.parametrize(("kind", "size"), [("I", 1e7), ("C", 1e9)])
async def test_the_smallest_change_to_a_large_limit_is_the_smallest(solved, kind, size):
    answer = await solved(f"""
        x = m.addVars([2, 3], vtype="{kind}")
        # opt: budget
        m.addConstr(x.sum() <= 5 * {size} - 40)
        # opt: needs
        m.addConstrs(x[i] >= i * {size} for i in x)
        """)
    assert [(each.place.anchor, each.amount) for each in answer.smallest_change] == [("budget", 40)]


MARKED = """
# opt: hours unit=h
hours = 260
# opt: takes unit=min/piece
takes = {"a": 50, "b": 80}
# opt: loose unit=min
loose = {"a": 50, "b": 80}
# opt: share unit=%
share = 40
# opt: stock unit=t
stock = 3
# opt: make unit=piece
make = m.addVars(["a", "b"], vtype="I")
# opt: z
z = m.addVar()
"""
SENTENCE = "We have 260 hours for 12 pieces."


@pytest.mark.parametrize(
    ("rule", "unit"),
    [
        ("make.prod(takes) <= hours * 60", "min"),
        ("make.prod(takes) / 60 <= hours", "h"),
        ("make.prod(loose) <= 60 * hours", "min"),
        ("50 * make['a'] + make['b'] <= hours * 60", "min"),
        ("4 * make['a'] + make['b'] <= hours", "h"),
        ("50 * make['a'] + 80 * make['b'] <= 260 * 60", "min"),
        ("50 * z <= 15600", "min"),
        ("2 * z <= 260", "hours"),
        ("400 * z <= 1000 * stock", "kg"),
        ("make.sum() >= 10", "piece"),
        ("make['a'] <= share / 100 * make.sum()", "piece"),
        # Nothing tells the unit of these.
        ("100 * make['a'] <= share * make.sum()", ""),
        ("4 * make['a'] + make['b'] <= 40", ""),
        ("z <= 0.9 * hours", ""),
        ("make.prod(takes) <= hours", ""),
    ],
)
def test_a_rule_has_the_unit_that_it_is_coded_in(rule, unit):
    pair = pair_of(SENTENCE, f"{PREAMBLE}{MARKED}# opt: rule\n# > {SENTENCE}\nm.addConstr({rule})")
    assert unit_of_rows(pair, pair.by_id["rule"]) == unit


async def test_slack_and_the_smallest_change_carry_the_unit(solved):
    code = MARKED + "# opt: bench\nm.addConstr(make.prod(takes) <= hours * 60)\n# opt: order\n"
    roomy = await solved(f"{code}make['a'].LB = make['a'].UB = 311\nmake['b'].UB = 0")
    assert wording.hint(roomy.tightness[0]) == "slack 50 min"
    assert export.as_json(roomy)["constraints"][0]["unit"] == "min"
    short = await solved(code.replace("opt: order", "opt: order assumed") + "make['a'].LB = 313")
    assert wording.smallest_change(short.smallest_change).endswith("let bench go 50 min over.")
    own = await solved(f"{code}make['a'].UB = 5", plan={"make[a]": 7})
    assert wording.broken_rules(own.plan_check)[0][1].endswith("2 pieces over")


GOALS = """
cap = 10
x, y = m.addVar(ub=6, name="x"), m.addVar(name="y")
m.addConstr(x + y <= cap)
# opt: spare unit=kg
m.setObjectiveN({second})
# opt: profit unit=EUR
m.setObjectiveN(3 * x, 3, priority=2)
m.ModelSense = GRB.MAXIMIZE
"""


@pytest.mark.parametrize(
    "second", ["cap - y, 0, priority=1, weight=-1", "-(cap - y), 0, 1", "-1 * (cap - y), index=1"]
)
async def test_each_goal_has_its_own_name_rank_and_sense(solved, second):
    answer = await solved(GOALS.format(second=second))
    assert wording.headline(answer) == "Optimal: profit = 18 EUR and spare = 6 kg."
    assert [goal.sense for goal in answer.objectives] == ["max", "min"]
    report = export.as_json(answer)
    assert report["objective"] == 18
    assert report["objectives"] == [
        {"anchor": "profit", "value": 18},
        {"anchor": "spare", "value": 6},
    ]


async def test_a_what_if_and_your_own_plan_are_compared_goal_by_goal(solved):
    code = GOALS.format(second="y, 0")
    usual = await solved(code, plan={"x": 6, "y": 1})
    assert wording.plan_check(usual, usual.plan_check).endswith(
        "profit = 18 EUR; spare = 1 kg, where the best plan has 4 kg."
    )
    assert wording.what_if(await solved(code, changes=(Override("cap", (), 11),)), usual) == (
        "Against the problem as written: profit is the same; spare is 1 kg (25%) more than the "
        "4 kg."
    )


async def test_goals_made_in_a_loop_stay_apart_and_are_exact(solved):
    answer = await solved("""
        weights = dict(enumerate([31, 57, 43, 71, 23, 89, 67, 53, 97, 37, 61, 79]))
        x, y = m.addVars(12, vtype="B"), m.addVar(ub=2)
        m.addConstr(x.prod(weights) <= 300)
        m.ModelSense = GRB.MAXIMIZE
        # opt: goals
        for rank, goal in enumerate([10**8 + x.prod(weights), y]):
            m.setObjectiveN(goal, rank, priority=-rank)
        """)
    goals = [(goal.name, goal.value) for goal in answer.objectives]
    assert goals == [("goals 1", 10**8 + 300), ("goals 2", 2)]
