"""Pig feed blended from six ingredients."""

import gurobipy as gp

INGREDIENTS = BARLEY, MAIZE, BRAN, SOYA, RAPESEED, PEAS = range(6)
PROTEIN = [11, 8.5, 15.5, 46, 34, 22]
FIBRE = [5, 2.2, 10.5, 4, 12, 5.5]
FAT = [2, 3.8, 4, 1.5, 2.5, 1.2]
PHOSPHORUS = [0.35, 0.28, 1.1, 0.65, 1.05, 0.4]


def optimum(edit: str = "") -> float:
    price, available = [185, 210, 140, 430, 275, 255], [30, 35, 20, 18, 12, 10]
    if edit == "ingredients-file":
        price, available = [178, 210, 140, 385, 275, 255], [30, 35, 6, 18, 12, 10]
    # Tonnes ordered, least protein and most fibre.
    feeds = {"grower": (50, 18, 5.5)}
    if edit == "finisher-feed":
        feeds["finisher"] = (40, 15, 6.5)

    m = gp.Model()
    use = m.addVars(feeds, INGREDIENTS)
    # Percentage points of fibre above the limit.
    excess = m.addVar(ub=gp.GRB.INFINITY if edit == "fibre-rebate" else 0)

    def percent(feed: str, content: list[float]) -> gp.LinExpr:
        return gp.quicksum(content[i] * use[feed, i] for i in INGREDIENTS) / feeds[feed][0]

    for f, (tonnes, protein, fibre) in feeds.items():
        m.addConstr(use.sum(f, "*") == tonnes)
        m.addConstr(percent(f, PROTEIN) >= protein)
        m.addConstr(percent(f, FIBRE) <= fibre + excess)
        m.addRange(percent(f, FAT), 2.5, 4)
        m.addConstr(use[f, BARLEY] + use[f, MAIZE] >= 0.55 * tonnes)
        m.addConstr(use[f, RAPESEED] <= 0.1 * tonnes)
    m.addConstrs(use.sum("*", i) <= available[i] for i in INGREDIENTS)
    if edit == "phosphorus-column":
        m.addConstr(percent("grower", PHOSPHORUS) <= 0.48)

    cost = sum(price[i] * use[f, i] for f, i in use) + 3 * 50 * excess
    m.setObjective(use["grower", SOYA] if edit == "least-soya" else cost)
    m.Params.OutputFlag = 0
    m.Params.MIPGap = 0
    m.optimize()
    assert m.Status == gp.GRB.OPTIMAL
    return m.ObjVal
