"""Joinery workshop: next month's plan."""
# optmd: format=1 problem=workshop.opt.md
# optmd: background

import gurobipy as gp
from gurobipy import GRB

DATA = {
    # opt: pieces column=Piece checked=text:88af0800
    # > | Piece | Margin (EUR) | Oak (m²) | Bench time (min) | Most we can sell |
    # >
    # > We make three pieces of furniture.
    "pieces": ["stool", "shelf", "desk"],
    # opt: margin unit=EUR/piece column="Margin (EUR)" checked=text:57b6a4e9
    # > | Piece | Margin (EUR) | Oak (m²) | Bench time (min) | Most we can sell |
    "margin": {"stool": 18, "shelf": 35, "desk": 140},
    # opt: oak_use unit=m²/piece column="Oak (m²)" checked=text:4b963764
    # > | Piece | Margin (EUR) | Oak (m²) | Bench time (min) | Most we can sell |
    "oak_use": {"stool": 0.4, "shelf": 1.1, "desk": 3.2},
    # opt: bench_time unit=min/piece column="Bench time (min)" checked=text:af7a9606
    # > | Piece | Margin (EUR) | Oak (m²) | Bench time (min) | Most we can sell |
    "bench_time": {"stool": 50, "shelf": 80, "desk": 330},
    # opt: max_sales unit=piece column="Most we can sell" checked=Claude:4c773145
    # > | Piece | Margin (EUR) | Oak (m²) | Bench time (min) | Most we can sell |
    "max_sales": {"stool": 120, "shelf": 90, "desk": 25},
    # opt: oak_stock unit=m² checked=text:b5e86cc5
    # > We have 170 m² of oak in stock, and no more arrives before the month is out.
    "oak_stock": 170,
    # opt: bench_hours unit=h checked=text:343dcbe3
    # > The benches are free for 240 hours in total.
    "bench_hours": 240,
    # opt: min_desks unit=piece checked=text:1aadb3e8
    # > A school has ordered desks, so we must build at least 10 desks.
    "min_desks": 10,
    # opt: max_stool_percent unit=% checked=text:3b64f0f9
    # > Stools may be at most 40% of all the pieces we build.
    "max_stool_percent": 40,
}


def build_model(data=DATA):
    m = gp.Model("workshop")
    pieces = data["pieces"]
    margin = data["margin"]
    oak_use = data["oak_use"]
    bench_time = data["bench_time"]
    max_sales = data["max_sales"]
    oak_stock = data["oak_stock"]
    bench_hours = data["bench_hours"]
    min_desks = data["min_desks"]
    max_stool_percent = data["max_stool_percent"]

    # opt: build unit=piece checked=Claude:4cd8753e
    # > How many of each should we build next month to earn the most?
    build = m.addVars(pieces, vtype=GRB.INTEGER, name="build")  # pieces built

    # opt: oak_limit checked=Claude:695de751
    # > We have 170 m² of oak in stock, and no more arrives before the month is out.
    m.addConstr(
        gp.quicksum(oak_use[p] * build[p] for p in pieces) <= oak_stock,
        name="oak_limit",
    )

    # opt: bench_limit checked=Claude:e59daea5
    # > The benches are free for 240 hours in total.
    m.addConstr(
        gp.quicksum(bench_time[p] * build[p] for p in pieces) <= bench_hours * 60,
        name="bench_limit",
    )

    # opt: sales_limit checked=Claude:9f891fba assumed
    # > We cannot sell more of a piece than the table shows.
    # Assumed: we build only what we can sell next month
    m.addConstrs((build[p] <= max_sales[p] for p in pieces), name="sales_limit")

    # opt: school_order checked=Claude:843f8179
    # > A school has ordered desks, so we must build at least 10 desks.
    m.addConstr(build["desk"] >= min_desks, name="school_order")

    # opt: stool_share checked=Claude:f5b94846
    # > Stools may be at most 40% of all the pieces we build.
    m.addConstr(
        build["stool"] <= max_stool_percent / 100 * gp.quicksum(build[p] for p in pieces),
        name="stool_share",
    )

    # opt: total_margin unit=EUR checked=Claude:6b65bd37
    # > How many of each should we build next month to earn the most?
    m.setObjective(gp.quicksum(margin[p] * build[p] for p in pieces), GRB.MAXIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
    if model.SolCount:
        model.printAttr("X")
