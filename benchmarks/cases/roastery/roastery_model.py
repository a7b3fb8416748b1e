import gurobipy as gp
from gurobipy import GRB

m = gp.Model("roastery")

# opt: bags
# > Whole bags only, obviously.
espresso = m.addVar(vtype=GRB.INTEGER)
filter_bags = m.addVar(vtype=GRB.INTEGER)
decaf = m.addVar(vtype=GRB.INTEGER)

# opt: roaster
# > Roaster time per bag is 6, 4 and 5 minutes respectively, and we've only got the roaster for 38
# > hours.
m.addConstr(6 * espresso + 4 * filter_bags + 5 * decaf <= 38 * 60)

# opt: beans
# > There's 520 kg in the store and no delivery before Friday.
m.addConstr(1.2 * espresso + 1.15 * filter_bags + 1.25 * decaf <= 520)

# opt: ordered
# > The cafés have already ordered 90 espresso so we can't go under that.
m.addConstr(espresso >= 90)

# opt: decaf_cap
# > Decaf doesn't shift, 60 bags tops.
m.addConstr(decaf <= 60)

# opt: filter_share
# > Don't let filter drop below a quarter of everything we roast.
m.addConstr(filter_bags >= 0.25 * (espresso + filter_bags + decaf))

# opt: mix
# > For every bag of decaf I want at least three of espresso.
m.addConstr(espresso >= 3 * decaf)

# opt: packing
# > Packing can cope with 450 bags all in.
m.addConstr(espresso + filter_bags + decaf <= 450)

# opt: margin
# > Just get me the biggest margin you can.
m.setObjective(4.1 * espresso + 3.6 * filter_bags + 2.9 * decaf, GRB.MAXIMIZE)
