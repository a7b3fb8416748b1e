import gurobipy as gp
from gurobipy import GRB

# Costs are in thousands of pounds.
m = gp.Model("fitters")
Q = range(1, 7)

# opt: installs
# > We have to get through 9,000 installs in Q1, then 11,500, 14,000, 15,500, 13,000 and 8,000.
installs = {1: 9000, 2: 11500, 3: 14000, 4: 15500, 5: 13000, 6: 8000}

# opt: per_fitter
# > A fitter does 3 installs a day and works 58 days a quarter.
per_fitter = 174

# opt: people_moves
# > For each quarter I need to know how many trainees to take on, how many fitters to let go, and
# > how many installs to hand to the subcontractor.
# >
# > Trainees and redundancies should be whole numbers, but it's fine for the fitter headcount to
# > come out fractional, it's only a forecast.
trainees = m.addVars(Q, vtype=GRB.INTEGER, name="trainees")
let_go = m.addVars(Q, vtype=GRB.INTEGER, name="let_go")

# opt: sub
# > For each quarter I need to know how many trainees to take on, how many fitters to let go, and
# > how many installs to hand to the subcontractor.
sub = m.addVars(Q, vtype=GRB.INTEGER, name="sub")

# opt: fitters
# > it's fine for the fitter headcount to come out fractional
fitters = m.addVars(Q, name="fitters")

# opt: day_one
# > We'll have 48 qualified fitters on day one, and that is our Q1 strength.
m.addConstr(fitters[1] == 48)

# opt: headcount
# > Four out of five pass and count as fitters from the next quarter.
# >
# > We also lose 5% of our fitters between one quarter and the next.
# >
# > Anyone we let go leaves at the start of a quarter, and we can't do that in Q1.
for q in range(2, 7):
    m.addConstr(fitters[q] == 0.95 * fitters[q - 1] + 0.8 * trainees[q - 1] - let_go[q])

# opt: none_in_q1
# > Anyone we let go leaves at the start of a quarter, and we can't do that in Q1.
m.addConstr(let_go[1] == 0)

# opt: workload
# > We have to get through 9,000 installs in Q1, then 11,500, 14,000, 15,500, 13,000 and 8,000.
# >
# > Nothing can be done early or late.
# >
# > Trainees spend one quarter in training and install nothing.
# >
# > Each trainee takes up a tenth of a fitter's time in mentoring, which comes off the installs.
for q in Q:
    m.addConstr(per_fitter * (fitters[q] - 0.1 * trainees[q]) + sub[q] >= installs[q])

# opt: school
# > The training school has 16 places a quarter.
m.addConstrs(trainees[q] <= 16 for q in Q)

# opt: vans
# > We've got vans for 78 fitters.
m.addConstrs(fitters[q] <= 78 for q in Q)

# opt: union
# > The union agreement allows no more than 10 redundancies over the whole rollout.
m.addConstr(let_go.sum() <= 10)

# opt: client
# > The client won't accept more than 20% of any quarter's installs being subcontracted.
m.addConstrs(sub[q] <= 0.2 * installs[q] for q in Q)

# opt: maintenance
# > And I need 55 fitters or more in Q6, for the maintenance contract that follows.
m.addConstr(fitters[6] >= 55)

# opt: cost
# > Costs: a fitter is £42k a year, a trainee is £7,500 for the quarter all in, a redundancy is
# > £6,000, and the subcontractor charges £88 an install.
# >
# > Cheapest plan overall, please.
m.setObjective(10.5 * fitters.sum() + 7.5 * trainees.sum() + 6 * let_go.sum() + 0.088 * sub.sum(), GRB.MINIMIZE)

m.Params.MIPGap = 0
m.optimize()
