import gurobipy as gp
from gurobipy import GRB

m = gp.Model("refit")
jobs = ["Strip", "Steel", "Wiring", "Screed", "Ceiling", "Tiling", "Front", "Fit-out"]

# opt: normal
# > | Job | Normal days | Fastest days | Speed-up cost (£/day saved) | After |
normal = {"Strip": 8, "Steel": 12, "Wiring": 14, "Screed": 6, "Ceiling": 9, "Tiling": 7, "Front": 10, "Fit-out": 11}

# opt: fastest
# > | Job | Normal days | Fastest days | Speed-up cost (£/day saved) | After |
fastest = {"Strip": 5, "Steel": 9, "Wiring": 9, "Screed": 5, "Ceiling": 6, "Tiling": 4, "Front": 7, "Fit-out": 8}

# opt: speed_cost
# > | Job | Normal days | Fastest days | Speed-up cost (£/day saved) | After |
speed_cost = {
    "Strip": 600, "Steel": 1400, "Wiring": 750, "Screed": 500,
    "Ceiling": 650, "Tiling": 800, "Front": 1100, "Fit-out": 950,
}

# opt: after
# > | Job | Normal days | Fastest days | Speed-up cost (£/day saved) | After |
after = {
    "Strip": [],
    "Steel": ["Strip"],
    "Wiring": ["Strip"],
    "Screed": ["Steel"],
    "Ceiling": ["Steel", "Wiring"],
    "Tiling": ["Screed"],
    "Front": ["Steel"],
    "Fit-out": ["Ceiling", "Tiling", "Front"],
}

# opt: decisions
# > Fix a start day and the days saved for every job, both in whole working days, counting from day
# > 0.
start = m.addVars(jobs, vtype=GRB.INTEGER, name="start")
saved = m.addVars(jobs, vtype=GRB.INTEGER, name="saved")

# opt: finish assumed
# A job runs without a break and takes its normal time less the days saved.
finish = {j: start[j] + normal[j] - saved[j] for j in jobs}

# opt: crash_limit
# > No job quicker than its fastest time.
m.addConstrs(saved[j] <= normal[j] - fastest[j] for j in jobs)

# opt: precedence
# > A job starts only when everything in its "After" column has finished.
for j in jobs:
    for i in after[j]:
        m.addConstr(start[j] >= finish[i])

# opt: cure
# > Screed has to cure, so Tiling waits 3 more days after Screed finishes.
m.addConstr(start["Tiling"] >= finish["Screed"] + 3)

# opt: glass
# > Glass arrives on day 22; Front can't start before.
m.addConstr(start["Front"] >= 22)

# opt: no_overlap
# > Ceiling and Tiling can't be on site at the same time, either order is fine.
M = 100
ceiling_first = m.addVar(vtype=GRB.BINARY, name="ceiling_first")
m.addConstr(finish["Ceiling"] <= start["Tiling"] + M * (1 - ceiling_first))
m.addConstr(finish["Tiling"] <= start["Ceiling"] + M * ceiling_first)

# opt: road
# > Steel to be finished by day 18 (road closure ends).
m.addConstr(finish["Steel"] <= 18)

# opt: deadline
# > Handover is when Fit-out finishes, and must be within 10 weeks of five working days.
m.addConstr(finish["Fit-out"] <= 50)

# opt: spend_cap
# > Speed-up spend capped at £12k.
m.addConstr(saved.prod(speed_cost) <= 12_000)

# opt: late
# > Damages of £1,500 for each day that handover is later than day 44, no bonus for early.
late = m.addVar(name="late")
m.addConstr(late >= finish["Fit-out"] - 44)

# opt: total
# > Site overheads run at £700 a day until handover.
# >
# > Damages of £1,500 for each day that handover is later than day 44, no bonus for early.
# >
# > Minimise speed-up spend + overheads + damages.
m.setObjective(saved.prod(speed_cost) + 700 * finish["Fit-out"] + 1500 * late, GRB.MINIMIZE)

m.optimize()
