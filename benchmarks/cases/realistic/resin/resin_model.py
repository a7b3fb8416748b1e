"""Lot sizing for resin with two sources."""

import gurobipy as gp
from gurobipy import GRB

DATA = {
    # opt: usage unit=t
    # > Usage over weeks 1 to 8 will be 22, 30, 26, 41, 38, 19, 33 and 28 tonnes.
    "usage": {1: 22, 2: 30, 3: 26, 4: 41, 5: 38, 6: 19, 7: 33, 8: 28},
    # opt: opening_stock unit=t
    # > The silo holds 35 tonnes today, and a load of 20 tonnes that is already paid for arrives in
    # > week 2.
    "opening_stock": 35,
    # opt: in_transit unit=t
    # > The silo holds 35 tonnes today, and a load of 20 tonnes that is already paid for arrives in
    # > week 2.
    "in_transit": {2: 20},
    # opt: price
    # > | Price (€/t) | 1,180 | 1,310 |
    "price": {"Producer": 1180, "Distributor": 1310},
    # opt: order_charge
    # > | Charge per order (€) | 900 | none |
    "order_charge": 900,
    # opt: lead_time unit=week
    # > | Lead time | 2 weeks | same week |
    "lead_time": 2,
    # opt: container unit=t
    # > The producer ships only full containers of 24 tonnes, and at most three containers on one
    # > order.
    "container": 24,
    # opt: holding
    # > Finance charges €14 per tonne on each week's closing stock.
    "holding": 14,
}


def build_model(data=DATA):
    m = gp.Model("resin")
    usage = data["usage"]
    price = data["price"]
    lead = data["lead_time"]
    container = data["container"]
    weeks = list(usage)

    # opt: boxes
    # > We have to decide what to order from the producer, and what to buy from the local
    # > distributor, in each week.
    # >
    # > The producer ships only full containers of 24 tonnes, and at most three containers on one
    # > order.
    boxes = m.addVars(weeks, vtype=GRB.INTEGER, name="boxes")  # containers ordered that week

    # opt: spot unit=t
    # > The distributor sells any quantity up to 15 tonnes a week.
    spot = m.addVars(weeks, ub=15, name="spot")

    # opt: stock unit=t
    # > Stock at the end of a week may not exceed the silo's 70 tonnes.
    stock = m.addVars(weeks, ub=70, name="stock")

    # opt: ordering
    # > The producer ships only full containers of 24 tonnes, and at most three containers on one
    # > order.
    ordered = m.addVars(weeks, vtype=GRB.BINARY, name="ordered")
    m.addConstrs((boxes[w] <= 3 * ordered[w] for w in weeks), name="ordering")

    # opt: balance assumed
    # > Deliveries can be used in the week they arrive.
    # Closing stock is last week's stock plus everything that arrives, less usage.
    for w in weeks:
        carried = stock[w - 1] if w > 1 else data["opening_stock"]
        from_producer = container * boxes[w - lead] if w > lead else 0
        arrivals = from_producer + spot[w] + data["in_transit"].get(w, 0)
        m.addConstr(stock[w] == carried + arrivals - usage[w], name=f"balance[{w}]")

    # opt: shutdown
    # > Nothing can be ordered from the producer in week 4, when its plant is shut.
    m.addConstr(boxes[4] == 0, name="shutdown")

    # opt: horizon
    # > Orders that would arrive after week 8 are outside this plan.
    m.addConstrs((boxes[w] == 0 for w in weeks if w + lead > 8), name="horizon")

    # opt: rebate
    # > To keep our rebate, at least 80% of the tonnage we buy under this plan must come from the
    # > producer.
    m.addConstr(container * boxes.sum() >= 0.8 * (container * boxes.sum() + spot.sum()), name="rebate")

    # opt: safety
    # > It must also be at least a quarter of the following week's usage.
    m.addConstrs((stock[w] >= 0.25 * usage[w + 1] for w in weeks[:-1]), name="safety")

    # opt: closing
    # > At the end of week 8 we want 20 tonnes or more left.
    m.addConstr(stock[8] >= 20, name="closing")

    # opt: cost
    # > Minimise purchases, order charges and the stock charge over the eight weeks.
    purchases = price["Producer"] * container * boxes.sum() + price["Distributor"] * spot.sum()
    m.setObjective(purchases + data["order_charge"] * ordered.sum() + data["holding"] * stock.sum(), GRB.MINIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
