import textwrap

import pytest
from optmd.script.reader.read import read_script

SCRIPT = """\
import gurobipy as gp

DATA = {
    # opt: cap
    "cap": 40,
    # opt: use
    "use": {"a": {"day": 1}, "b": {"day": 2}},
}
price = {"a": 3, "b": 4}


def build_model(data=DATA):
    m = gp.Model()
    cap, use = data["cap"], data["use"]
    pass  # start

    # opt: x
    x = m.addVars(use)

    # opt: limit
    m.addConstr(sum(use[p]["day"] * x[p] for p in use) <= cap)

    pass  # middle

    # opt: goal
    m.setObjective(x.prod(price), -1)

    pass  # end
    return m


if __name__ == "__main__":
    pass  # before
    model = build_model()
    model.optimize()
    pass  # after
"""


def with_code(place, code):
    return read_script(SCRIPT.replace(f"    pass  # {place}", textwrap.indent(code, "    ")))


def codes(script):
    return {each.code for each in script.parse_diagnostics}


@pytest.mark.parametrize(
    ("place", "code"),
    [
        ("start", 'row = use["a"]\nrow["day"] = 5'),
        ("start", 'for row in use.values():\n    row["day"] *= 2'),
        ("start", 'def cut(table):\n    table["a"]["day"] = 0\ncut(use)'),
        ("start", "def cut():\n    nonlocal cap\n    cap = 5\ncut()"),
        ("start", 'print(use.pop("a"))'),
        ("start", "if (cap := 5) > 1:\n    pass"),
        ("middle", 'setattr(x["a"], "UB", 3)'),
        ("middle", "[m.remove(row) for row in m.getConstrs()]"),
        ("middle", 'print(m.addConstr(x["a"] <= 3))'),
        ("middle", 'more = lambda: m.addConstr(x["a"] <= 3)\nmore()'),
        ("middle", 'exec("cap = 3")'),
        ("middle", 'm.optimize()\nuse["a"] = 0'),
        ("middle", 'm.addNLConstr(x["a"] ** 3, "<", 3)'),
        ("end", 'm.setNLObj(x["a"] ** 3)'),
        ("end", 'm.addQPTerms(x["a"] ** 2)'),
        ("end", "m.ObjNWeight = -1"),
        ("end", "bonus = m.addVar(obj=5, ub=3)"),
        ("before", 'def halve():\n    DATA["cap"] = 20\nhalve()'),
        ("before", 'first = build_model()\nother = build_model({**DATA, "cap": 20})'),
        ("before", 'other = build_model({**DATA, "cap": 20}).copy()'),
        ("after", 'DATA["cap"] = 50\nbuild_model().optimize()'),
        ("after", 'for cap in (1, 2):\n    build_model({**DATA, "cap": cap}).optimize()'),
    ],
)
def test_a_change_by_a_side_door_is_reported(place, code):
    assert codes(with_code(place, code)) == {"stray-change"}


@pytest.mark.parametrize(
    ("place", "code"),
    [
        ("end", "m = m.relax()"),
        ("end", "return m.presolve()"),
        ("end", "m = gp.Model()"),
        ("middle", "return m"),
    ],
)
def test_solving_another_model_is_reported(place, code):
    assert codes(with_code(place, code)) == {"not-solved"}


def test_a_block_under_the_last_optimize_is_reported():
    late = with_code("after", '# opt: late\nmodel.addConstr(sum([]) <= DATA["cap"])')
    assert [(each.code, each.block) for each in late.parse_diagnostics] == [("not-solved", "late")]


@pytest.mark.parametrize(
    ("place", "code"),
    [
        ("start", "left = cap\nleft -= 1"),
        ("start", 'own = dict(use)\nown["a"] = 0'),
        ("start", "def fill():\n    use = {}\n    use[1] = 2\nfill()"),
        ("middle", "m.optimize()"),
        ("end", 'm.setAttr("Start", x, 1)'),
        ("end", 'import logging\nlogging.info("built %s", m)'),
        ("end", "bound = m.relax()\nbound.optimize()"),
        ("after", "prices = model.fixed()\nprices.optimize()"),
        ("after", 'DATA["cap"] = 50\nprint(DATA)'),
    ],
)
def test_harmless_scaffolding_is_quiet_and_keeps_the_seals(place, code):
    script = with_code(place, code)
    assert codes(script) == set()
    assert [b.syntax for b in script.blocks] == [b.syntax for b in read_script(SCRIPT).blocks]


@pytest.mark.parametrize(
    "code", ['same = price\nsame["a"] = 0', 'def cut(table):\n    table["a"] = 0\ncut(price)']
)
def test_unmarked_data_changed_under_another_name_breaks_the_seal(code):
    goal = with_code("start", code).by_id["goal"]
    assert goal.syntax != read_script(SCRIPT).by_id["goal"].syntax


def in_a_block(code):
    return with_code("middle", f"# opt: more\n{code}")


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ('e = f = gp.LinExpr()\nf += x["a"]\nm.addConstr(e <= 1)', "shared-expression"),
        ('e = 2 * x["a"]\nf = e\nf.add(x["b"])\nm.addConstr(e <= 1)', "shared-expression"),
        ('e = {p: 2 * x[p] for p in use}\nf = e["a"]\nf += 1', "shared-expression"),
        ('e = f = 0\nf += x["a"]\nm.addConstr(f <= e)', None),
        ("[x[p] <= 1 for p in use]", "comparison-not-added"),
        ('m.addConstr(x["a"] <= 1), x["b"] <= 1', "comparison-not-added"),
        ("g = enumerate(use)\nm.addConstrs(x[p] <= i for i, p in g)", None),
        ("g = (x[p] for p in use)\nm.addConstrs(sum(g) <= i for i in (1, 2))", "used-up-iterator"),
        ("g = (x[p] for p in use)\nm.addConstr(sum(g) <= 2 * sum(g))", "used-up-iterator"),
    ],
)
def test_python_that_runs_and_means_something_else(code, found):
    assert codes(in_a_block(code)) == {found} - {None}


def test_a_trailing_comma_does_not_hide_a_constraint():
    assert in_a_block('m.addConstr(x["a"] <= 1),').by_id["more"].kind == "constraint"


@pytest.mark.parametrize(
    "code",
    [
        'a = b = []\na.append(x["a"])\nm.addConstr(sum(b) <= 1)',
        'a = {}\nb = a\nb[0] = 4\nm.addConstr(x["a"] <= a.get(0, 9))',
        "rows = [x[p] <= 1 for p in use]\nfor row in rows:\n    m.addConstr(row)",
    ],
)
def test_what_cannot_be_followed_is_not_misread(code):
    assert in_a_block(code).by_id["more"].unreadable


@pytest.mark.parametrize("ending", ["", SCRIPT[SCRIPT.index("if __name__") :]])
def test_blocks_in_a_function_that_is_defined_again_are_reported(ending):
    again = "def build_model(data=DATA):\n    return gp.Model()\n\n\n"
    script = read_script(SCRIPT[: SCRIPT.index("if __name__")] + again + ending)
    found = {each.block for each in script.parse_diagnostics if "defined again" in each.message}
    assert (codes(script), found) == ({"not-solved"}, {"x", "limit", "goal"})
