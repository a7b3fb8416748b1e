"""Paint production over four months, with stock and overtime."""

import gurobipy as gp

PAINTS = ["Primer", "Matt", "Gloss"]
MONTHS = range(4)
MIXING_COST = {"Primer": 41, "Matt": 52, "Gloss": 68}
HOURS = {"Primer": 1.2, "Matt": 1.5, "Gloss": 2.0}
OPENING = {"Primer": 15, "Matt": 20, "Gloss": 5}


def optimum(edit: str = "") -> float:
    orders = {"Primer": [40, 50, 70, 80], "Matt": [60, 70, 110, 120], "Gloss": [20, 30, 45, 50]}
    if edit == "orders-file":
        orders = {"Primer": [40, 55, 70, 80], "Matt": [60, 70, 100, 120], "Gloss": [20, 30, 45, 58]}

    m = gp.Model()
    make = m.addVars(PAINTS, MONTHS)
    annex = m.addVars(PAINTS, MONTHS, ub=gp.GRB.INFINITY if edit == "annex-line" else 0)
    stock = m.addVars(PAINTS, MONTHS)
    overtime = m.addVars(MONTHS, ub=60)
    outside = m.addVars(MONTHS, ub=gp.GRB.INFINITY if edit == "overflow-storage" else 0)
    for t in MONTHS:
        for p in PAINTS:
            before = stock[p, t - 1] if t else OPENING[p]
            m.addConstr(before + make[p, t] + annex[p, t] == orders[p][t] + stock[p, t])
        m.addConstr(sum(HOURS[p] * make[p, t] for p in PAINTS) <= 260 + overtime[t])
        m.addConstr(sum(HOURS[p] * annex[p, t] for p in PAINTS) <= 50)
        m.addConstr(stock.sum("*", t) <= 75 + outside[t])
    m.addConstrs(stock[p, 3] >= 10 for p in PAINTS)
    if edit == "monthly-limit-column":
        limit = {"Primer": 80, "Matt": 100, "Gloss": 50}
        m.addConstrs(make[p, t] <= limit[p] for p, t in make)

    cost = sum(MIXING_COST[p] * make[p, t] + (MIXING_COST[p] + 12) * annex[p, t] for p, t in make)
    cost += 9 * stock.sum() + 35 * overtime.sum() + 6 * outside.sum()
    m.setObjective(overtime.sum() if edit == "least-overtime" else cost)
    m.Params.OutputFlag = 0
    m.Params.MIPGap = 0
    m.optimize()
    assert m.Status == gp.GRB.OPTIMAL
    return m.ObjVal
