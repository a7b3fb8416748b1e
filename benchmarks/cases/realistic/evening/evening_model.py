"""Evening class timetable."""

import gurobipy as gp
from gurobipy import GRB

DATA = {
    # opt: days
    # > We open Monday to Thursday and have three rooms: the Hall seats 40, the Studio 18 and the
    # > Library 14.
    "days": ["Mon", "Tue", "Wed", "Thu"],
    # opt: seats
    # > We open Monday to Thursday and have three rooms: the Hall seats 40, the Studio 18 and the
    # > Library 14.
    "seats": {"Hall": 40, "Studio": 18, "Library": 14},
    # opt: tutor
    # > | Course | Tutor | Enrolled | Mon | Tue | Wed | Thu |
    "tutor": {
        "Pottery": "T1", "Drawing": "T1", "Spanish 1": "T2", "Spanish 2": "T2",
        "Choir": "T3", "Guitar": "T3", "Yoga": "T4", "Coding": "T5",
    },
    # opt: enrolled
    # > | Course | Tutor | Enrolled | Mon | Tue | Wed | Thu |
    "enrolled": {
        "Pottery": 12, "Drawing": 16, "Spanish 1": 18, "Spanish 2": 9,
        "Choir": 36, "Guitar": 11, "Yoga": 24, "Coding": 14,
    },
    # opt: score
    # > | Course | Tutor | Enrolled | Mon | Tue | Wed | Thu |
    "score": {
        "Pottery": [3, 5, 4, 1],
        "Drawing": [2, 5, 3, 2],
        "Spanish 1": [5, 4, 2, 1],
        "Spanish 2": [3, 5, 2, 4],
        "Choir": [1, 3, 5, 4],
        "Guitar": [2, 2, 5, 3],
        "Yoga": [4, 5, 5, 2],
        "Coding": [2, 5, 4, 1],
    },
}


def build_model(data=DATA):
    m = gp.Model("evening")
    days, seats, tutor = data["days"], data["seats"], data["tutor"]
    enrolled, score = data["enrolled"], data["score"]
    courses = list(enrolled)
    rooms = list(seats)

    # opt: x
    # > Each course below needs exactly one evening and one room, the same every week.
    x = m.addVars(courses, days, rooms, vtype=GRB.BINARY, name="x")

    # opt: once
    # > Each course below needs exactly one evening and one room, the same every week.
    m.addConstrs(x.sum(c, "*", "*") == 1 for c in courses)

    # opt: room_clash focus="A room takes one class an evening"
    # > A room takes one class an evening, and so does a tutor.
    m.addConstrs(x.sum("*", d, r) <= 1 for d in days for r in rooms)

    # opt: tutor_clash focus="so does a tutor"
    # > A room takes one class an evening, and so does a tutor.
    for t in sorted(set(tutor.values())):
        for d in days:
            m.addConstr(gp.quicksum(x[c, d, r] for c in courses if tutor[c] == t for r in rooms) <= 1)

    # opt: fits
    # > No class can go in a room with fewer seats than it has students.
    m.addConstrs(x.sum(c, "*", r) == 0 for c in courses for r in rooms if seats[r] < enrolled[c])

    # opt: kiln
    # > Pottery has to be in the Studio because of the kiln.
    m.addConstr(x.sum("Pottery", "*", "Studio") == 1)

    # opt: badminton
    # > The Hall is let to the badminton club on Wednesdays.
    m.addConstr(x.sum("*", "Wed", "Hall") == 0)

    # opt: t2_monday
    # > T2 can't do Mondays.
    m.addConstrs(x.sum(c, "Mon", "*") == 0 for c in courses if tutor[c] == "T2")

    # opt: noise
    # > Choir and Yoga mustn't be on the same evening, for reasons anyone who attended last term
    # > will remember.
    m.addConstrs(x.sum("Choir", d, "*") + x.sum("Yoga", d, "*") <= 1 for d in days)

    # opt: spanish_order
    # > Spanish 2 should fall later in the week than Spanish 1, as some people sit in on both.
    first = gp.quicksum(k * x.sum("Spanish 1", d, "*") for k, d in enumerate(days))
    second = gp.quicksum(k * x.sum("Spanish 2", d, "*") for k, d in enumerate(days))
    m.addConstr(second >= first + 1)

    # opt: car_park
    # > The car park can't cope with more than 55 students on any evening.
    m.addConstrs(gp.quicksum(enrolled[c] * x[c, d, r] for c in courses for r in rooms) <= 55 for d in days)

    # opt: grant
    # > Finally, the council grant requires at least one class on every evening that we open.
    m.addConstrs(x.sum("*", d, "*") >= 1 for d in days)

    # opt: happiness
    # > I'd like the highest total score, with each course's score weighted by the number enrolled.
    m.setObjective(
        gp.quicksum(enrolled[c] * score[c][k] * x[c, d, r] for c in courses for k, d in enumerate(days) for r in rooms),
        GRB.MAXIMIZE,
    )
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
