import io
import json

import openpyxl
import pytest
from optmd.errors import OptmdError
from optmd.solver import export
from optmd.solver.answer import Answer, Decision, ObjectiveValue
from optmd.solver.findings import findings_of
from optmd.solver.what_if import read_what_if
from support import script_of

FROM_FILES = """
import csv, pathlib
import pandas as pd
HERE = pathlib.Path(__file__).parent
SITES = pd.read_csv(HERE / "sites.csv")
STORES = pd.read_csv(HERE / "stores.csv")
m.addVar(lb=STORES["demand"].sum(), obj=SITES["rent"].sum())
"""
STOCK = """
weeks = [1, 2]
# opt: make
make = m.addVars(weeks, vtype="I", ub=10, name="make")
# opt: stock
stock = m.addVars(weeks, name="stock")
# opt: balance
m.addConstrs(stock[t] == (stock[t - 1] if t > 1 else 0) + make[t] - 3 for t in weeks)
# opt: store
m.addConstrs(stock[t] <= 4 for t in weeks)
# opt: cost
m.setObjective(stock.sum())
"""


async def what_if(solved, code, folder, *settings, data=()):
    changes, files = read_what_if(script_of(code), folder, settings, [*map(str, data)])
    return await solved(code, changes=changes, files=files)


@pytest.mark.parametrize(
    ("setting", "objective"),
    [
        ("flour_available=50", 400),
        ("flour_available = 1,000", 500),
        ("profit[Loaf]=3", 390),
        ("profit.cake=4", 460),
        ('profit={"loaf": 0}', 300),
    ],
)
async def test_a_parameter_is_set_without_editing(solved, bakery, tmp_path, setting, objective):
    assert (await what_if(solved, bakery, tmp_path, setting)).objective == objective


async def test_plain_assignments_and_nested_keys_can_be_set(solved, tmp_path):
    code = "low = {'a': {1: 2}}\nprice = {('a', 1): 3}\nm.addVar(lb=low['a'][1], obj=price['a', 1])"
    answer = await what_if(solved, code, tmp_path, "low[a][1]=5", "price[a, 1]=7")
    assert answer.objective == 35


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("flour_availble=50", "Did you mean flour_available"),
        ("profit[pie]=3", "no key pie"),
        ("profit=3", r"profit\[loaf\]=3"),
        ("flour_available=lots", "takes a number"),
        ("flour_available=30%", "could mean two numbers"),
        ("flour_available", "NAME=VALUE"),
    ],
)
async def test_a_setting_that_does_not_fit_is_refused(solved, bakery, tmp_path, setting, complaint):
    with pytest.raises(OptmdError, match=complaint):
        await what_if(solved, bakery, tmp_path, setting)


async def test_a_json_file_sets_parameters(solved, bakery, tmp_path):
    (tmp_path / "lean.json").write_text('{"flour_available": 25, "profit": {"cake": 4}}')
    answer = await what_if(solved, bakery, tmp_path, data=[tmp_path / "lean.json"])
    assert answer.objective == 400


async def test_a_file_stands_in_for_the_one_with_its_columns(solved, tmp_path):
    (tmp_path / "sites.csv").write_text("site,rent\nA,2\n")
    (tmp_path / "stores.csv").write_text("store,demand\nK,5\n")
    (tmp_path / "peak.csv").write_text("store,demand\nK,9\n")
    (tmp_path / "odd.csv").write_text("a,b\nK,9\n")
    assert (
        await what_if(solved, FROM_FILES, tmp_path, data=[tmp_path / "peak.csv"])
    ).objective == 18
    with pytest.raises(OptmdError, match="Say which it replaces"):
        await what_if(solved, FROM_FILES, tmp_path, data=[tmp_path / "odd.csv"])


@pytest.mark.parametrize(
    ("plan", "objective", "messages"),
    [
        ({"make[1]": 6}, 3, []),
        ({"make[1]": 9, "make[2]": 0}, None, ["Your plan breaks store (week 1: 2 over)."]),
        ({"make[1]": 3, "make[2]": 2}, None, ["Your plan breaks balance (week 2: 1 over)."]),
        (
            {"Make[1]": 3.5, "make[2]": 3},
            None,
            ["Your plan breaks make (make[1] a whole number: broken)."],
        ),
    ],
)
async def test_a_plan_is_completed_and_judged(solved, plan, objective, messages):
    answer = await solved(STOCK, plan=plan)
    assert (answer.plan_check.objective, answer.plan_check.completed) == (objective, ("stock",))
    assert [finding.message for finding in findings_of(answer, solved.pair)] == messages


async def test_a_plan_with_an_unknown_variable_is_refused(solved):
    with pytest.raises(OptmdError, match=r"make\[3\], which is no variable"):
        await solved(STOCK, plan={"make[3]": 1})


AWKWARD = Answer(
    "optimal",
    (ObjectiveValue("cost", None, 1.0),),
    plan=(
        Decision("total", None, (), {(): 2.5}),
        Decision("ship", None, ("site", "week"), {("=1+1", 1): 3, ("Zürich, Nord", 2): 0.125}),
        Decision("summary", None, ("site",), {("A",): 1}),
    ),
)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("plan.csv", export.as_csv),
        ("plan.xlsx", lambda answer: export.as_workbook(answer, ["=warning"])),
        ("plan.json", lambda answer: json.dumps(export.as_json(answer)).encode()),
    ],
)
def test_an_exported_plan_reads_back(tmp_path, name, write):
    (tmp_path / name).write_bytes(write(AWKWARD))
    assert export.read_plan(tmp_path / name) == AWKWARD.variables


def test_labels_never_become_formulas():
    book = openpyxl.load_workbook(io.BytesIO(export.as_workbook(AWKWARD, [])))
    assert (book["ship"]["A2"].value, book["ship"]["A2"].data_type) == ("=1+1", "s")
    assert b"ship,'=1+1,1,3" in export.as_csv(AWKWARD)


def test_a_plan_may_be_a_table_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "mine.csv").write_text("\ufeffproduct;bake;note\r\nloaf;12,5;ok\r\n\r\ncake;3;\r\n")
    assert export.read_plan(tmp_path / "mine.csv") == {"bake[loaf]": 12.5, "bake[cake]": 3}


async def test_a_script_cannot_swallow_the_error_about_a_plans_unknown_variable(solved):
    code = "m.addVar(name='x')\ntry: m.optimize()\nexcept Exception: pass"
    with pytest.raises(OptmdError, match="y, which is no variable"):
        await solved(code, plan={"y": 1})
