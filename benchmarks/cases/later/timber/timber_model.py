from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

HERE = Path(__file__).parent
STANDS = pd.read_csv(HERE / "stands.csv", index_col="stand")
MILLS = pd.read_csv(HERE / "mills.csv", index_col="mill")
HAUL = pd.read_csv(HERE / "haul.csv", index_col=["stand", "mill"])


def build_model():
    m = gp.Model("timber")

    # opt: stand_data
    # > The cruise results are in stands.csv: area in hectares, yield in m3 per hectare, species,
    # > and felling cost in dollars per m3.
    stands = STANDS.index.tolist()
    area = STANDS["area_ha"].to_dict()
    stocking = STANDS["yield_m3_ha"].to_dict()
    species = STANDS["species"].to_dict()
    felling_cost = STANDS["felling_cost"].to_dict()

    # opt: mill_data
    # > The mills are in mills.csv, with the price each pays per m3 delivered and the least and most
    # > it will take this season.
    mills = MILLS.index.tolist()
    price = MILLS["price"].to_dict()
    least = MILLS["min_m3"].to_dict()
    most = MILLS["max_m3"].to_dict()

    # opt: km unit=km
    # > Road distances in km are in haul.csv.
    km = HAUL["km"].to_dict()

    # opt: haul_rate unit=USD/m3/km
    # > The trucker charges 14 cents per m3 per km, loaded direction only.
    haul_rate = 0.14

    # opt: fell unit=ha
    # > how many hectares to fell in each stand
    fell = m.addVars(stands, name="fell")

    # opt: send unit=m3
    # > how many cubic metres to send from each stand to each mill.
    send = m.addVars(stands, mills, name="send")

    # opt: road
    # > Ridge has no road yet, so if we go in there at all it's $18,000 up front.
    road = m.addVar(vtype=GRB.BINARY, name="road")

    # opt: volume unit=m3
    # > yield in m3 per hectare
    volume = {s: stocking[s] * fell[s] for s in stands}

    # opt: stand_area
    # > Obviously we can't fell more of a stand than there is.
    m.addConstrs(fell[s] <= area[s] for s in stands)

    # opt: hauled
    # > Everything we fell gets hauled, apart from the 6% that stays behind as breakage.
    m.addConstrs(send.sum(s, "*") == (1 - 0.06) * volume[s] for s in stands)

    # opt: mill_range
    # > Every mill has to end up within its range.
    for k in mills:
        m.addConstr(send.sum("*", k) >= least[k])
        m.addConstr(send.sum("*", k) <= most[k])

    # opt: no_pine
    # > Riverside can't saw pine, so send them none.
    m.addConstrs(send[s, "Riverside"] == 0 for s in stands if species[s] == "pine")

    # opt: riparian
    # > The Creek stand is in the riparian zone and at least 40% of its area has to be left
    # > standing.
    m.addConstr(fell["Creek"] <= 0.6 * area["Creek"])

    # opt: ridge_access
    # > Ridge has no road yet, so if we go in there at all it's $18,000 up front.
    m.addConstr(fell["Ridge"] <= area["Ridge"] * road)

    # opt: crew
    # > The harvester crew gets through 220 m3 a day and we have them for 12 five-day weeks.
    m.addConstr(gp.quicksum(volume[s] for s in stands) <= 220 * 60)

    # opt: permit
    # > And the permit caps us at 48 hectares in total (we asked for 60).
    m.addConstr(fell.sum() <= 48)

    # opt: profit unit=USD
    # > We pay the felling cost on the full volume, sadly.
    # >
    # > if we go in there at all it's $18,000 up front.
    # >
    # > Replanting is $1,350 for each hectare felled. Go for the best profit after felling, haulage,
    # > replanting and the road.
    sales = gp.quicksum(price[k] * send[s, k] for s in stands for k in mills)
    haulage = gp.quicksum(haul_rate * km[s, k] * send[s, k] for s in stands for k in mills)
    felling = gp.quicksum(felling_cost[s] * volume[s] for s in stands)
    m.setObjective(sales - felling - haulage - 1350 * fell.sum() - 18000 * road, GRB.MAXIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
