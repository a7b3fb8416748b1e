from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

day = pd.read_csv(Path(__file__).parent / "day.csv", index_col="block")
T = day.index.tolist()
m = gp.Model("coldstore")

# opt: dt unit=h
# > The day is cut into twelve two-hour blocks.
dt = 2

# opt: profiles unit=kW
# > `day.csv` gives the site load and the solar output as average kW for each block, and the import
# > price in cents per kWh.
load = day["load_kw"].to_dict()
solar = day["solar_kw"].to_dict()

# opt: price
# > `day.csv` gives the site load and the solar output as average kW for each block, and the import
# > price in cents per kWh.
price = day["price_c_kwh"].to_dict()

# opt: size unit=kWh
# > It holds 600 kWh and must never be run below 10% of that.
size = 600

# opt: battery_power unit=kW
# > I'd like a proper schedule for a typical summer day: how hard to charge, discharge, import and
# > export in each block.
chg = m.addVars(T, name="chg")
dis = m.addVars(T, name="dis")

# opt: imp unit=kW
# > The connection is good for 0.3 MW of import.
imp = m.addVars(T, ub=300, name="imp")

# opt: exp unit=kW
# > Export is limited to 60 kW and earns 5 cents per kWh.
exp = m.addVars(T, ub=60, name="exp")

# opt: pv unit=kW
# > We can spill solar if we must, but obviously can't use more than the panels give.
pv = m.addVars(T, name="pv")
m.addConstrs(pv[t] <= solar[t] for t in T)

# opt: soc unit=kWh
# > It holds 600 kWh and must never be run below 10% of that.
soc = m.addVars(T, lb=0.1 * size, ub=size, name="soc")  # at the end of the block

# opt: site_balance
# > In every block, solar used plus import plus discharge has to equal load plus charging plus
# > export.
m.addConstrs(pv[t] + imp[t] + dis[t] == load[t] + chg[t] + exp[t] for t in T)

# opt: one_way
# > It charges at up to 120 kW and discharges at up to 150 kW, but cannot do both in the same block.
charging = m.addVars(T, vtype=GRB.BINARY, name="charging")
m.addConstrs(chg[t] <= 120 * charging[t] for t in T)
m.addConstrs(dis[t] <= 150 * (1 - charging[t]) for t in T)

# opt: storage
# > Only 92% of the energy we put in gets stored; ignore losses on the way out.
# >
# > It starts the day half full and should end the day with at least as much.
for t in T:
    previous = soc[t - 1] if t > 1 else size / 2
    m.addConstr(soc[t] == previous + dt * (0.92 * chg[t] - dis[t]))

# opt: end_of_day
# > It starts the day half full and should end the day with at least as much.
m.addConstr(soc[12] >= 300)

# opt: warranty
# > The warranty allows 700 kWh of discharge a day.
m.addConstr(dt * dis.sum() <= 700)

# opt: peak
# > On top of the energy price, the utility charges $0.45 a day for each kW of our highest import in
# > any block.
peak = m.addVar(name="peak")
m.addConstrs(peak >= imp[t] for t in T)

# opt: bill
# > Minimise the day's bill in dollars, net of export earnings.
# >
# > On top of the energy price, the utility charges $0.45 a day for each kW of our highest import in
# > any block.
# >
# > Export is limited to 60 kW and earns 5 cents per kWh.
energy = gp.quicksum(dt * (price[t] / 100 * imp[t] - 0.05 * exp[t]) for t in T)
m.setObjective(energy + 0.45 * peak, GRB.MINIMIZE)

m.optimize()
