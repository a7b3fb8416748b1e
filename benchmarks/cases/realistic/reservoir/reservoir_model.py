from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

season = pd.read_csv(Path(__file__).parent / "season.csv", index_col="month")
months = [4, 5, 6, 7, 8, 9]
m = gp.Model("reservoir")

# opt: inflow
# > Forecast inflow, irrigation demand and the power price for each month are those in `season.csv`.
inflow = season["inflow_ml"].to_dict()

# opt: demand
# > Forecast inflow, irrigation demand and the power price for each month are those in `season.csv`.
demand = season["irrigation_ml"].to_dict()

# opt: price
# > Forecast inflow, irrigation demand and the power price for each month are those in `season.csv`.
price = season["price_usd_mwh"].to_dict()

# opt: initial unit=ML
# > Storage on 1 April is taken as 38 gigalitres.
initial = 38_000

# opt: evaporation
# > Two per cent of the storage at the start of each month is deemed lost to evaporation during that
# > month.
evaporation = 0.02

# opt: town unit=ML
# > The town abstracts 900 ML directly from the reservoir every month.
town = 900

# opt: releases unit=ML
# > For each month from April to September, numbered 4 to 9, the Licensee shall fix the volume
# > passed through the turbine, the volume spilled, and the volume diverted to the irrigation canal.
turbine = m.addVars(months, name="turbine")
spill = m.addVars(months, name="spill")
canal = m.addVars(months, name="canal")

# opt: storage unit=ML
# > Storage at the end of any month shall be neither more than 45,000 ML nor less than 12,000 ML.
storage = m.addVars(months, lb=12_000, ub=45_000, name="storage")

# opt: continuity assumed
# Water is conserved: what is left after evaporation, plus inflow, less all that is taken out.
for t in months:
    opening = initial if t == 4 else storage[t - 1]
    m.addConstr(storage[t] == (1 - evaporation) * opening + inflow[t] - turbine[t] - spill[t] - canal[t] - town)

# opt: sailing
# > Notwithstanding C5, storage at the end of July and of August shall be not less than 24,000 ML,
# > for the benefit of the sailing club.
m.addConstrs(storage[t] >= 24_000 for t in (7, 8))

# opt: carry_over
# > Storage at the end of September shall be at least half of the storage on 1 April.
m.addConstr(storage[9] >= initial / 2)

# opt: river
# > Turbine water and spill both return to the river, and together shall amount to no less than 60
# > ML a day.
# >
# > Every month is reckoned as 30 days.
m.addConstrs(turbine[t] + spill[t] >= 1800 for t in months)

# opt: turbine_limit
# > The turbine can pass no more than 7,500 ML in a month, reduced by 40 per cent in June for
# > overhaul.
m.addConstrs(turbine[t] <= 7500 * (0.6 if t == 6 else 1) for t in months)

# opt: smooth
# > Turbine volume shall not differ from that of the preceding month by more than 2,000 ML, April
# > excepted.
for t in months[1:]:
    m.addConstr(turbine[t] - turbine[t - 1] <= 2000)
    m.addConstr(turbine[t - 1] - turbine[t] <= 2000)

# opt: irrigation
# > The canal shall receive in each month no more than the irrigation demand and no less than three
# > quarters of it.
m.addConstrs(canal[t] <= demand[t] for t in months)
m.addConstrs(canal[t] >= 0.75 * demand[t] for t in months)

# opt: net_revenue
# > Each ML through the turbine yields 110 kWh.
# >
# > The Licensee shall pay $9 for every ML of irrigation demand not supplied.
# >
# > Subject to the above, the Licensee may maximise its power revenue less the payments under C12.
revenue = gp.quicksum(0.11 * price[t] * turbine[t] for t in months)
penalty = 9 * gp.quicksum(demand[t] - canal[t] for t in months)
m.setObjective(revenue - penalty, GRB.MAXIMIZE)

m.optimize()
