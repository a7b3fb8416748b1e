import gurobipy as gp
from gurobipy import GRB

# opt: plants
# > A drinks company ships crates from plants in Leeds, Derby and Bath to four markets: North, East, South and West.
# >
# > Leeds can supply 900 crates a week, Derby 700 and Bath 500, and opening them costs £4,000, £3,200 and £2,100 a week respectively.
plants, capacity, fixedCost = gp.multidict({"Leeds": [900, 4000], "Derby": [700, 3200], "Bath": [500, 2100]})

# opt: demand unit=crate
# > The markets need 400, 350, 500 and 250 crates.
demand = {"North": 400, "East": 350, "South": 500, "West": 250}

# opt: weight unit=kg/crate
# > Each crate weighs 18 kg and sells for £30, and haulage is £0.12 per tonne per km.
weight = 18

# opt: price unit=GBP/crate
# > Each crate weighs 18 kg and sells for £30, and haulage is £0.12 per tonne per km.
price = 30

# opt: haulage unit=GBP/t/km
# > Each crate weighs 18 kg and sells for £30, and haulage is £0.12 per tonne per km.
haulage = 0.12

# opt: distance unit=km
# > | | North | East | South | West |
distance = {
    ("Leeds", "North"): 40, ("Leeds", "East"): 150, ("Leeds", "South"): 330, ("Leeds", "West"): 260,
    ("Derby", "North"): 130, ("Derby", "East"): 120, ("Derby", "South"): 220, ("Derby", "West"): 170,
    ("Bath", "North"): 330, ("Bath", "East"): 260, ("Bath", "South"): 110, ("Bath", "West"): 50,
}

# opt: fleet unit=t
# > Each route carries at most 450 crates and the fleet can move 32 tonnes altogether.
fleet = 32

# opt: discount unit=percent
# > Shortfalls are not allowed, but up to 50 surplus crates per market can be sold off at a discount of 40%.
discount = 40

markets = list(demand)
BIG_M = 10000
m = gp.Model()

# opt: is_open
# > Which plants should open, and what should each ship, to maximise weekly profit?
is_open = m.addVars(plants, vtype=GRB.BINARY)

# opt: ship unit=crate
# > Which plants should open, and what should each ship, to maximise weekly profit?
ship = m.addVars(distance.keys(), vtype=GRB.INTEGER)

# opt: need
# > Every market must get at least its demand, and no plant can exceed its capacity.
m.addConstrs(ship.sum("*", k) >= demand[k] for k in markets)

# opt: supply
# > Every market must get at least its demand, and no plant can exceed its capacity.
m.addConstrs(ship.sum(p, "*") <= capacity[p] for p in plants)

# opt: closed
# > A closed plant ships nothing.
m.addConstrs(ship[p, k] <= BIG_M * is_open[p] for p, k in distance)

# opt: pair
# > Leeds and Derby together may ship at most 1,300 crates.
m.addConstr(ship.sum("Leeds", "*") + ship.sum("Derby", "*") <= 1300)

# opt: route
# > Each route carries at most 450 crates and the fleet can move 32 tonnes altogether.
for p in plants:
    for k in markets:
        ship[p, k].ub = 450

# opt: tonnage
# > Each route carries at most 450 crates and the fleet can move 32 tonnes altogether.
m.addConstr(weight / 1000 * ship.sum() <= fleet)

# opt: mix
# > At least 20% of the crates sent to each market must come from Derby or Bath.
for k in markets:
    m.addConstr(ship["Derby", k] + ship["Bath", k] >= 0.2 * ship.sum("*", k))

# opt: no_north
# > Bath cannot deliver to North.
m.addConstr(ship["Bath", "North"] == 0)

# opt: surplus
# > Shortfalls are not allowed, but up to 50 surplus crates per market can be sold off at a discount of 40%.
extra = {k: ship.sum("*", k) - demand[k] for k in markets}
m.addConstrs(extra[k] <= 50 for k in markets)

# opt: profit unit=GBP
# > Which plants should open, and what should each ship, to maximise weekly profit?
revenue = price * sum(demand.values()) + price * (1 - discount / 100) * gp.quicksum(extra.values())
transport = gp.quicksum(haulage * weight / 1000 * distance[r] * ship[r] for r in distance)
m.setObjective(revenue - transport - is_open.prod(fixedCost), GRB.MAXIMIZE)
m.optimize()
for p, k in distance:
    print(p, k, ship[p, k].X)
