"""Where gurobipy and Python differ between their versions, or from what a script seems to say."""

import gurobipy as gp
import pytest

VERSION = gp.gurobi.version()[0]


@pytest.mark.parametrize("call", ["addRange(x * x, 1, 4)", "addConstr(x * x == [1, 4])"])
async def test_a_quadratic_range_is_not_solved_without_its_lower_limit(solved, call):
    answer = await solved(f"x = m.addVar(obj=1)\n# opt: area\nm.{call}\n")
    assert (answer.status, answer.failure.anchor) == ("error", "area")
    assert "write two constraints" in answer.failure.redacted


async def test_a_comprehension_at_the_top_of_a_file_keeps_the_keys_of_loops_around_it(solved):
    answer = await solved("""
        hours = {}
        for day in ["mon", "tue"]:
            hours[day] = [m.addVar(lb=shift, obj=1) for shift in [1]]
    """)
    assert answer.variables == {"hours[mon,1]": 1, "hours[tue,1]": 1}


@pytest.mark.skipif(VERSION < 13, reason="`wheres` came with version 13.")
async def test_optimize_takes_its_arguments_by_position(solved):
    answer = await solved("""
        m.addVar(lb=2, obj=1)
        m.optimize(lambda model, where: None, [GRB.Callback.MIPSOL])
    """)
    assert answer.objective == 2


@pytest.mark.skipif(VERSION < 14, reason="`setNLObj` came with version 14.")
async def test_a_nonlinear_objective_belongs_to_its_block(solved):
    answer = await solved("x = m.addVar(lb=2, ub=3)\n# opt: volume\nm.setNLObj(x**3)\n")
    assert answer.objectives[0].anchor == "volume"


@pytest.mark.parametrize("use", ["addConstr(x**3 <= 9)", "setObjective(x**3)"])
async def test_a_nonlinear_term_solves_or_is_explained(solved, use):
    answer = await solved(f"x = m.addVar(lb=2, ub=3)\nm.{use}\n")
    if VERSION >= 14:
        assert answer.status == "optimal"
    else:
        assert "before Gurobi 14; set a new, free variable" in answer.failure.redacted


async def test_the_script_reads_files_in_the_encoding_that_the_user_chose(solved, monkeypatch):
    monkeypatch.setenv("PYTHONUTF8", "1")
    answer = await solved("import sys; m.addVar(lb=sys.flags.utf8_mode, obj=1)")
    assert answer.objective == 1
