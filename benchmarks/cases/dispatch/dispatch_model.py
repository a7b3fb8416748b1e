import gurobipy as gp
from gurobipy import GRB

m = gp.Model("dispatch")
units = ["Diesel", "Gas", "Biomass"]
periods = [1, 2, 3, 4]

# opt: rating
# > | Unit | Rating (MW) | Fuel cost ($/MWh) |
rating = {"Diesel": 40, "Gas": 65, "Biomass": 25}

# opt: fuel_cost
# > | Unit | Rating (MW) | Fuel cost ($/MWh) |
fuel_cost = {"Diesel": 180, "Gas": 95, "Biomass": 70}

# opt: load
# > Load in periods 1 to 4 is 60, 85, 105 and 75 MW.
load = {1: 60, 2: 85, 3: 105, 4: 75}

# opt: committed
# > The operator shall determine, for each of four periods, which generators are committed and the
# > output of each.
committed = m.addVars(units, periods, vtype=GRB.BINARY)

# opt: output
# > The operator shall determine, for each of four periods, which generators are committed and the
# > output of each.
output = m.addVars(units, periods)

# opt: serve
# > Total output shall meet or exceed the load in every period.
m.addConstrs(output.sum("*", t) >= load[t] for t in periods)

# opt: rated
# > Output of a unit shall not exceed its rating, and shall be zero unless the unit is committed.
m.addConstrs(output[u, t] <= rating[u] * committed[u, t] for u in units for t in periods)

# opt: stable
# > A committed unit shall operate at not less than 30 per cent of its rating.
m.addConstrs(output[u, t] >= 0.3 * rating[u] * committed[u, t] for u in units for t in periods)

# opt: ramp
# > Output of any unit shall not rise by more than 35 MW from one period to the next.
m.addConstrs(output[u, t] - output[u, t - 1] <= 35 for u in units for t in periods[1:])

# opt: security
# > A minimum of two units shall be committed at all times.
m.addConstrs(committed.sum("*", t) >= 2 for t in periods)

# opt: biomass
# > Biomass output, summed over the day, is subject to a ceiling of 80 MWh.
m.addConstr(output.sum("Biomass", "*") <= 80)

# opt: diesel
# > Diesel shall account for no more than one fifth of total output over the day.
m.addConstr(output.sum("Diesel", "*") <= 0.2 * output.sum())

# opt: gas
# > It is prohibited for Gas output to fall below 20 MW.
m.addConstrs(output["Gas", t] >= 20 for t in periods)

# opt: cost
# > Fuel cost, plus $400 for each period in which a unit is committed, is to be kept as low as
# > possible.
fuel = gp.quicksum(fuel_cost[u] * output[u, t] for u in units for t in periods)
m.setObjective(fuel + 400 * committed.sum(), GRB.MINIMIZE)
