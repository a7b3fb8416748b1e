import pytest
from optmd.solver import wording
from optmd.solver.findings import findings_of
from optmd.solver.tables import tables_of

ROTA = """
days = [5, 6, 7]
needed = {5: 2, 6: 9, 7: 2}

# opt: staff
staff = m.addVars(days, vtype=GRB.INTEGER, name="staff")

# opt: cover
for d in days:
    m.addConstr(staff[d] >= needed[d])

# opt: available
for d in days:
    staff[d].UB = 8

# opt: cost
m.setObjective(staff.sum())
"""


def hints(answer):
    return {each.anchor: wording.hint(each, answer.objective_unit) for each in answer.tightness}


async def test_an_optimal_plan_comes_with_slack_and_shadow_prices(solved, bakery):
    answer = await solved(bakery)
    assert wording.headline(answer) == "Optimal: earnings = 360 USD."
    assert answer.variables == {"bake[loaf]": 30, "bake[cake]": 100}
    assert hints(answer) == {
        "flour": "binding, worth 4 USD per kg",
        "oven": "binding for 1 of 2, worth up to 2 USD per item",
    }
    assert wording.tightest(answer.tightness[1]) == [
        "cake: binding, worth 2 per item",
        "loaf: slack 70 items",
    ]
    (table,) = tables_of(answer)
    assert (table.columns, table.rows) == (("product", "bake"), (("loaf", "30"), ("cake", "100")))


def test_amounts_carry_their_unit():
    amounts = [(-1200.5, "$/year"), (8.98129, "percent"), (2, "pallet"), (0.5, "")]
    assert [wording.amount(*each) for each in amounts] == [
        "-$1,200.50/year",
        "8.981%",
        "2 pallets",
        "0.5",
    ]


async def test_a_model_with_whole_numbers_has_no_shadow_prices(solved, bakery):
    answer = await solved(bakery.replace('name="bake"', 'vtype="I", name="bake"'))
    assert hints(answer) == {"flour": "binding", "oven": "binding for 1 of 2"}


async def test_ranges_indicators_quadratics_and_bounds_have_slack(solved):
    answer = await solved("""
        x, on, off = m.addVar(name="x"), m.addVar(vtype="B", lb=1), m.addVar(vtype="B", ub=0)
        # opt: band
        m.addRange(x, 2, 10)
        # opt: switched
        m.addConstr((on == 1) >> (x <= 8))
        # opt: dormant
        m.addConstr((off == 1) >> (x <= 1))
        # opt: curved
        m.addConstr(x * x <= 100)
        # opt: cap
        x.ub = 7
        # opt: goal
        m.setObjective(x, GRB.MAXIMIZE)
        """)
    assert hints(answer) == {
        "band": "slack 3",
        "switched": "slack 1",
        "curved": "slack 51",
        "cap": "binding",
    }
    assert [round(each.usage, 3) for each in answer.tightness[1:]] == [0.875, 0.49, 1]
    assert len(answer.variables) == 3


async def test_a_conflict_names_its_indices_and_bounds_and_the_smallest_change(solved):
    answer = await solved(ROTA)
    assert answer.status == "infeasible"
    assert wording.explanation(answer) == [
        "These cannot all hold: cover (day 6) and available (staff[6] at most 8).",
        "The smallest change that allows a plan: let cover (day 6) go 1 under.",
    ]
    findings = findings_of(answer, solved.pair)
    assert [(f.code, f.anchor) for f in findings] == [
        ("infeasible", "cover"),
        ("infeasible", "available"),
    ]
    assert findings[0].script_span.of(solved.pair.script.text).startswith("for d in days")
    assert not any(finding.is_mismatch for finding in findings)


async def test_an_assumption_is_the_last_thing_to_give_way(solved):
    answer = await solved(ROTA.replace("opt: cover", "opt: cover assumed"))
    assert [(each.place.anchor, each.amount) for each in answer.smallest_change] == [
        ("available", 1)
    ]


