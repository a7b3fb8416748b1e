"""Bakery plan."""
# optmd: format=1 problem=bakery.opt.md
# optmd: background 3296c39e 99ed91e6

import gurobipy as gp
from gurobipy import GRB

DATA = {
    # opt: products checked=text:c78d2137
    # > We bake loaves and cakes.
    "products": ["loaf", "cake"],
    # opt: profit unit=USD/item checked=text:96694a72
    # > A loaf earns $2 and a cake $3.
    "profit": {"loaf": 2, "cake": 3},
    # opt: flour_per_item unit=kg/item checked=text:d3768d22
    # > A loaf takes 0.5 kg of flour and a cake takes 0.3 kg.
    "flour_per_item": {"loaf": 0.5, "cake": 0.3},
    # opt: flour_available unit=kg checked=text:a15d3448
    # > We can use at most 40 kg of flour a day.
    "flour_available": 40,
    # opt: least_loaves checked=text:2550387f
    # > We must bake at least 20 loaves.
    "least_loaves": 20,
}


def build_model(data=DATA):
    m = gp.Model("bakery")
    products = data["products"]
    profit = data["profit"]
    flour_per_item = data["flour_per_item"]
    flour_available = data["flour_available"]
    least_loaves = data["least_loaves"]

    # opt: bake unit=item checked=scripted:9973127c
    # > How many of each should we bake to earn the most?
    bake = m.addVars(products, vtype=GRB.INTEGER, name="bake")  # items baked a day

    # opt: flour checked=scripted:bca237ee
    # > We can use at most 40 kg of flour a day.
    m.addConstr(
        gp.quicksum(flour_per_item[p] * bake[p] for p in products) <= flour_available,
        name="flour",
    )

    # opt: order checked=user:b41dc08c edited
    # > We must bake at least 20 loaves.
    m.addConstr(bake["loaf"] >= least_loaves + 5, name="order")

    # opt: earnings unit=USD checked=scripted:beef0360 edited
    # > How many of each should we bake to earn the most?
    m.setObjective(gp.quicksum(bake[p] * profit[p] for p in products), GRB.MAXIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
    if model.SolCount:
        try:
            model.printAttr("X")
        except UnicodeDecodeError:  # addVars garbles accented labels in the names that it makes.
            print(model.X)
