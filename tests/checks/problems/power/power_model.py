from gurobipy import Model, GRB, quicksum

# opt: T
# > We schedule three generators over the 8 three-hour blocks of the day.
T = 8
# opt: block_len unit=h
# > We schedule three generators over the 8 three-hour blocks of the day.
block_len = 3
# opt: demand unit=MW
# > Demand in MW is 30, 28, 45, 60, 58, 70, 66 and 40, block by block.
demand = [30, 28, 45, 60, 58, 70, 66, 40]
# opt: units
# > | Unit | Min MW | Max MW | Fuel (EUR/MWh) | Start-up (EUR) | CO2 (kg/MWh) | Ramp (MW) |
units = ["diesel", "gas", "biomass"]
# opt: pmin unit=MW
# > | Unit | Min MW | Max MW | Fuel (EUR/MWh) | Start-up (EUR) | CO2 (kg/MWh) | Ramp (MW) |
pmin = {"diesel": 5, "gas": 15, "biomass": 8}
# opt: pmax unit=MW
# > | Unit | Min MW | Max MW | Fuel (EUR/MWh) | Start-up (EUR) | CO2 (kg/MWh) | Ramp (MW) |
pmax = {"diesel": 25, "gas": 50, "biomass": 20}
# opt: fuel_cost unit=EUR/MWh
# > | Unit | Min MW | Max MW | Fuel (EUR/MWh) | Start-up (EUR) | CO2 (kg/MWh) | Ramp (MW) |
fuel_cost = {"diesel": 190, "gas": 95, "biomass": 70}
# opt: start_cost unit=EUR
# > | Unit | Min MW | Max MW | Fuel (EUR/MWh) | Start-up (EUR) | CO2 (kg/MWh) | Ramp (MW) |
start_cost = {"diesel": 300, "gas": 1200, "biomass": 800}
# opt: co2 unit=kg/MWh
# > | Unit | Min MW | Max MW | Fuel (EUR/MWh) | Start-up (EUR) | CO2 (kg/MWh) | Ramp (MW) |
co2 = {"diesel": 700, "gas": 420, "biomass": 30}
# opt: ramp unit=MW
# > | Unit | Min MW | Max MW | Fuel (EUR/MWh) | Start-up (EUR) | CO2 (kg/MWh) | Ramp (MW) |
ramp = {"diesel": 25, "gas": 20, "biomass": 6}
# opt: co2_cap unit=t
# > Emissions must stay under 380 tonnes in total.
co2_cap = 380
# opt: initial_charge unit=MWh
# > The battery holds 40 MWh, starts with 20 MWh, and must end the day with at least as much.
initial_charge = 20

model = Model("grid")
blocks = range(T)

# opt: on
# > Decide when each unit runs and its output.
on = model.addVars(units, blocks, vtype=GRB.BINARY)
# opt: p unit=MW
# > Decide when each unit runs and its output.
p = model.addVars(units, blocks)  # power output
# opt: flow unit=MW
# > The battery's net flow can be positive or negative, up to 10 MW either way.
flow = model.addVars(blocks, lb=-10, ub=10)
# opt: charge unit=MWh
# > The battery holds 40 MWh, starts with 20 MWh, and must end the day with at least as much.
charge = model.addVars(blocks, ub=40)

# opt: startup assumed
# A start-up is a unit that runs now and did not in the block before.
startup = model.addVars(units, blocks, vtype=GRB.BINARY)
for g in units:
    model.addConstr(startup[g, 0] >= on[g, 0])
    for t in range(1, T):
        model.addConstr(startup[g, t] >= on[g, t] - on[g, t - 1])

# opt: meet
# > In every block, output plus battery flow must meet the demand exactly.
for t in blocks:
    model.addConstr(quicksum(p[g, t] for g in units) + flow[t] == demand[t])

# opt: range
# > A running unit stays between its minimum and maximum.
for g in units:
    for t in blocks:
        model.addConstr(p[g, t] >= pmin[g] * on[g, t])
        model.addConstr(p[g, t] <= pmax[g] * on[g, t])

# opt: ramping
# > Output cannot rise by more than the ramp compared with the previous block.
model.addConstrs(p[g, t] - p[g, t - 1] <= ramp[g] for g in units for t in range(1, T))

# opt: min_up
# > Once started, a unit runs for at least 2 consecutive blocks.
model.addConstrs(on[g, t + 1] >= startup[g, t] for g in units for t in range(T - 1))

# opt: diesel_rest
# > The diesel may not run more than 3 blocks in a row.
model.addConstrs(quicksum(on["diesel", s] for s in range(t, t + 4)) <= 3 for t in range(T - 3))

# opt: battery
# > The battery holds 40 MWh, starts with 20 MWh, and must end the day with at least as much.
model.addConstr(charge[0] == initial_charge - block_len * flow[0])
model.addConstrs(charge[t] == charge[t - 1] - block_len * flow[t] for t in range(1, T))
model.addConstr(charge[T - 1] >= initial_charge)

# opt: emissions
# > Emissions must stay under 380 tonnes in total.
model.addConstr(quicksum(co2[g] * block_len * p[g, t] for g in units for t in blocks) <= 1000 * co2_cap)

# opt: starts
# > Each unit may be started at most 2 times a day.
model.addConstrs(startup.sum(g, "*") <= 2 for g in units)

# opt: reserve
# > Running units must always have 10% more capacity than the demand.
model.addConstrs(quicksum(pmax[g] * on[g, t] for g in units) >= 1.1 * demand[t] for t in range(T))

# opt: cost unit=EUR
# > Minimise fuel and start-up costs.
total = 0
for g in units:
    for t in blocks:
        total += fuel_cost[g] * block_len * p[g, t] + start_cost[g] * startup[g, t]
model.setObjective(total, GRB.MINIMIZE)
model.optimize()
