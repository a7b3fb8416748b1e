"""Three-year retrofit programme. Money is in thousands of pounds."""

from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

HERE = Path(__file__).parent
SCHEMES = pd.read_csv(HERE / "schemes.csv", index_col="scheme")

DATA = {
    # opt: schemes
    # > Surveys have produced a shortlist of twelve schemes, set out in [schemes.csv](schemes.csv).
    "schemes": SCHEMES.index.tolist(),
    # opt: years
    # > in which of programme years 1, 2 and 3
    "years": [1, 2, 3],
    # opt: capex unit=kGBP
    # > In that file `capex_k` is the capital cost and `saving_k` the yearly saving on energy bills,
    # > both in £ thousands.
    "capex": SCHEMES["capex_k"].to_dict(),
    # opt: saving unit=kGBP/year
    # > In that file `capex_k` is the capital cost and `saving_k` the yearly saving on energy bills,
    # > both in £ thousands.
    "saving": SCHEMES["saving_k"].to_dict(),
    # opt: co2 unit=t/year
    # > `co2_t` is the tonnes of CO2 avoided each year
    "co2": SCHEMES["co2_t"].to_dict(),
    # opt: effort unit=day
    # > `pm_days` is the project management effort in days.
    "effort": SCHEMES["pm_days"].to_dict(),
    # opt: area
    # > Every `area` must get at least one scheme.
    "area": SCHEMES["area"].to_dict(),
    # opt: building_type
    # > Schemes whose `type` is school
    "building_type": SCHEMES["type"].to_dict(),
    # opt: capital unit=kGBP
    # > Capital available is £1.1m in year 1, £0.9m in year 2 and £0.75m in year 3, and cannot be
    # > carried forward.
    "capital": {1: 1100, 2: 900, 3: 750},
    # opt: contingency
    # > Finance requires a 10% contingency on top of each scheme's capital cost
    "contingency": 0.10,
}


def build_model(data=DATA):
    m = gp.Model("retrofit")
    schemes, years = data["schemes"], data["years"]
    capex, saving, co2 = data["capex"], data["saving"], data["co2"]
    effort, area, building_type = data["effort"], data["area"], data["building_type"]
    capital, contingency = data["capital"], data["contingency"]

    # opt: deliver
    # > Members are asked to agree which schemes go ahead, and in which of programme years 1, 2 and
    # > 3.
    deliver = m.addVars(schemes, years, vtype=GRB.BINARY, name="deliver")

    # opt: chosen
    # > which schemes go ahead
    chosen = {s: deliver.sum(s, "*") for s in schemes}

    # opt: once
    # > A scheme is delivered whole within a single year, or not at all.
    m.addConstrs((chosen[s] <= 1 for s in schemes), name="once")

    # opt: yearly_capital
    # > Capital available is £1.1m in year 1, £0.9m in year 2 and £0.75m in year 3, and cannot be
    # > carried forward. Finance requires a 10% contingency on top of each scheme's capital cost, to
    # > be found from the same year's allocation.
    for y in years:
        spend = gp.quicksum(capex[s] * deliver[s, y] for s in schemes)
        m.addConstr((1 + contingency) * spend <= capital[y], name=f"capital[{y}]")

    # opt: programme_cost unit=kGBP
    # > the programme's capital cost
    programme_cost = gp.quicksum(capex[s] * chosen[s] for s in schemes)

    # opt: payback
    # > Taken as a whole, the programme must pay back within 9 years, measured as capital cost
    # > before contingency over yearly bill savings.
    m.addConstr(programme_cost <= 9 * gp.quicksum(saving[s] * chosen[s] for s in schemes), name="payback")

    # opt: managers
    # > The property team has two project managers, each with 70 days a year to give to this work.
    m.addConstrs((gp.quicksum(effort[s] * deliver[s, y] for s in schemes) <= 140 for y in years), name="managers")

    # opt: fabric_first
    # > The leisure centre heat pump (R02) can only be delivered in a later year than the fabric
    # > works there (R01), and not without them.
    for y in years:
        m.addConstr(deliver["R02", y] <= gp.quicksum(deliver["R01", e] for e in years if e < y))

    # opt: same_roof
    # > R05 and R06 are alternative treatments of the same roof, so at most one can proceed.
    m.addConstr(chosen["R05"] + chosen["R06"] <= 1, name="same_roof")

    # opt: boiler
    # > The care home boiler (R09) is failing and must be replaced by the end of year 2.
    m.addConstr(deliver["R09", 1] + deliver["R09", 2] == 1, name="boiler")

    # opt: every_area
    # > Every `area` must get at least one scheme.
    for a in sorted(set(area.values())):
        m.addConstr(gp.quicksum(chosen[s] for s in schemes if area[s] == a) >= 1, name=f"area[{a}]")

    # opt: schools
    # > Schemes whose `type` is school must receive at least a quarter of the programme's capital
    # > cost.
    school_cost = gp.quicksum(capex[s] * chosen[s] for s in schemes if building_type[s] == "school")
    m.addConstr(school_cost >= 0.25 * programme_cost, name="schools")

    # opt: avoided unit=t
    # > The programme should avoid the most CO2 by the end of year 10. A scheme starts to save in
    # > the year after it is delivered, so one delivered in year 1 counts for nine years.
    m.setObjective(gp.quicksum(co2[s] * (10 - y) * deliver[s, y] for s in schemes for y in years), GRB.MAXIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
