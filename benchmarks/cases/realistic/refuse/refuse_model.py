from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

ROUTES = pd.read_csv(Path(__file__).parent / "routes.csv", index_col=["from", "to"])

DATA = {
    # opt: arisings unit=t/year
    # > What is left is residual waste, and all of it must be collected: 52,000 tonnes a year in
    # > Ashby, 38,000 in Brook, 27,000 in Carlton and 44,000 in Dene.
    "arisings": {"Ashby": 52_000, "Brook": 38_000, "Carlton": 27_000, "Dene": 44_000},
    # opt: route_cost
    # > The only permitted movements, with their cost in pounds per tonne, are those in
    # > `routes.csv`.
    "route_cost": ROUTES["gbp_per_t"].to_dict(),
    # opt: capacity unit=t/year
    # > | Station | Capacity (kt/year) | Running cost (£k/year) |
    "capacity": {"North": 70_000, "South": 60_000, "Canal": 90_000},
    # opt: running_cost unit=kGBP/year
    # > | Station | Capacity (kt/year) | Running cost (£k/year) |
    "running_cost": {"North": 420, "South": 350, "Canal": 610},
    # opt: metals
    # > Stations pull out 8% of the incoming weight as metals, which leave at no cost or gain; the
    # > rest is sent on.
    "metals": 0.08,
    # opt: disposal_fee
    # > Its gate fee is £96 a tonne.
    # >
    # > Landfill costs £24 a tonne at the gate plus £103.70 landfill tax.
    "disposal_fee": {"Incinerator": 96, "Landfill": 127.70},
}


def build_model(data=DATA):
    m = gp.Model("refuse")
    arisings, capacity, fee = data["arisings"], data["capacity"], data["disposal_fee"]
    towns = list(arisings)
    stations = list(capacity)
    routes = list(data["route_cost"])

    # opt: flow unit=t/year
    # > We need the yearly tonnage on each route, and which stations to run.
    flow = m.addVars(routes, name="flow")

    # opt: run
    # > We need the yearly tonnage on each route, and which stations to run.
    run = m.addVars(stations, vtype=GRB.BINARY, name="run")

    # opt: collect
    # > What is left is residual waste, and all of it must be collected: 52,000 tonnes a year in
    # > Ashby, 38,000 in Brook, 27,000 in Carlton and 44,000 in Dene.
    m.addConstrs(flow.sum(t, "*") == arisings[t] for t in towns)

    # opt: throughput
    # > A station handles nothing unless it is run, and then no more than its capacity.
    m.addConstrs(flow.sum("*", s) <= capacity[s] * run[s] for s in stations)

    # opt: send_on
    # > Stations pull out 8% of the incoming weight as metals, which leave at no cost or gain; the
    # > rest is sent on.
    m.addConstrs(flow.sum(s, "*") == (1 - data["metals"]) * flow.sum("*", s) for s in stations)

    # opt: two_stations
    # > The capital budget stretches to two stations at most.
    m.addConstr(run.sum() <= 2)

    # opt: incinerator
    # > The incinerator contract commits us to at least 80,000 tonnes a year, and the plant cannot
    # > take more than 125,000.
    m.addConstr(flow.sum("*", "Incinerator") == [80_000, 125_000])

    # opt: landfill_policy
    # > Council policy is that no more than 20% of all residual waste collected is delivered to
    # > landfill.
    m.addConstr(flow.sum("*", "Landfill") <= 0.2 * sum(arisings.values()))

    # opt: direct_loads
    # > Direct deliveries to the incinerator are made by small lorries carrying 8 tonnes, and
    # > planning consent allows 5,000 such loads a year.
    m.addConstr(gp.quicksum(flow[i, j] for i, j in routes if i in towns and j == "Incinerator") <= 8 * 5000)

    # opt: yearly_cost
    # > Find the arrangement with the lowest yearly cost of transport, stations and disposal.
    transport = flow.prod(data["route_cost"])
    disposal = gp.quicksum(fee[d] * flow.sum("*", d) for d in fee)
    m.setObjective(transport + 1000 * run.prod(data["running_cost"]) + disposal, GRB.MINIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
