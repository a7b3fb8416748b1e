"""The tree means what the code does: its rows are the rows that Gurobi builds."""

# ruff: noqa: E501
import random
import textwrap

import pytest
from optmd.algebra import tree
from optmd.algebra.code import block_code
from optmd.algebra.evaluate import Evaluator
from optmd.algebra.normal import normal_form
from optmd.script.reader.read import read_script
from support import PREAMBLE

DATA = """
import itertools, math
P, cost, cap = gp.multidict({"a": [2, 9], "b": [3.5, 7], "c": [-1, 4]})
T = range(1, 5)
arcs = [(p, q) for p in P for q in P if p != q]
dist = {(p, q): len(arcs) + cap[p] - cost[q] for p, q in arcs}
groups = {"g": ["a", "b"], "h": ["c"]}
def twice(v, by=2):
    if by < 0:
        return 0
    return by * v
x = m.addVars(P, T, ub=50, name="x")
f = m.addVars(arcs, lb=-3, name="f")
on = {t: m.addVar(vtype=GRB.BINARY, name=f"on[{t}]") for t in T}
y = {}
for p in P:
    y[p] = m.addVar(ub=cap[p], vtype="I", name=f"y[{p}]")
w = [m.addVar(name=f"w[{i}]") for i in range(3)]
u = {p: [m.addVar(name=f"u[{p},{i}]") for i in range(5)] for p in P}
v = []
for i in range(2):
    v.append(m.addVar(lb=i, name=f"v[{i}]"))
z = m.addVar(name="z")
load = {t: gp.quicksum(cost[p] * x[p, t] for p in P) for t in T}
"""
NUMBERS = [
    "3", "-2.5", "cost[p]", "cap[p] / 4", "t ** 2", "(7 if t % 2 else cost[p])", "math.sqrt(cap[p])",
    "sum(cap.values())", "max(cost[q] for q in P)", "twice(t)", "len(P)", "dist.get((p, 'a'), 1)",
]  # fmt: skip
VARIABLES = [
    "x[p, t]", "z", "y[p]", "on[t]", "w[t % 3]", "w[-1]", "x.sum()", "x.sum(p, '*')", "x.sum('*', t)",
    "x.sum(groups['g'], t)", "f.sum(p, '*')", "f.sum('*', p)", "f.prod(dist)", "f.prod(dist, p, '*')",
    "(x[p, t - 1] if t > 1 else cap[p])", "sum(x[p, s] for s in T[:t])", "load[t]", "sum(w)",
    "gp.quicksum(x[q, t] * cost[q] for q in P if q != p)", "gp.quicksum(x.select(p, '*'))",
    "gp.quicksum(f[i, j] for i, j in arcs if j == p)", "sum(y.values())", "twice(y[p], by=3)",
    "sum(k * y[q] for k, q in enumerate(P))", "sum(x[p, t] for p in P)", "-(z - y[p])",
    "v[1]", "gp.LinExpr([2, t], [z, y[p]])", "sum(y[q] for q in [*P[:1], 'c'])",
    "sum(f[i, j] for i, j in itertools.combinations(P, 2))",
]  # fmt: skip
SHAPES = [
    "m.addConstrs(({a} {op} {b} for p in P for t in T))",
    "m.addConstrs(({a} {op} {b} for p, t in itertools.product(P[1:], T) if t != 2))",
    "for p in P:\n for t in T:\n  m.addConstr({a} {op} {b}, name=f'c{{p}}')",
    "for p in P:\n for t in T:\n  if t == 3:\n   continue\n  e = {a}\n  m.addLConstr(e, GRB.LESS_EQUAL, {b})",
    "for p in P:\n for t in T:\n  if t < 2:\n   e = {a}\n  elif p == 'b':\n   e = z\n  else:\n   e = {b}\n  m.addConstr(e {op} 4)",
    "for t in T:\n e = gp.LinExpr()\n for p in P:\n  if p != 'b':\n   e += {a}\n  else:\n   e -= {b}\n m.addConstr(e {op} t)",
    "e = 0\nfor p in P:\n for t in T:\n  e = e + ({a})\nm.addConstr(e {op} 1)",
    "d = {{}}\nfor p in P:\n for t in T:\n  d[p, t] = {a}\nm.addConstrs((d[p, t] {op} {b} for p, t in d))",
    "for t in T:\n parts = []\n for p in P:\n  parts.append({a})\n m.addConstr(gp.quicksum(parts) {op} 2)",
    "for p in P:\n for t in T:\n  if t > 2:\n   m.addConstr({a} {op} 0)\n  else:\n   m.addConstr({b} {op} 1)",
    "for p in P:\n for t in T:\n  m.addConstr((on[t] == 1) >> ({a} {op} {b}))",
    "for p in P:\n for t in T:\n  m.addGenConstrIndicator(on[t], False, {a} {op} {b})",
    "for p in P:\n for t in T:\n  m.addQConstr(x[p, t] * y[p] + 2 * z ** 2 + {a} {op} {b})",
    "def rule(p, t):\n m.addConstr({a} {op} {b})\nfor q in P:\n rule(q, 2)",
]  # fmt: skip


