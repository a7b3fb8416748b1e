"""Help desk cover."""
# optmd: format=1 problem=helpdesk.opt.md
# optmd: background

import gurobipy as gp
from gurobipy import GRB

DATA = {
    # opt: days column=Day checked=text:d715770a
    # > | Day | Agents needed |
    # >
    # > The desk is open on days 1 to 7 of every week, and the week repeats.
    "days": [1, 2, 3, 4, 5, 6, 7],
    # opt: agents_needed unit=agent column="Agents needed" checked=text:1f0df6b6
    # > | Day | Agents needed |
    "agents_needed": {1: 11, 2: 9, 3: 9, 4: 10, 5: 12, 6: 6, 7: 4},
    # opt: run_length unit=day checked=text:092ab05b
    # > Each agent works 5 days in a row and then has the rest of the week off.
    "run_length": 5,
    # opt: max_starts unit=agent checked=text:1e793297
    # > No more than 5 agents may start on the same day, because there is only one trainer.
    "max_starts": 5,
}


def build_model(data=DATA):
    m = gp.Model("helpdesk")
    days = data["days"]
    agents_needed = data["agents_needed"]
    run_length = data["run_length"]
    max_starts = data["max_starts"]

    # opt: start unit=agent checked=Claude:12e9eb74
    # > Decide how many agents start their run on each day.
    start = m.addVars(days, vtype=GRB.INTEGER, name="start")  # agents starting their run

    # opt: daily_cover checked=Claude:e101bbdb
    # > The desk is open on days 1 to 7 of every week, and the week repeats.
    # >
    # > Each agent works 5 days in a row and then has the rest of the week off.
    # >
    # > Every day must have at least the agents needed at work.
    m.addConstrs(
        (
            gp.quicksum(start[s] for s in days if (d - s) % len(days) < run_length)
            >= agents_needed[d]
            for d in days
        ),
        name="daily_cover",
    )

    # opt: trainer_limit checked=Claude:6b01451a
    # > No more than 5 agents may start on the same day, because there is only one trainer.
    m.addConstrs((start[d] <= max_starts for d in days), name="trainer_limit")

    # opt: total_agents unit=agent checked=Claude:7adba8e5
    # > Employ as few agents as possible.
    m.setObjective(gp.quicksum(start[d] for d in days), GRB.MINIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
    if model.SolCount:
        model.printAttr("X")
