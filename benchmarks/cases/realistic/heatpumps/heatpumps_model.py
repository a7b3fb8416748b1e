"""Heat pump build plan."""

import gurobipy as gp
from gurobipy import GRB

MODELS = ["Compact", "Family", "Estate"]
MONTHS = ["Jul", "Aug", "Sep", "Oct"]

DATA = {
    # opt: orders
    # > | Model | Jul | Aug | Sep | Oct |
    "orders": {
        "Compact": {"Jul": 180, "Aug": 220, "Sep": 340, "Oct": 400},
        "Family": {"Jul": 120, "Aug": 150, "Sep": 260, "Oct": 310},
        "Estate": {"Jul": 30, "Aug": 40, "Sep": 70, "Oct": 90},
    },
    # opt: assembly_hours
    # > | Model | Assembly (h) | Test (min) | Storage (€/unit/month) | Stock on 1 July |
    "assembly_hours": {"Compact": 4.5, "Family": 6, "Estate": 9.5},
    # opt: test_minutes
    # > | Model | Assembly (h) | Test (min) | Storage (€/unit/month) | Stock on 1 July |
    "test_minutes": {"Compact": 20, "Family": 30, "Estate": 45},
    # opt: storage_cost
    # > | Model | Assembly (h) | Test (min) | Storage (€/unit/month) | Stock on 1 July |
    "storage_cost": {"Compact": 9, "Family": 14, "Estate": 22},
    # opt: opening
    # > | Model | Assembly (h) | Test (min) | Storage (€/unit/month) | Stock on 1 July |
    "opening": {"Compact": 40, "Family": 25, "Estate": 0},
    # opt: regular_hours
    # > Assembly has 3,400 regular hours a month, except in August, when holidays cut that to 2,300.
    "regular_hours": {"Jul": 3400, "Aug": 2300, "Sep": 3400, "Oct": 3400},
    # opt: overtime_rate
    # > Overtime costs €46 an hour and may not exceed 15% of that month's regular hours.
    "overtime_rate": 46,
}


def build_model(data=DATA):
    m = gp.Model("heatpumps")
    orders = data["orders"]
    assembly_hours = data["assembly_hours"]
    test_minutes = data["test_minutes"]
    storage_cost = data["storage_cost"]
    opening = data["opening"]
    regular_hours = data["regular_hours"]
    overtime_rate = data["overtime_rate"]

    # opt: build
    # > We need to decide how many of each heat pump to build each month, and how much overtime to
    # > book.
    # >
    # > Only whole units can be built.
    build = m.addVars(MODELS, MONTHS, vtype=GRB.INTEGER, name="build")

    # opt: overtime
    # > We need to decide how many of each heat pump to build each month, and how much overtime to
    # > book.
    overtime = m.addVars(MONTHS, name="overtime")

    # opt: stock assumed
    # Stock at each month end carries early builds forward and cannot be negative.
    stock = m.addVars(MODELS, MONTHS, name="stock")

    # opt: balance
    # > Firm orders must be met in the month they fall due, from that month's build or from stock.
    for p in MODELS:
        for k, t in enumerate(MONTHS):
            before = opening[p] if k == 0 else stock[p, MONTHS[k - 1]]
            m.addConstr(before + build[p, t] - orders[p][t] == stock[p, t], name=f"balance[{p},{t}]")

    # opt: assembly
    # > Assembly has 3,400 regular hours a month, except in August, when holidays cut that to 2,300.
    m.addConstrs(
        (gp.quicksum(assembly_hours[p] * build[p, t] for p in MODELS) <= regular_hours[t] + overtime[t] for t in MONTHS),
        name="assembly",
    )

    # opt: overtime_cap
    # > Overtime costs €46 an hour and may not exceed 15% of that month's regular hours.
    m.addConstrs((overtime[t] <= 0.15 * regular_hours[t] for t in MONTHS), name="overtime_cap")

    # opt: test_bay
    # > The test bay is available for 320 hours a month.
    m.addConstrs((gp.quicksum(test_minutes[p] / 60 * build[p, t] for p in MODELS) <= 320 for t in MONTHS), name="test_bay")

    # opt: warehouse
    # > The warehouse holds 450 units of all models together at any month end.
    m.addConstrs((stock.sum("*", t) <= 450 for t in MONTHS), name="warehouse")

    # opt: compressors
    # > The compressor supplier will not support more than 80 Estate units in any one month.
    m.addConstrs((build["Estate", t] <= 80 for t in MONTHS), name="compressors")

    # opt: closing
    # > We want to finish October with at least 30 of each model in stock.
    m.addConstrs((stock[p, "Oct"] >= 30 for p in MODELS), name="closing")

    # opt: cost
    # > Regular wages and materials are the same whatever we do, so minimise overtime plus storage,
    # > charging storage on month-end stock.
    holding = gp.quicksum(storage_cost[p] * stock[p, t] for p in MODELS for t in MONTHS)
    m.setObjective(overtime_rate * overtime.sum() + holding, GRB.MINIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