def random_block(seed):
    pick = random.Random(seed)

    def expression():
        terms = [
            f"{pick.choice(NUMBERS)} * {pick.choice(VARIABLES)}" for _ in range(pick.randint(1, 3))
        ]
        return f"z + {pick.choice([' + ', ' - ']).join(terms)} - {pick.choice(NUMBERS)}"

    op = pick.choice(["<=", ">=", "=="])
    return SHAPES[seed % len(SHAPES)].format(a=expression(), b=f"2 * ({expression()})", op=op)


def comparable(terms, sense, limit, when=None):
    totals = {}
    for names, value in terms:
        totals[tuple(sorted(names))] = totals.get(tuple(sorted(names)), 0) + value
    flip = (
        -1
        if sense == ">"
        or (sense == "=" and next((v for _, v in sorted(totals.items()) if abs(v) > 1e-9), 1) < 0)
        else 1
    )
    kept = sorted(
        (names, round(flip * value, 6)) for names, value in totals.items() if abs(value) > 1e-9
    )
    return kept, sense == "=", round(flip * limit, 6) + 0.0, when or ()


def built_by_gurobi(source):
    space = {}
    exec(source, space)
    model = space["m"]
    model.update()

    def linear(expr):
        return [((expr.getVar(i).VarName,), expr.getCoeff(i)) for i in range(expr.size())]

    rows = [comparable(linear(model.getRow(c)), c.Sense, c.RHS) for c in model.getConstrs()]
    for c in model.getQConstrs():
        q = model.getQCRow(c)
        square = [
            ((q.getVar1(i).VarName, q.getVar2(i).VarName), q.getCoeff(i)) for i in range(q.size())
        ]
        rows.append(comparable(square + linear(q.getLinExpr()), c.QCSense, c.QCRHS))
    for c in model.getGenConstrs():
        switch, setting, expr, sense, limit = model.getGenConstrIndicator(c)
        rows.append(comparable(linear(expr), sense, limit, (switch.VarName, int(setting))))
    return sorted(rows), sorted((v.VarName, v.VType, v.LB, v.UB) for v in model.getVars())


def name_of(var):
    return f"{var.name}[{','.join(map(str, var.key))}]" if var.key else var.name


def expanded(script, statements):
    evaluator = Evaluator(script.symbols)
    rows = [
        comparable(
            [(tuple(map(name_of, monomial)), value) for monomial, value in row.body.terms.items()],
            row.sense[0],
            row.rhs,
            row.when and (name_of(row.when[0]), row.when[1]),
        )
        for statement in statements
        if isinstance(statement, tree.Constraint)
        for row in evaluator.rows(statement)
    ]
    declared = [
        s.statement for s in script.symbols.values() if isinstance(s.statement, tree.Declare)
    ]
    columns = [
        (name_of(c.var), c.vtype, c.lb, c.ub) for d in declared for c in evaluator.columns(d)
    ]
    return sorted(rows), sorted(columns)


@pytest.mark.parametrize("seed", range(140))
def test_the_tree_its_normal_form_and_its_printed_code_give_gurobis_rows(seed):
    scaffolding = PREAMBLE + textwrap.dedent(DATA)
    source = f"{scaffolding}\n# opt: rule\n{random_block(seed)}\n"
    script = read_script(source)
    block = script.blocks[0]
    assert block.unreadable is None
    statements = (*block.statements, *script.unmarked)
    expected = built_by_gurobi(source)
    assert expected[0]
    assert expanded(script, statements) == expected
    assert expanded(script, normal_form(statements, script.symbols)) == expected
    assert built_by_gurobi(scaffolding + block_code(statements, "rule")) == expected
