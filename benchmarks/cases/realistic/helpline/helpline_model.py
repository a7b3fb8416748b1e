import gurobipy as gp
from gurobipy import GRB

m = gp.Model("helpline")
MON, TUE, WED, THU, FRI, SAT, SUN = 0, 1, 2, 3, 4, 5, 6
days = range(7)

# opt: need
# > Going by the forecast I need at least 17 on the phones on Monday, 14 on Tuesday, 15 on
# > Wednesday, 16 on Thursday, 19 on Friday, 13 on Saturday and 9 on Sunday.
need = [17, 14, 15, 16, 19, 13, 9]

# opt: start
# > Full-timers work five days in a row and then have two off, same pattern every week, and they can
# > start their run on any day.
# >
# > No fractions of people, please!
start = m.addVars(days, vtype=GRB.INTEGER, name="start")  # full-timers whose run starts that day

# opt: extras
# > We can also take on weekenders, who do Saturday and Sunday only, and we can book agency temps by
# > the day.
# >
# > No fractions of people, please!
weekenders = m.addVar(vtype=GRB.INTEGER, name="weekenders")
temps = m.addVars(days, vtype=GRB.INTEGER, name="temps")

# opt: full_in
# > Full-timers work five days in a row and then have two off, same pattern every week, and they can
# > start their run on any day.
full_in = {d: gp.quicksum(start[(d - k) % 7] for k in range(5)) for d in days}

# opt: all_in
# > We can also take on weekenders, who do Saturday and Sunday only, and we can book agency temps by
# > the day.
all_in = {d: full_in[d] + temps[d] + (weekenders if d in (SAT, SUN) else 0) for d in days}

# opt: cover
# > Going by the forecast I need at least 17 on the phones on Monday, 14 on Tuesday, 15 on
# > Wednesday, 16 on Thursday, 19 on Friday, 13 on Saturday and 9 on Sunday.
m.addConstrs(all_in[d] >= need[d] for d in days)

# opt: desks
# > There are only 20 desks, so never more than that in on one day.
m.addConstrs(all_in[d] <= 20 for d in days)

# opt: headcount
# > Full-time headcount is capped at 19.
m.addConstr(start.sum() <= 19)

# opt: weekend_off
# > At least a third of the full-timers should have the whole weekend off.
# Only a run that starts on Monday misses both weekend days.
m.addConstr(3 * start[MON] >= start.sum())

# opt: few_weekenders
# > They doubt we'd find more than four weekenders.
m.addConstr(weekenders <= 4)

# opt: agency
# > The agency will give us up to 10 temp-days a week.
m.addConstr(temps.sum() <= 10)

# opt: supervision
# > Temps need looking after, so on any day I want at least five full-timers in for each temp.
m.addConstrs(full_in[d] >= 5 * temps[d] for d in days)

# opt: sunday
# > And there must be six or more full-timers in on Sunday, because there's no manager on site.
m.addConstr(full_in[SUN] >= 6)

# opt: wages
# > A full-timer costs £560 a week, plus £35 extra for a Saturday and £60 extra for a Sunday if
# > their run includes it.
# >
# > A weekender is £290 for the two days.
# >
# > Temps are £175 a day whichever day it is.
# >
# > What's the lowest weekly wage bill we can get away with?
m.setObjective(
    560 * start.sum() + 35 * full_in[SAT] + 60 * full_in[SUN] + 290 * weekenders + 175 * temps.sum(),
    GRB.MINIMIZE,
)

m.optimize()
