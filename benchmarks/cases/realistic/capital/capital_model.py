from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

bids = pd.read_csv(Path(__file__).parent / "proposals.csv", index_col="project")
P = list(bids.index)
plant = bids["plant"].to_dict()
risk = bids["risk"].to_dict()

m = gp.Model("capital")

# opt: npv unit=kEUR
# > Net present value and the spend in each year are in € thousands, engineering effort is in
# > person-months, and the carbon saving is in tonnes a year.
npv = bids["npv_k"].to_dict()

# opt: spend unit=kEUR
# > Net present value and the spend in each year are in € thousands, engineering effort is in
# > person-months, and the carbon saving is in tonnes a year.
spend26 = bids["spend_2026_k"].to_dict()
spend27 = bids["spend_2027_k"].to_dict()

# opt: effort
# > Net present value and the spend in each year are in € thousands, engineering effort is in
# > person-months, and the carbon saving is in tonnes a year.
effort = bids["effort_pm"].to_dict()

# opt: co2
# > Net present value and the spend in each year are in € thousands, engineering effort is in
# > person-months, and the carbon saving is in tonnes a year.
co2 = bids["co2_t"].to_dict()

# opt: fund
# > The board is asked to choose which of nine proposals to fund.
# >
# > A proposal is funded in full or not at all.
fund = m.addVars(P, vtype=GRB.BINARY, name="fund")

# opt: budget_2026
# > Spend in 2026 is limited to €3.2 million.
m.addConstr(fund.prod(spend26) <= 3200)

# opt: budget_2027
# > For 2027 the limit is €2.4 million, plus whatever is left unspent from 2026.
m.addConstr(fund.prod(spend26) + fund.prod(spend27) <= 3200 + 2400)

# opt: engineers
# > The engineering office has 9 people, each of whom can give 16 months to the programme over the
# > two years.
m.addConstr(fund.prod(effort) <= 144)

# opt: insurer
# > The sprinkler upgrade is required by our insurer and must go ahead.
fund["sprinklers"].LB = 1

# opt: heating
# > The new boiler and the heat network are alternatives; we would not do both.
m.addConstr(fund["boiler"] + fund["heat_network"] <= 1)

# opt: robot_needs_erp
# > The robot cell cannot go ahead without the ERP replacement.
m.addConstr(fund["robot_cell"] <= fund["erp"])

# opt: every_plant
# > Each of the three plants must get at least one project.
for site in ["East", "Central", "West"]:
    m.addConstr(gp.quicksum(fund[p] for p in P if plant[p] == site) >= 1)

# opt: fair_share
# > No plant may take more than half of the total spend over the two years.
outlay = {p: (spend26[p] + spend27[p]) * fund[p] for p in P}
for site in ["East", "Central", "West"]:
    m.addConstr(gp.quicksum(outlay[p] for p in P if plant[p] == site) <= 0.5 * gp.quicksum(outlay[p] for p in P))

# opt: carbon
# > Funded projects must together save at least 1,500 tonnes of carbon a year.
m.addConstr(fund.prod(co2) >= 1500)

# opt: high_risk
# > At most two projects rated high risk may be funded.
m.addConstr(gp.quicksum(fund[p] for p in P if risk[p] == "high") <= 2)

# opt: substation
# > If both the solar roof and the electric fleet are funded, they share a substation, which adds
# > €120,000 to the net present value.
shared = m.addVar(vtype=GRB.BINARY, name="shared")
m.addConstr(shared <= fund["solar_roof"])
m.addConstr(shared <= fund["electric_fleet"])

# opt: value
# > Select the programme with the greatest total net present value.
# >
# > If both the solar roof and the electric fleet are funded, they share a substation, which adds
# > €120,000 to the net present value.
m.setObjective(fund.prod(npv) + 120 * shared, GRB.MAXIMIZE)

m.optimize()
