"""Festival stall."""
# optmd: format=1 problem=festival.opt.md
# optmd: background

import gurobipy as gp
from gurobipy import GRB

DATA = {
    # opt: foods checked=Claude:695317f1
    # > We sell soup and wraps at a one-day festival.
    "foods": ["soup", "wrap"],
    # opt: earning unit=$/portion checked=text:b74a94db
    # > A soup earns $3 and a wrap earns $4.
    "earning": {"soup": 3, "wrap": 4},
    # opt: prep_time unit=min/portion checked=text:ac4c6256
    # > A soup takes 2 minutes to prepare and a wrap takes 5 minutes.
    "prep_time": {"soup": 2, "wrap": 5},
    # opt: time_available unit=min checked=text:fb96b9b5
    # > We have at most 600 minutes to prepare food.
    "time_available": 600,
    # opt: min_soups unit=portion checked=text:85f0afff
    # > The organisers require at least 100 soups.
    "min_soups": 100,
    # opt: min_wraps unit=portion checked=text:8c0a2c09
    # > They also require at least 90 wraps.
    "min_wraps": 90,
    # opt: van_capacity unit=portion checked=text:24fc830f
    # > The van carries no more than 250 portions in all.
    "van_capacity": 250,
}


def build_model(data=DATA):
    m = gp.Model("festival")
    foods = data["foods"]
    earning = data["earning"]
    prep_time = data["prep_time"]
    time_available = data["time_available"]
    min_soups = data["min_soups"]
    min_wraps = data["min_wraps"]
    van_capacity = data["van_capacity"]

    # opt: prepare unit=portion checked=Claude:dbb62e94
    # > How many of each should we prepare to earn the most?
    prepare = m.addVars(foods, vtype=GRB.INTEGER, name="prepare")  # portions prepared

    # opt: prep_time_limit checked=Claude:5c4a4f87
    # > A soup takes 2 minutes to prepare and a wrap takes 5 minutes.
    # >
    # > We have at most 600 minutes to prepare food.
    m.addConstr(
        gp.quicksum(prep_time[f] * prepare[f] for f in foods) <= time_available,
        name="prep_time_limit",
    )

    # opt: soup_minimum checked=Claude:1cf4b732
    # > The organisers require at least 100 soups.
    m.addConstr(prepare["soup"] >= min_soups, name="soup_minimum")

    # opt: wrap_minimum checked=Claude:6712d3f1
    # > They also require at least 90 wraps.
    m.addConstr(prepare["wrap"] >= min_wraps, name="wrap_minimum")

    # opt: van_limit checked=Claude:546877d6
    # > The van carries no more than 250 portions in all.
    m.addConstr(gp.quicksum(prepare[f] for f in foods) <= van_capacity, name="van_limit")

    # opt: total_earnings unit=$ checked=Claude:d26cefbe assumed
    # > A soup earns $3 and a wrap earns $4.
    # >
    # > How many of each should we prepare to earn the most?
    # Assumed: everything prepared is sold
    m.setObjective(gp.quicksum(earning[f] * prepare[f] for f in foods), GRB.MAXIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
    if model.SolCount:
        model.printAttr("X")
