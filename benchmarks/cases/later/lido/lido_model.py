import gurobipy as gp
from gurobipy import GRB

m = gp.Model("lido")
DAYS = range(7)  # Monday is 0
MON, SAT, SUN = 0, 5, 6

# opt: need
# > guards needed Mon to Sun: 9, 8, 8, 10, 12, 17, 15
need = [9, 8, 8, 10, 12, 17, 15]

# opt: shift_hours unit=h
# > every shift is 7.5 h
shift_hours = 7.5

# opt: on_cost
# > employer on-costs add 14% to full-timer and casual pay, not agency
on_cost = 1.14

# opt: casual_rate unit=GBP/h
# > casual £13.60/h, time and a half on Sun
casual_rate = {d: 13.60 * (1.5 if d == SUN else 1) for d in DAYS}

# opt: staff
# > decide: how many full-timers start their run on each day, how many casual + agency shifts each
# > day (whole numbers)
start = m.addVars(DAYS, vtype=GRB.INTEGER, name="start")
casual = m.addVars(DAYS, vtype=GRB.INTEGER, name="casual")
agency = m.addVars(DAYS, vtype=GRB.INTEGER, name="agency")

# opt: full_time
# > full-timers: 5 days in a row then 2 off, runs wrap round the weekend
full_time = {d: gp.quicksum(start[(d - k) % 7] for k in range(5)) for d in DAYS}

# opt: cover
# > on duty (all three kinds) must cover the need, every day
for d in DAYS:
    m.addConstr(full_time[d] + casual[d] + agency[d] >= need[d])

# opt: headcount
# > max 14 full-timers on the books
m.addConstr(start.sum() <= 14)

# opt: weekend_off
# > at least 3 full-timers get both Sat and Sun off
m.addConstr(start[MON] >= 3)

# opt: core_share
# > full-timers = at least 60% of guards on duty, each day
for d in DAYS:
    m.addConstr(full_time[d] >= 0.6 * (full_time[d] + casual[d] + agency[d]))

# opt: casual_daily
# > casuals: max 4 on any day
m.addConstrs(casual[d] <= 4 for d in DAYS)

# opt: casual_hours
# > casual hours capped at 120/wk in total
m.addConstr(shift_hours * casual.sum() <= 120)

# opt: agency_use
# > agency: weekends only, max 5 shifts over the weekend
m.addConstrs(agency[d] == 0 for d in DAYS if d < SAT)
m.addConstr(agency[SAT] + agency[SUN] <= 5)

# opt: wage_bill unit=GBP
# > full-timer £520/wk flat
# >
# > agency £165/shift
# >
# > employer on-costs add 14% to full-timer and casual pay, not agency
# >
# > want cheapest week
own_pay = 520 * start.sum() + gp.quicksum(shift_hours * casual_rate[d] * casual[d] for d in DAYS)
m.setObjective(on_cost * own_pay + 165 * agency.sum(), GRB.MINIMIZE)

m.optimize()
