"""Maximal covering model for standby posts. Money is in thousands of pounds."""

from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

HERE = Path(__file__).parent
POSTS = pd.read_csv(HERE / "posts.csv", index_col="post")
DISTRICTS = pd.read_csv(HERE / "districts.csv", index_col="district")
DRIVE = pd.read_csv(HERE / "drive.csv", index_col=["post", "district"])

DATA = {
    # opt: post_cost unit=kGBP/year
    # > Candidate posts are listed in [posts.csv](posts.csv), with the yearly cost of each in £
    # > thousands and the number of parking bays.
    "post_cost": POSTS["cost_k"].to_dict(),
    # opt: bays
    # > Candidate posts are listed in [posts.csv](posts.csv), with the yearly cost of each in £
    # > thousands and the number of parking bays.
    "bays": POSTS["bays"].to_dict(),
    # opt: population
    # > Districts and their populations are in [districts.csv](districts.csv).
    "population": DISTRICTS["population"].to_dict(),
    # opt: drive unit=min
    # > Drive times in minutes are in [drive.csv](drive.csv).
    "drive": DRIVE["minutes"].to_dict(),
    # opt: target_time unit=min
    # > A district counts as covered if at least one open post is within 8 minutes of it.
    "target_time": 8,
    # opt: backstop_time unit=min
    # > Every district, covered or not, must have an open post within 15 minutes.
    "backstop_time": 15,
    # opt: crew_cost unit=kGBP/year
    # > Each ambulance based at a post costs £210,000 a year to crew.
    "crew_cost": 210,
    # opt: budget unit=kGBP/year
    # > Posts and crews together must come to no more than £1.75 million a year.
    "budget": 1750,
}


def build_model(data=DATA):
    m = gp.Model("standby")
    posts = list(data["post_cost"])
    districts = list(data["population"])
    drive = data["drive"]

    # opt: is_open
    # > This paper asks which standby posts to open and how many ambulances to base at each.
    is_open = m.addVars(posts, vtype=GRB.BINARY, name="open")

    # opt: based
    # > This paper asks which standby posts to open and how many ambulances to base at each.
    based = m.addVars(posts, vtype=GRB.INTEGER, name="based")

    # opt: covered
    # > A district counts as covered if at least one open post is within 8 minutes of it.
    covered = m.addVars(districts, vtype=GRB.BINARY, name="covered")

    # opt: coverage
    # > A district counts as covered if at least one open post is within 8 minutes of it.
    for d in districts:
        m.addConstr(covered[d] <= gp.quicksum(is_open[p] for p in posts if drive[p, d] <= data["target_time"]))

    # opt: backstop
    # > Every district, covered or not, must have an open post within 15 minutes.
    for d in districts:
        m.addConstr(gp.quicksum(is_open[p] for p in posts if drive[p, d] <= data["backstop_time"]) >= 1)

    # opt: parking
    # > An open post has at least one ambulance and no more than it has bays; a closed post has
    # > none.
    m.addConstrs(based[p] >= is_open[p] for p in posts)
    m.addConstrs(based[p] <= data["bays"][p] * is_open[p] for p in posts)

    # opt: fleet
    # > The fleet is 9 ambulances, of which 2 are always held back for maintenance and cannot be
    # > based anywhere.
    m.addConstr(based.sum() <= 7)

    # opt: spend
    # > Posts and crews together must come to no more than £1.75 million a year.
    m.addConstr(is_open.prod(data["post_cost"]) + data["crew_cost"] * based.sum() <= data["budget"])

    # opt: centre
    # > Centre needs at least three ambulances based within 8 minutes of it.
    m.addConstr(gp.quicksum(based[p] for p in posts if drive[p, "Centre"] <= 8) >= 3)

    # opt: infirmary
    # > The Infirmary post is already leased and stays open.
    m.addConstr(is_open["Infirmary"] == 1)

    # opt: supervisor
    # > Ringroad can open only if Market does, as it would share Market's supervisor.
    m.addConstr(is_open["Ringroad"] <= is_open["Market"])

    # opt: estates
    # > Estates can manage four posts at most.
    m.addConstr(is_open.sum() <= 4)

    # opt: people
    # > We want the largest possible population covered.
    m.setObjective(covered.prod(data["population"]), GRB.MAXIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
