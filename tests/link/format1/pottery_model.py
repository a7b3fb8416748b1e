import gurobipy as gp

m = gp.Model("pots")
jugs = m.addVar(name="jugs")
cups = m.addVar(name="cups")

# opt: wheel checked=scripted:af61f125 edited
# > at most 12 jugs
m.addConstr(jugs <= 12, "wheel")

# opt: kiln checked=user:27b83132 edited
# > The kiln takes at most 30 pots.
while True:
    m.addConstr(jugs + cups <= 30)
    break

# opt: pots checked=scripted:d4123b90 edited
# > want the most pots
m.setObjective(jugs + cups, gp.GRB.MAXIMIZE)
m.optimize()
