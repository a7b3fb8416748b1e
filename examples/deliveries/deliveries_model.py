"""Gravel deliveries."""
# optmd: format=1 problem=deliveries.opt.md
# optmd: background

from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

HERE = Path(__file__).parent
QUARRIES = pd.read_csv(HERE / "quarries.csv")
SITES = pd.read_csv(HERE / "sites.csv")
PRICES = pd.read_csv(HERE / "prices.csv")

DATA = {
    # opt: quarries column=quarry checked=text:eb0b8846
    # > Our quarries are in [quarries.csv](quarries.csv), and this week's building sites are in
    # > [sites.csv](sites.csv).
    "quarries": QUARRIES["quarry"].drop_duplicates().tolist(),
    # opt: sites column=site checked=text:d3f3bbfe
    # > Our quarries are in [quarries.csv](quarries.csv), and this week's building sites are in
    # > [sites.csv](sites.csv).
    "sites": SITES["site"].drop_duplicates().tolist(),
    # opt: price unit=EUR/t checked=text:f1ef2f88
    # > The haulier's prices, in EUR a tonne, are in [prices.csv](prices.csv).
    "price": PRICES.set_index("quarry").stack().to_dict(),
    # opt: order unit=t column=order_t checked=text:b30d7015
    # > Our quarries are in [quarries.csv](quarries.csv), and this week's building sites are in
    # > [sites.csv](sites.csv).
    # >
    # > Each site must receive exactly its `order_t`.
    "order": SITES.set_index("site")["order_t"].to_dict(),
    # opt: output unit=t column=output_t checked=text:7089c48b
    # > Our quarries are in [quarries.csv](quarries.csv), and this week's building sites are in
    # > [sites.csv](sites.csv).
    # >
    # > No quarry can ship more than its `output_t`.
    "output": QUARRIES.set_index("quarry")["output_t"].to_dict(),
    # opt: max_share_percent unit=% checked=text:0c85c810
    # > No site may take more than 70% of its order from one quarry.
    "max_share_percent": 70,
}


def build_model(data=DATA):
    m = gp.Model("deliveries")
    quarries = data["quarries"]
    sites = data["sites"]
    price = data["price"]
    order = data["order"]
    output = data["output"]
    max_share_percent = data["max_share_percent"]

    # opt: ship unit=t checked=Claude:be3e92f2
    # > Decide how many tonnes go from each quarry to each site.
    ship = m.addVars(quarries, sites, name="ship")  # tonnes shipped

    # opt: order_met checked=Claude:ee6620c1
    # > Each site must receive exactly its `order_t`.
    m.addConstrs(
        (gp.quicksum(ship[q, s] for q in quarries) == order[s] for s in sites),
        name="order_met",
    )

    # opt: output_limit checked=Claude:70a9c115
    # > No quarry can ship more than its `output_t`.
    m.addConstrs(
        (gp.quicksum(ship[q, s] for s in sites) <= output[q] for q in quarries),
        name="output_limit",
    )

    # opt: single_quarry_share checked=Claude:9a126449
    # > No site may take more than 70% of its order from one quarry.
    m.addConstrs(
        (ship[q, s] <= max_share_percent / 100 * order[s] for q in quarries for s in sites),
        name="single_quarry_share",
    )

    # opt: haulage_cost unit=EUR checked=Claude:f472fb09
    # > Minimise the total haulage cost.
    m.setObjective(
        gp.quicksum(price[q, s] * ship[q, s] for q in quarries for s in sites),
        GRB.MINIMIZE,
    )
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
    if model.SolCount:
        model.printAttr("X")