@pytest.mark.parametrize("vtype", ["C", "I"])
@pytest.mark.parametrize("extra", ["", "m.addConstr(y * y <= 4)"])
async def test_unbounded_says_what_grows(solved, vtype, extra):
    answer = await solved(f"""
        # opt: x
        x = m.addVar(vtype="{vtype}", name="x")
        # opt: y
        y = m.addVar(ub=3, name="y")
        # opt: rule
        m.addConstr(x >= y)
        {extra}
        # opt: goal
        m.setObjective(x + y, GRB.MAXIMIZE)
        """)
    assert answer.status == "unbounded"
    assert [(f.code, f.anchor) for f in findings_of(answer, solved.pair)] == [("unbounded", "x")]


async def test_a_model_with_no_plan_is_infeasible_even_if_its_objective_could_grow(solved):
    answer = await solved("""
        x, y = m.addVar(vtype="I"), m.addVar(vtype="I")
        m.addConstr(2 * y == 1)
        m.setObjective(x, GRB.MAXIMIZE)
        """)
    assert answer.status == "infeasible"
    assert "line 7" in wording.explanation(answer)[0]


async def test_the_size_limit_is_an_answer(solved, tmp_path):
    answer = await solved("x = m.addVars(2500, name='x')", exports=(tmp_path / "big.mps",))
    if answer.status == "optimal":
        pytest.skip("This licence has no size limit.")
    assert "2,500 variables and 0 constraints" in wording.headline(answer)
    assert "GRB_LICENSE_FILE" in wording.explanation(answer)[0]
    assert "x[2499]" in (tmp_path / "big.mps").read_text()


async def test_the_optimum_is_exact_where_gurobis_default_gap_would_stop_short(solved):
    code = """
        weights = [31, 57, 43, 71, 23, 89, 67, 53, 97, 37, 61, 79]
        x = m.addVars(12, vtype="B")
        m.addConstr(x.prod(dict(enumerate(weights))) <= 300)
        m.setObjective(10**8 + x.prod(dict(enumerate(weights))), GRB.MAXIMIZE)
        """
    assert (await solved(code)).objective == 10**8 + 300
    assert (await solved(code, "---\nsolver:\n  mip_gap: 1e-2\n---\n")).objective < 10**8 + 300


async def test_labels_survive_in_the_plan_and_stay_apart_in_a_model_file(solved, tmp_path):
    import gurobipy

    answer = await solved(
        """
        x = m.addVars(["Zürich", "a b", "a_b", "東京"], lb=1, name="x")
        m.addConstrs(x[city] <= 5 for city in x)
        m.setObjective(x.sum())
        """,
        exports=(tmp_path / "model.lp",),
    )
    assert [*answer.variables] == ["x[Zürich]", "x[a b]", "x[a_b]", "x[東京]"]
    assert gurobipy.read(str(tmp_path / "model.lp")).NumVars == 4


async def test_variables_made_one_at_a_time_form_a_table(solved):
    answer = await solved("""
        import numpy as np
        plants, weeks, ship = ["A", "B"], np.array([1, 2]), {}
        for p in plants:
            for t in weeks:
                ship[p, t] = m.addVar(lb=t, obj=1, name=f"ship_{p}_{t}")
        run = {p: m.addVar(vtype="B", obj=1) for p in plants}
        grid = m.addMVar(2, name="grid")
        """)
    ship, run, grid = tables_of(answer)
    assert ship.columns == ("plant \\ week", "1", "2")
    assert ship.rows == (("A", "1", "2"), ("B", "1", "2"))
    assert (run.rows, grid.rows) == ((("A", "no"), ("B", "no")), (("0", "0"), ("1", "0")))


async def test_a_choice_among_labels_is_shown_as_the_label(solved):
    answer = await solved("""
        nurses, days, shifts = ["Ann"], [1, 2], ["early", "late"]
        work = m.addVars(nurses, days, shifts, vtype="B", obj=1, name="work")
        work["Ann", 2, "late"].LB = 1
        """)
    assert tables_of(answer)[0].rows == (("Ann", "·", "late"),)
