import gurobipy as gp
from gurobipy import GRB

# All money in $000.
m = gp.Model("endowment")
funds = ["Cash", "Treasuries", "Credit", "US equity", "World equity", "Property"]

# opt: total
# > The endowment stands at $24 million, up from $21.3 million at the last review.
TOTAL = 24_000

# opt: draw
# > The college draws $780,000 a year, and income alone has to cover that.
DRAW = 780

# opt: ret
# > | Fund | Expected return | Fee (bp) | Income yield | Stress loss | Held now ($000) |
ret = dict(zip(funds, [0.030, 0.041, 0.054, 0.076, 0.082, 0.069]))

# opt: fee_bp
# > | Fund | Expected return | Fee (bp) | Income yield | Stress loss | Held now ($000) |
fee_bp = dict(zip(funds, [10, 8, 35, 12, 45, 90]))

# opt: income
# > | Fund | Expected return | Fee (bp) | Income yield | Stress loss | Held now ($000) |
income = dict(zip(funds, [0.030, 0.038, 0.050, 0.015, 0.026, 0.044]))

# opt: stress
# > | Fund | Expected return | Fee (bp) | Income yield | Stress loss | Held now ($000) |
stress = dict(zip(funds, [0, 0.04, 0.12, 0.38, 0.42, 0.25]))

# opt: now
# > | Fund | Expected return | Fee (bp) | Income yield | Stress loss | Held now ($000) |
now = dict(zip(funds, [2000, 7000, 4000, 6500, 3000, 1500]))

# opt: hold
# > The committee is asked to settle how much to hold in each of the six funds below.
# >
# > short positions are not allowed
hold = m.addVars(funds, lb=0, name="hold")

# opt: placed
# > All of the money must be placed, and short positions are not allowed.
m.addConstr(hold.sum() == TOTAL)

# opt: cover_draw
# > The college draws $780,000 a year, and income alone has to cover that.
m.addConstr(hold.prod(income) >= DRAW)

# opt: equity_band
# > The two equity funds together should make up between 35 and 55 per cent of the endowment.
equity = hold["US equity"] + hold["World equity"]
m.addConstr(equity >= 0.35 * TOTAL)
m.addConstr(equity <= 0.55 * TOTAL)

# opt: home_bias
# > World equity is not to exceed two thirds of US equity.
m.addConstr(3 * hold["World equity"] <= 2 * hold["US equity"])

# opt: concentration
# > No single fund may hold more than 30% of the total.
m.addConstrs(hold[f] <= 0.30 * TOTAL for f in funds)

# opt: cash_floor
# > Cash must be enough for eighteen months of the draw.
m.addConstr(hold["Cash"] >= 1.5 * DRAW)

# opt: stress_limit
# > In the stress scenario the portfolio may lose no more than $5.4 million.
m.addConstr(hold.prod(stress) <= 5400)

# opt: property_ticket
# > The property manager accepts a holding of $2 million or more, or none at all; our present
# > smaller holding cannot be kept as it is.
in_property = m.addVar(vtype=GRB.BINARY, name="in_property")
m.addConstr(hold["Property"] >= 2000 * in_property)
m.addConstr(hold["Property"] <= TOTAL * in_property)

# opt: dealing
# > To keep dealing orderly, total purchases are limited to $4 million, where a purchase is any
# > increase on what is held now.
buy = m.addVars(funds, name="buy")
m.addConstrs(buy[f] >= hold[f] - now[f] for f in funds)
m.addConstr(buy.sum() <= 4000)

# opt: net_return
# > The objective is the highest expected return for the year, in dollars, after fees.
m.setObjective(gp.quicksum((ret[f] - fee_bp[f] / 10_000) * hold[f] for f in funds), GRB.MAXIMIZE)

m.optimize()
