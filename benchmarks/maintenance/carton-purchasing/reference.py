"""Pallets of cartons bought from suppliers with set-up fees and minimum orders."""

import gurobipy as gp

SUPPLIERS = BOXWELL, CORRUPAK, EASTFOLD, FIBRELINE, GREENFLUTE = range(5)
LOCAL = [BOXWELL, CORRUPAK, GREENFLUTE]
FEE = [900, 2400, 3800, 1500, 400]
MINIMUM = [20, 50, 80, 40, 10]
CAPACITY = [110, 140, 220, 120, 90]
LEAD_TIME = [5, 9, 38, 27, 3]


def optimum(edit: str = "") -> float:
    needed, price = {"plain": 400}, {"plain": [412, 398, 335, 352, 431]}
    if edit == "printed-cartons":
        needed = {"plain": 280, "printed": 120}
        price["printed"] = [455, 470, 420, 398, 462]

    m = gp.Model()
    buy = m.addVars(SUPPLIERS, needed, vtype="I")
    used = m.addVars(SUPPLIERS, vtype="B")
    short = m.addVar(ub=gp.GRB.INFINITY if edit == "local-levy" else 0)
    bought = [buy.sum(s, "*") for s in SUPPLIERS]
    m.addConstrs(buy.sum("*", k) == needed[k] for k in needed)
    m.addConstrs(bought[s] >= MINIMUM[s] * used[s] for s in SUPPLIERS)
    m.addConstrs(bought[s] <= CAPACITY[s] * used[s] for s in SUPPLIERS)
    if edit != "no-share-cap":
        m.addConstrs(bought[s] <= 0.45 * buy.sum() for s in SUPPLIERS)
    m.addConstr(sum(bought[s] for s in LOCAL) + short >= 0.35 * buy.sum())
    m.addConstr(used.sum() <= 4)
    if edit == "average-lead-time":
        m.addConstr(sum(LEAD_TIME[s] * bought[s] for s in SUPPLIERS) <= 20 * buy.sum())

    cost = sum(price[k][s] * buy[s, k] for s, k in buy) + 25 * short
    cost += sum(FEE[s] * used[s] for s in SUPPLIERS)
    if edit == "most-local":
        m.addConstr(cost <= 160000)
        m.setObjective(sum(bought[s] for s in LOCAL), gp.GRB.MAXIMIZE)
    else:
        m.setObjective(cost)
    m.Params.OutputFlag = 0
    m.Params.MIPGap = 0
    m.optimize()
    assert m.Status == gp.GRB.OPTIMAL
    return m.ObjVal
