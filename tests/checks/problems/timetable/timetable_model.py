import itertools
import gurobipy as gp
from gurobipy import GRB


def solve():
    # opt: EXAMS
    # > Six exams (maths, physics, chemistry, history, french, art) go into 5 days, Monday to Friday, and two rooms, the hall and the gym.
    EXAMS = ["maths", "physics", "chemistry", "history", "french", "art"]
    # opt: DAYS
    # > 5 days, Monday to Friday
    DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri"]
    # opt: seats unit=student
    # > The hall seats 120 and the gym seats 60.
    seats = {"hall": 120, "gym": 60}
    # opt: entries unit=student
    # > Entries: maths 110, physics 55, chemistry 48, history 70, french 30, art 22.
    entries = {"maths": 110, "physics": 55, "chemistry": 48, "history": 70, "french": 30, "art": 22}
    # opt: clashes
    # > These pairs share students and cannot be on the same day: maths and physics, maths and history, physics and chemistry.
    clashes = [("maths", "physics"), ("maths", "history"), ("physics", "chemistry")]
    # opt: science_exams
    # > The science exams are physics and chemistry.
    science_exams = ["physics", "chemistry"]
    ROOMS = list(seats)
    mdl = gp.Model()

    # opt: x
    # > Six exams (maths, physics, chemistry, history, french, art) go into 5 days, Monday to Friday, and two rooms, the hall and the gym.
    x = {(e, d, r): mdl.addVar(vtype=GRB.BINARY) for e in EXAMS for d in DAYS for r in ROOMS}  # 1 if exam e is on day d in room r

    # opt: when assumed
    # The number of the day on which each exam is sat.
    when = {e: gp.quicksum((k + 1) * x[e, d, r] for k, d in enumerate(DAYS) for r in ROOMS) for e in EXAMS}

    # opt: once
    # > Each exam is sat exactly once.
    for exam in EXAMS:
        mdl.addConstr(sum(x[exam, day, room] for day in DAYS for room in ROOMS) == 1)

    # opt: room_use
    # > A room hosts at most one exam per day.
    for d, r in itertools.product(DAYS, ROOMS):
        mdl.addConstr(gp.quicksum(x[e, d, r] for e in EXAMS) <= 1)

    # opt: fit
    # > An exam must fit in its room.
    for (e, d, r), var in x.items():
        if entries[e] > seats[r]:
            mdl.addConstr(var == 0)

    # opt: clash
    # > These pairs share students and cannot be on the same day: maths and physics, maths and history, physics and chemistry.
    for a, b in clashes:
        for d in DAYS:
            mdl.addConstr(gp.quicksum(x[a, d, r] + x[b, d, r] for r in ROOMS) <= 1)

    # opt: friday
    # > No science exam on Friday.
    mdl.addConstr(gp.quicksum(x[e, "Fri", r] for e in science_exams for r in ROOMS) == 0)

    # opt: order
    # > Maths must come before physics.
    mdl.addConstr(when["maths"] + 1 <= when["physics"])

    # opt: painting
    # > The gym is being painted on Monday and Tuesday.
    mdl.addConstrs(x[e, "Mon", "gym"] + x[e, "Tue", "gym"] == 0 for e in EXAMS)

    # opt: crowd
    # > No more than 150 students sit exams on any one day.
    mdl.addConstrs(gp.quicksum(entries[e] * x[e, d, r] for e in EXAMS for r in ROOMS) <= 150 for d in DAYS)

    # opt: invigilators
    # > We have invigilators for at most 4 gym sessions across the week.
    mdl.addConstr(gp.quicksum(x[e, d, "gym"] for e in EXAMS for d in DAYS) <= 4)

    # opt: finish
    # > Finish as early in the week as possible: minimise the last day used.
    last_day = mdl.addVar()
    mdl.addConstrs(last_day >= when[e] for e in EXAMS)
    mdl.setObjective(last_day)
    mdl.optimize()
    return mdl


solve()
