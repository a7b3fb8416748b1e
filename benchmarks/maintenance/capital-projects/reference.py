"""Projects chosen within two yearly budgets and the engineers' time."""

import csv
from pathlib import Path

import gurobipy as gp

# In the order of the rows of projects.csv.
RISK_POINTS = [4, 2, 1, 5, 2, 4, 2, 3, 1, 3, 3, 1]


def optimum(edit: str = "") -> float:
    rows = list(csv.DictReader(Path(__file__).with_name("projects.csv").read_text().splitlines()))
    year_1, year_2, months = (1550, 1050, 47) if edit == "limits-file" else (1400, 1050, 44)

    m = gp.Model()
    chosen = m.addVars([row["Project"] for row in rows], vtype="B")
    overspend = m.addVar(ub=gp.GRB.INFINITY if edit == "year-1-overspend" else 0)

    def total(column: str) -> gp.LinExpr:
        return gp.quicksum(int(row[column]) * chosen[row["Project"]] for row in rows)

    m.addConstr(total("Year 1 spend") <= year_1 + overspend)
    m.addConstr(total("Year 2 spend") <= year_2)
    m.addConstr(total("Engineer months") <= months)
    m.addConstr(chosen["Press tooling"] <= chosen["New press"])
    m.addConstr(chosen["Customer portal"] <= chosen["ERP upgrade"])
    if edit != "both-warehouse-projects":
        m.addConstr(chosen["Warehouse robots"] + chosen["Warehouse extension"] <= 1)
    m.addConstr(chosen["Sprinklers"] + chosen["Guard rails"] >= 1)
    if edit == "risk-column":
        m.addConstr(gp.LinExpr(RISK_POINTS, list(chosen.values())) <= 14)

    value = total("NPV") - 0.4 * overspend
    m.setObjective(chosen.sum() if edit == "most-projects" else value, gp.GRB.MAXIMIZE)
    m.Params.OutputFlag = 0
    m.Params.MIPGap = 0
    m.optimize()
    assert m.Status == gp.GRB.OPTIMAL
    return m.ObjVal
