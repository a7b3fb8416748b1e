"""Gravel from three quarries to five sites."""

import csv
from pathlib import Path

import gurobipy as gp

QUARRIES = ["Northfell", "Redscar", "Millbeck"]
SITES = ["Bypass", "Harbour", "School", "Airfield", "Reservoir"]


def optimum(edit: str = "") -> float:
    rows = csv.DictReader(Path(__file__).with_name("distances.csv").read_text().splitlines())
    km = {(row["Quarry"], row["Site"]): float(row["km"]) for row in rows}
    supply, digging = [900, 750, 850], [6.2, 5.4, 8.9]
    orders = [[620, 480, 260, 540, 350]]
    if edit == "quarries-file":
        supply, digging = [820, 750, 900], [6.2, 5.9, 8.6]
    if edit == "two-weeks":
        orders.append([700, 300, 180, 660, 240])
    weeks = range(len(orders))

    m = gp.Model()
    send = m.addVars(weeks, QUARRIES, SITES, ub=450)
    idle = m.addVars(weeks, ub=800 if edit == "idle-crew" else 0)
    for w in weeks:
        m.addConstrs(send.sum(w, q, "*") <= supply[i] for i, q in enumerate(QUARRIES))
        m.addConstrs(send.sum(w, "*", s) == orders[w][j] for j, s in enumerate(SITES))
        m.addConstr(send.sum(w, "Millbeck", "*") + idle[w] >= 800)
        if edit != "any-stone-for-airfield":
            m.addConstr(send[w, "Redscar", "Airfield"] <= 0.25 * send.sum(w, "*", "Airfield"))
    if edit == "weak-bridge":
        m.addConstr(send[0, "Northfell", "Bypass"] + send[0, "Northfell", "School"] <= 500)

    cost = sum((digging[QUARRIES.index(q)] + 0.18 * km[q, s]) * send[w, q, s] for w, q, s in send)
    m.setObjective(cost + 1.5 * idle.sum())
    m.Params.OutputFlag = 0
    m.Params.MIPGap = 0
    m.optimize()
    assert m.Status == gp.GRB.OPTIMAL
    return m.ObjVal
