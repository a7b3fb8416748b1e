"""Winter salt call-off plan."""

import gurobipy as gp
from gurobipy import GRB

DATA = {
    # opt: months
    # > The Season comprises the five months from November to March.
    "months": ["Nov", "Dec", "Jan", "Feb", "Mar"],
    # opt: usage unit=t
    # > | Month | Forecast Usage (t) | Contract Price (£/t) | Spot Price (£/t) |
    "usage": {"Nov": 900, "Dec": 2100, "Jan": 3200, "Feb": 2600, "Mar": 800},
    # opt: contract_price unit=GBP/t
    # > | Month | Forecast Usage (t) | Contract Price (£/t) | Spot Price (£/t) |
    "contract_price": {"Nov": 41, "Dec": 44, "Jan": 49, "Feb": 49, "Mar": 45},
    # opt: spot_price unit=GBP/t
    # > | Month | Forecast Usage (t) | Contract Price (£/t) | Spot Price (£/t) |
    "spot_price": {"Nov": 52, "Dec": 61, "Jan": 74, "Feb": 68, "Mar": 43},
    # opt: opening_stock unit=t
    # > The Authority's barn will hold 1,400 tonnes at the start of the Season.
    "opening_stock": 1400,
    # opt: retention
    # > Two per cent of the stock brought into any month, November included, is deemed lost to
    # > moisture before use.
    "retention": 0.98,
    # opt: reserve unit=t
    # > At the end of December and of January, stock shall suffice for twelve (12) gritting runs of
    # > 85 tonnes each.
    "reserve": 1020,
    # opt: fee unit=GBP
    # > Each month in which a call-off is made attracts a mobilisation fee of £1,750.
    "fee": 1750,
    # opt: storage_rate unit=GBP/t
    # > Storage is charged at £1.20 per tonne of month-end stock.
    "storage_rate": 1.20,
}


def build_model(data=DATA):
    m = gp.Model("roadsalt")
    months = data["months"]
    usage = data["usage"]
    contract_price = data["contract_price"]
    spot_price = data["spot_price"]
    opening_stock = data["opening_stock"]
    retention = data["retention"]
    reserve = data["reserve"]
    fee = data["fee"]
    storage_rate = data["storage_rate"]

    # opt: purchases unit=t
    # > The Authority shall fix, for each month, the tonnage to be called off from the Supplier and
    # > the tonnage to be bought on the spot market.
    call_off = m.addVars(months, name="call_off")
    spot = m.addVars(months, name="spot")

    # opt: ordered
    # > Each month in which a call-off is made attracts a mobilisation fee of £1,750.
    ordered = m.addVars(months, vtype=GRB.BINARY, name="ordered")

    # opt: stock unit=t
    # > Stock at the end of a month shall not exceed the barn's capacity of 2,500 tonnes.
    stock = m.addVars(months, ub=2500, name="stock")

    # opt: balance
    # > The Forecast Usage below shall be met in full in each month, from stock or from that month's
    # > deliveries.
    # >
    # > Two per cent of the stock brought into any month, November included, is deemed lost to
    # > moisture before use.
    for k, t in enumerate(months):
        brought_in = opening_stock if k == 0 else stock[months[k - 1]]
        m.addConstr(stock[t] == retention * brought_in + call_off[t] + spot[t] - usage[t])

    # opt: max_call_off
    # > The Supplier shall not be obliged to deliver, and the Authority shall not call off, more
    # > than 2,200 tonnes in any month.
    m.addConstrs(call_off[t] <= 2200 * ordered[t] for t in months)

    # opt: min_call_off
    # > In any month in which a call-off is made, it shall be for not less than 600 tonnes.
    m.addConstrs(call_off[t] >= 600 * ordered[t] for t in months)

    # opt: spot_share
    # > Purchases on the spot market shall not exceed fifteen per cent (15%) of all salt bought over
    # > the Season.
    m.addConstr(spot.sum() <= 0.15 * (call_off.sum() + spot.sum()))

    # opt: commitment
    # > The Authority undertakes to call off at least 8,500 tonnes over the Season.
    m.addConstr(call_off.sum() >= 8500)

    # opt: resilience
    # > At the end of December and of January, stock shall suffice for twelve (12) gritting runs of
    # > 85 tonnes each.
    m.addConstrs(stock[t] >= reserve for t in ["Dec", "Jan"])

    # opt: closing_stock
    # > The Season shall close with no less stock than it opened with.
    m.addConstr(stock[months[-1]] >= opening_stock)

    # opt: cost unit=GBP
    # > The Authority shall minimise the sum of purchase costs, mobilisation fees and storage
    # > charges.
    buying = call_off.prod(contract_price) + spot.prod(spot_price)
    m.setObjective(buying + fee * ordered.sum() + storage_rate * stock.sum(), GRB.MINIMIZE)
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
