import gurobipy as gp
from gurobipy import GRB

widths = [450, 600, 750, 900]
m = gp.Model("slitting")

# opt: jumbo_mm
# > Jumbo reels are 2.4 m wide, 80 gsm, about 1.9 t each.
JUMBO_MM = 2400

# opt: rolls
# > | Setting | 450 mm | 600 mm | 750 mm | 900 mm |
rolls = {
    "A": {450: 5, 600: 0, 750: 0, 900: 0},
    "B": {450: 0, 600: 4, 750: 0, 900: 0},
    "C": {450: 2, 600: 0, 750: 2, 900: 0},
    "D": {450: 0, 600: 1, 750: 0, 900: 2},
    "E": {450: 0, 600: 0, 750: 3, 900: 0},
    "F": {450: 1, 600: 0, 750: 1, 900: 1},
    "G": {450: 2, 600: 1, 750: 0, 900: 1},
}

settings = list(rolls)

# opt: net_orders
# > Orders: 96 rolls of 450, 70 of 600, 85 of 750, 58 of 900.
# >
# > Already on the floor and usable: 12 rolls of 600 and 5 of 900.
net_orders = {450: 96, 600: 58, 750: 85, 900: 53}

# opt: trim
# > Edge trim (jumbo width not cut into rolls) must stay within 2% of the total width run.
trim = {s: JUMBO_MM - sum(w * rolls[s][w] for w in widths) for s in settings}

# opt: run
# > Wanted: number of jumbos to run on each setting, whole reels only.
run = m.addVars(settings, vtype=GRB.INTEGER, name="run")

# opt: used assumed
# A setting counts as used once any jumbo runs on it; no setting can run more than the 90 in stock.
used = m.addVars(settings, vtype=GRB.BINARY, name="used")
m.addConstrs(run[s] <= 90 * used[s] for s in settings)

# opt: cut
# > Knife settings approved so far (rolls cut from one jumbo):
cut = {w: gp.quicksum(rolls[s][w] * run[s] for s in settings) for w in widths}

# opt: fill
# > Cut at least what the orders need after floor stock.
m.addConstrs(cut[w] >= net_orders[w] for w in widths)

# opt: overrun
# > Overrun on any width: no more than 8 rolls beyond that.
m.addConstrs(cut[w] <= net_orders[w] + 8 for w in widths)

# opt: jumbos
# > 90 jumbos in stock.
m.addConstr(run.sum() <= 90)

# opt: max_settings
# > Max 4 different settings in the week.
m.addConstr(used.sum() <= 4)

# opt: min_run
# > Not worth setting the knives for fewer than 6 jumbos.
m.addConstrs(run[s] >= 6 * used[s] for s in settings)

# opt: spacers
# > E and F both need the worn spacer set, so use one of them at most.
m.addConstr(used["E"] + used["F"] <= 1)

# opt: slitter_time
# > Slitter has 40 h: a jumbo takes 25 min, each setting used takes 45 min to set up.
m.addConstr(25 * run.sum() + 45 * used.sum() <= 2400)

# opt: trim_limit
# > Edge trim (jumbo width not cut into rolls) must stay within 2% of the total width run.
m.addConstr(run.prod(trim) <= 0.02 * JUMBO_MM * run.sum())

# opt: cost
# > Cost is €1,350 a jumbo plus €220 per setting used; keep it as low as possible.
m.setObjective(1350 * run.sum() + 220 * used.sum())

m.optimize()
