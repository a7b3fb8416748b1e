import gurobipy as gp

# opt: bids
# > we've £2.4m for the community fund and seven bids, P1 to P7.
bids = ["P1", "P2", "P3", "P4", "P5", "P6", "P7"]

# opt: fund unit=GBP
# > we've £2.4m for the community fund
fund = 2_400_000

# opt: cost unit=kGBP
# > Costs in £k are 620, 450, 800, 300, 510, 275 and 690
cost = dict(zip(bids, [620, 450, 800, 300, 510, 275, 690]))

# opt: score
# > the panel scored them 71, 55, 90, 42, 64, 38 and 80
score = dict(zip(bids, [71, 55, 90, 42, 64, 38, 80]))

# opt: staff_days unit=day
# > they need 14, 9, 20, 6, 11, 5 and 16 staff days
staff_days = dict(zip(bids, [14, 9, 20, 6, 11, 5, 16]))

# opt: area
# > P1, P2 and P3 are in the north; P4 and P5 the south; the rest the coast.
area = {"P1": "north", "P2": "north", "P3": "north", "P4": "south", "P5": "south", "P6": "coast", "P7": "coast"}

# opt: fee unit=kGBP
# > a £12k admin fee for every bid we accept
fee = 12

# opt: area_cap unit=kGBP
# > No area can take more than £1.3m.
area_cap = 1300

# opt: day_length unit=h/day
# > (8 to a day)
day_length = 8

# opt: staff_hours unit=h
# > We've only 400 staff hours
staff_hours = 400

areas = sorted(set(area.values()))
m = gp.Model()
accept = m.addVars(bids, vtype=gp.GRB.BINARY)

# opt: money
# > We can't go over the fund, counting a £12k admin fee for every bid we accept.
m.addConstr(1000 * gp.quicksum((cost[b] + fee) * accept[b] for b in bids) <= fund)

# opt: spread
# > Every area should get at least one.
for a in areas:
    m.addConstr(gp.quicksum(accept[b] for b in bids if area[b] == a) >= 1)

# opt: fair
# > No area can take more than £1.3m.
m.addConstrs(gp.quicksum(cost[b] * accept[b] for b in bids if area[b] == a) <= area_cap for a in areas)

# opt: staff
# > We've only 400 staff hours (8 to a day).
m.addConstr(day_length * accept.prod(staff_days) <= staff_hours)

# opt: overlap
# > P3 and P7 overlap so not both.
m.addConstr(accept["P3"] + accept["P7"] <= 1)

# opt: needs
# > P5 only makes sense if P4 goes ahead.
m.addConstr(accept["P5"] <= accept["P4"])

# opt: best
# > Get the best total score.
m.setObjective(accept.prod(score), gp.GRB.MAXIMIZE)
