import gurobipy as gp
from gurobipy import GRB

m = gp.Model("freighter")

# opt: consignments
# > | Consignment | Offered (t) | Volume (m3/t) | Rate ($/kg) |
cargo, offered, stowage, rate = gp.multidict({
    "Flowers": [14, 8.5, 2.40],
    "Machinery": [22, 2.2, 1.55],
    "Pharma": [6, 5.0, 3.80],
    "Batteries": [9, 1.8, 2.10],
    "Mail": [8, 6.0, 1.30],
})

# opt: hold_data
# > | Hold | Max weight (t) | Max volume (m3) | Arm (m) |
holds, max_t, max_m3, arm = gp.multidict({
    "Fwd": [12, 55, -9],
    "Main": [24, 110, 1],
    "Aft": [10, 48, 11],
})

# opt: w
# > Work out tonnes of each consignment in each hold.
# >
# > any part of a consignment can be taken
w = m.addVars(cargo, holds, name="w")

# opt: on_offer
# > Can't load more than is offered.
m.addConstrs(w.sum(c, "*") <= offered[c] for c in cargo)

# opt: weight
# > Hold weight limits apply.
m.addConstrs(w.sum("*", h) <= max_t[h] for h in holds)

# opt: volume
# > Only 90% of each hold's volume is usable in practice.
m.addConstrs(gp.quicksum(stowage[c] * w[c, h] for c in cargo) <= 0.9 * max_m3[h] for h in holds)

# opt: payload
# > Max take-off weight 142 t; empty aircraft with crew is 71 t and we're fuelling 29 t.
m.addConstr(w.sum() <= 42)

# opt: trim
# > Trim: weighted average arm of the freight between -0.5 and +1.5 m.
moment = gp.quicksum(arm[h] * w.sum("*", h) for h in holds)
m.addConstr(moment >= -0.5 * w.sum())
m.addConstr(moment <= 1.5 * w.sum())

# opt: ends
# > Fwd and Aft loads within 3 t of each other.
m.addRange(w.sum("*", "Fwd") - w.sum("*", "Aft"), -3, 3)

# opt: pharma
# > Pharma in Main only (temperature control).
m.addConstr(w["Pharma", "Fwd"] + w["Pharma", "Aft"] == 0)

# opt: battery_limit
# > Batteries: max 2,500 kg in any one hold.
m.addConstrs(w["Batteries", h] <= 2.5 for h in holds)

# opt: segregate
# > Batteries and flowers never in the same hold.
dg = m.addVars(holds, vtype=GRB.BINARY, name="dg")  # 1 if the hold may take batteries
for h in holds:
    m.addConstr(w["Batteries", h] <= max_t[h] * dg[h])
    m.addConstr(w["Flowers", h] <= max_t[h] * (1 - dg[h]))

# opt: postal
# > Postal contract: at least 3/4 of the mail flies.
m.addConstr(w.sum("Mail", "*") >= 0.75 * offered["Mail"])

# opt: net
# > Extra fuel burn costs $210 per tonne carried.
# >
# > Maximise freight revenue net of that.
m.setObjective(gp.quicksum((1000 * rate[c] - 210) * w[c, h] for c in cargo for h in holds), GRB.MAXIMIZE)

m.optimize()
