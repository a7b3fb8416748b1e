"""Depots to open, with each zone served by one of them."""

import csv
from pathlib import Path

import gurobipy as gp

DEPOTS = ["Ashford", "Bexley", "Crawley", "Dorking", "Epping"]


def read(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_name(name).read_text().splitlines()))


def optimum(edit: str = "") -> float:
    pallets = {row["Zone"]: int(row["Pallets a week"]) for row in read("zones.csv")}
    rate = {(d, row["Zone"]): float(row[d]) for row in read("delivery.csv") for d in DEPOTS}
    # The rents and the capacities of each size of depot.
    sizes = [([4200, 5600, 3900, 3100, 4700], [520, 700, 450, 380, 600])]
    if edit == "depots-file":
        sizes = [([3800, 5100, 3900, 3400, 4700], [560, 700, 520, 380, 600])]
    if edit == "two-sizes":
        sizes.append(([2400, 3300, 2100, 1900, 2600], [330, 430, 240, 200, 370]))

    m = gp.Model()
    opened = m.addVars(DEPOTS, range(len(sizes)), vtype="B")
    serves = m.addVars(DEPOTS, pallets, vtype="B")
    over = m.addVars(DEPOTS, ub=gp.GRB.INFINITY if edit == "over-capacity" else 0)
    m.addConstrs(serves.sum("*", z) == 1 for z in pallets)
    m.addConstrs(serves[d, z] <= opened.sum(d, "*") for d, z in serves)
    rent = gp.LinExpr()
    for i, d in enumerate(DEPOTS):
        rent += sum(rents[i] * opened[d, k] for k, (rents, _) in enumerate(sizes))
        capacity = sum(room[i] * opened[d, k] for k, (_, room) in enumerate(sizes))
        m.addConstr(opened.sum(d, "*") <= 1)
        m.addConstr(sum(pallets[z] * serves[d, z] for z in pallets) <= capacity + over[d])
    m.addConstr(opened.sum() <= 4)
    if edit != "crawley-with-dorking":
        m.addConstr(opened.sum("Crawley", "*") + opened.sum("Dorking", "*") <= 1)

    delivery = sum(rate[d, z] * pallets[z] * serves[d, z] for d, z in serves)
    m.setObjective(delivery)
    if edit == "cheapest-delivery":
        m.addConstr(rent <= 15000)
    else:
        m.setObjective(rent + delivery + 8 * over.sum())
    m.Params.OutputFlag = 0
    m.Params.MIPGap = 0
    m.optimize()
    assert m.Status == gp.GRB.OPTIMAL
    return m.ObjVal
