"""A repeating weekly roster of agents and temps. Day 0 is Monday."""

import gurobipy as gp

DAYS = range(7)
NEEDED = [23, 19, 17, 18, 22, 13, 9]
PREMIUM = [0, 0, 0, 0, 0, 55, 90]


def optimum(edit: str = "") -> float:
    m = gp.Model()
    full = m.addVars(DAYS, vtype="I")
    part = m.addVars(DAYS, vtype="I")
    temps = m.addVars(DAYS, vtype="I", ub=3)
    short = m.addVars(DAYS, vtype="I", ub=gp.GRB.INFINITY if edit == "short-staffing" else 0)
    agents = [
        sum(full[(d - k) % 7] for k in range(5)) + sum(part[(d - k) % 7] for k in range(3))
        for d in DAYS
    ]
    m.addConstr(part.sum() <= (6 if edit == "part-time-agents" else 0))
    m.addConstrs(agents[d] + temps[d] + short[d] >= NEEDED[d] for d in DAYS)
    m.addConstrs(agents[d] + temps[d] <= 26 for d in DAYS)
    if edit != "no-free-weekends":
        m.addConstr(full[0] >= 16)
    if edit == "agency-contract":
        m.addConstr(temps.sum() <= 2)

    cost = 620 * full.sum() + 390 * part.sum() + 210 * temps.sum() + 170 * short.sum()
    cost += sum(PREMIUM[d] * agents[d] for d in DAYS)
    m.setObjective(full.sum() if edit == "fewest-agents" else cost)
    m.Params.OutputFlag = 0
    m.Params.MIPGap = 0
    m.optimize()
    assert m.Status == gp.GRB.OPTIMAL
    return m.ObjVal
