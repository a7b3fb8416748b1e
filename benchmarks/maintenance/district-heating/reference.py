"""Three boilers and a hot water tank over six periods."""

import gurobipy as gp

BOILERS = WOODCHIP, GAS, OIL = range(3)
MINIMUM = [30, 20, 10]
MAXIMUM = [70, 60, 50]
FUEL = [28, 52, 81]
START_UP = [900, 300, 120]
CO2 = [25, 210, 290]


def optimum(edit: str = "") -> float:
    demand = [45, 110, 95, 70, 150, 85]
    if edit == "demand-file":
        demand = [45, 125, 95, 60, 165, 85]
    if edit == "two-days":
        demand += [55, 120, 80, 60, 130, 75]
    periods = range(len(demand))

    m = gp.Model()
    heat = m.addVars(BOILERS, periods)
    on = m.addVars(BOILERS, periods, vtype="B")
    start = m.addVars(BOILERS, periods, vtype="B")
    tank = m.addVars(periods, ub=30)
    for b, t in heat:
        m.addConstr(heat[b, t] >= MINIMUM[b] * on[b, t])
        m.addConstr(heat[b, t] <= MAXIMUM[b] * on[b, t])
        m.addConstr(start[b, t] >= on[b, t] - (on[b, t - 1] if t else 0))
    for t in periods:
        m.addConstr((tank[t - 1] if t else 15) + heat.sum("*", t) == demand[t] + tank[t])
    for first in periods[::6]:
        m.addConstr(tank[first + 5] >= 20)
        if edit != "unlimited-woodchip":
            m.addConstr(sum(heat[WOODCHIP, first + k] for k in range(6)) <= 380)
    if edit == "gas-service":
        m.addConstr(on[GAS, 2] + on[GAS, 3] == 0)

    cost = sum(FUEL[b] * heat[b, t] + START_UP[b] * start[b, t] for b, t in heat)
    emitted = sum(CO2[b] * heat[b, t] for b, t in heat)
    m.setObjective(emitted if edit == "least-co2" else cost)
    m.Params.OutputFlag = 0
    m.Params.MIPGap = 0
    m.optimize()
    assert m.Status == gp.GRB.OPTIMAL
    return m.ObjVal
