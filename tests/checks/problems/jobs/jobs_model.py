import gurobipy as gp
from gurobipy import GRB

m = gp.Model()
n = 5

# opt: duration unit=min
# > They take 40, 25, 70, 30 and 55 minutes, and are due after 2, 1.5, 4, 3 and 2.5 hours.
duration = [40, 25, 70, 30, 55]

# opt: due unit=h
# > They take 40, 25, 70, 30 and 55 minutes, and are due after 2, 1.5, 4, 3 and 2.5 hours.
due = [2, 1.5, 4, 3, 2.5]

# opt: s unit=min
# > Five print jobs run on one press, one at a time.
s = [m.addVar(name=f"s{j}") for j in range(n)]  # start time of job j

# opt: late unit=min
# > Lateness costs 3 dollars a minute.
late = m.addVars(n)
m.addConstrs(late[j] >= s[j] + duration[j] - 60 * due[j] for j in range(n))

# opt: press
# > Five print jobs run on one press, one at a time.
M = sum(duration) + 360
before = m.addVars([(i, j) for i in range(n) for j in range(i + 1, n)], vtype="B")
for i in range(n - 1):
    for j in range(i + 1, n):
        m.addConstr(s[i] + duration[i] <= s[j] + M * (1 - before[i, j]))
        m.addConstr(s[j] + duration[j] <= s[i] + M * before[i, j])

# opt: order
# > Job 2 has to be finished before job 4 starts.
m.addConstr(s[1] + duration[1] <= s[3])

# opt: horizon
# > The press is free for 6 hours.
m.addConstrs(s[j] + duration[j] <= 6 * 60 for j in range(n))

# opt: reams
# > Paper is bought from two mills, 500 reams in all.
x1 = m.addVar(name="first")
x2 = m.addVar(name="second")
m.addConstr(x1 + x2 == 500)

# opt: first_mill
# > The first mill charges $4 a ream for the first 200 reams and $3.50 for the next 300.
mill_bill = m.addVar()
m.addGenConstrPWL(x1, mill_bill, [0, 200, 500], [0, 800, 1850])

# opt: balance
# > Orders at the two mills may differ by at most 150 reams.
diff = m.addVar(lb=-GRB.INFINITY)
gap = m.addVar(ub=150)
m.addConstr(diff == x1 - x2)
m.addConstr(gap == gp.abs_(diff))

# opt: couriers
# > At most one of the three rush couriers may be paid, and couriers must get 60 dollars in total.
pay = m.addVars(3)
m.addSOS(GRB.SOS_TYPE1, [pay[c] for c in range(3)])
m.addConstr(pay.sum() == 60)

# opt: lateness
# > Lateness costs 3 dollars a minute.
# >
# > First minimise lateness cost, then paper cost.
m.setObjectiveN(3 * late.sum(), 0, priority=2)

# opt: paper
# > The second charges $3.80 a ream.
# >
# > First minimise lateness cost, then paper cost.
m.setObjectiveN(mill_bill + 3.8 * x2, 1, priority=1)
m.optimize()
