import gurobipy as gp
from gurobipy import GRB

DATA = {
    # opt: cheeses
    # > We turn milk into cheddar, brie and feta.
    "cheeses": ["cheddar", "brie", "feta"],
    # opt: months
    # > The most we can sell of any cheese is 1,500 kg in Jan, 1,400 in Feb, 1,800 in Mar and 2,200 in Apr.
    "months": ["Jan", "Feb", "Mar", "Apr"],
    # opt: milk_use unit=litre/kg
    # > | Cheese | Milk (litres/kg) | Vat time (min/kg) | Price (€/kg) | Storage (cents/kg/month) | Start stock (kg) |
    "milk_use": {"cheddar": 10, "brie": 7, "feta": 5},
    # opt: vat_time unit=min/kg
    # > | Cheese | Milk (litres/kg) | Vat time (min/kg) | Price (€/kg) | Storage (cents/kg/month) | Start stock (kg) |
    "vat_time": {"cheddar": 6, "brie": 9, "feta": 4},
    # opt: price unit=EUR/kg
    # > | Cheese | Milk (litres/kg) | Vat time (min/kg) | Price (€/kg) | Storage (cents/kg/month) | Start stock (kg) |
    "price": {"cheddar": 9.5, "brie": 12, "feta": 7.2},
    # opt: storage_cost unit=cent/kg/month
    # > | Cheese | Milk (litres/kg) | Vat time (min/kg) | Price (€/kg) | Storage (cents/kg/month) | Start stock (kg) |
    "storage_cost": {"cheddar": 20, "brie": 55, "feta": 30},
    # opt: start_stock unit=kg
    # > | Cheese | Milk (litres/kg) | Vat time (min/kg) | Price (€/kg) | Storage (cents/kg/month) | Start stock (kg) |
    "start_stock": {"cheddar": 400, "brie": 0, "feta": 100},
    # opt: market unit=kg
    # > The most we can sell of any cheese is 1,500 kg in Jan, 1,400 in Feb, 1,800 in Mar and 2,200 in Apr.
    "market": {"Jan": 1500, "Feb": 1400, "Mar": 1800, "Apr": 2200},
    # opt: milk_price unit="EUR/1000 litre"
    # > Milk costs €430 per thousand litres and is used in the month it is bought.
    "milk_price": 430,
    # opt: monthly_milk unit=litre/month
    # > The farm can deliver up to 30,000 litres a month, and no more than 100,000 litres over the four months.
    "monthly_milk": 30000,
    # opt: season_milk unit=litre
    # > The farm can deliver up to 30,000 litres a month, and no more than 100,000 litres over the four months.
    "season_milk": 100000,
    # opt: vat_hours unit=h/month
    # > The vats run 320 hours a month at most.
    "vat_hours": 320,
    # opt: soft_cheeses
    # > The soft cheeses are brie and feta.
    "soft_cheeses": ["brie", "feta"],
    # opt: cold_room unit=kg
    # > Soft cheeses may fill at most 600 kg of the cold room in any month.
    "cold_room": 600,
    # opt: clean_cost unit=EUR
    # > Making a cheese in a month needs a clean-down costing €150.
    "clean_cost": 150,
    # opt: max_drop unit=kg
    # > Cheddar output may not drop by more than 300 kg from the previous month.
    "max_drop": 300,
}


def build_model(data=DATA):
    m = gp.Model()
    cheeses, months = data["cheeses"], data["months"]

    # opt: make unit=kg
    # > Plan how many kg of each to make, sell and keep in each month, and how much milk to buy.
    make = m.addVars(cheeses, months)

    # opt: sell unit=kg
    # > Plan how many kg of each to make, sell and keep in each month, and how much milk to buy.
    sell = m.addVars(cheeses, months)

    # opt: stock unit=kg
    # > Plan how many kg of each to make, sell and keep in each month, and how much milk to buy.
    stock = m.addVars(cheeses, months)

    # opt: milk unit=litre
    # > Plan how many kg of each to make, sell and keep in each month, and how much milk to buy.
    milk = m.addVars(months)

    # opt: clean
    # > Making a cheese in a month needs a clean-down costing €150.
    clean = m.addVars(cheeses, months, vtype=GRB.BINARY)

    # opt: sales_cap
    # > The most we can sell of any cheese is 1,500 kg in Jan, 1,400 in Feb, 1,800 in Mar and 2,200 in Apr.
    m.addConstrs(sell[c, t] <= data["market"][t] for c in cheeses for t in months)

    # opt: carry
    # > Cheese that is made and not sold is carried to the next month.
    for c in cheeses:
        for k, t in enumerate(months):
            held = stock[c, months[k - 1]] if k > 0 else data["start_stock"][c]
            m.addConstr(stock[c, t] == held + make[c, t] - sell[c, t])

    # opt: milk_used
    # > Milk costs €430 per thousand litres and is used in the month it is bought.
    m.addConstrs(gp.quicksum(data["milk_use"][c] * make[c, t] for c in cheeses) == milk[t] for t in months)

    # opt: farm_month
    # > The farm can deliver up to 30,000 litres a month, and no more than 100,000 litres over the four months.
    m.addConstrs(milk[t] <= data["monthly_milk"] for t in months)

    # opt: farm_season
    # > The farm can deliver up to 30,000 litres a month, and no more than 100,000 litres over the four months.
    m.addConstr(milk.sum() <= data["season_milk"])

    # opt: vats
    # > The vats run 320 hours a month at most.
    m.addConstrs(gp.quicksum(data["vat_time"][c] * make[c, t] for c in cheeses) <= 60 * data["vat_hours"] for t in months)

    # opt: soft_room
    # > Soft cheeses may fill at most 600 kg of the cold room in any month.
    m.addConstrs(gp.quicksum(stock[c, t] for c in data["soft_cheeses"]) <= data["cold_room"] for t in months)

    # opt: cleaning
    # > Making a cheese in a month needs a clean-down costing €150.
    m.addConstrs(make[c, t] <= 6000 * clean[c, t] for c in cheeses for t in months)

    # opt: variety
    # > We make no more than two cheeses in a month.
    m.addConstrs(clean.sum("*", t) <= 2 for t in months)

    # opt: steady
    # > Cheddar output may not drop by more than 300 kg from the previous month.
    for a, b in zip(months, months[1:]):
        m.addConstr(make["cheddar", a] - make["cheddar", b] <= data["max_drop"])

    # opt: no_brie
    # > No brie is made in Feb.
    m.addConstr(make["brie", "Feb"] == 0)

    # opt: closing
    # > We must end April with at least 250 kg of cheddar.
    m.addConstr(stock["cheddar", months[-1]] >= 250)

    # opt: profit unit=EUR
    # > Maximise sales less milk, storage and clean-down costs.
    income = gp.quicksum(data["price"][c] * sell[c, t] - data["storage_cost"][c] / 100 * stock[c, t] for c in cheeses for t in months)
    m.setObjective(income - data["milk_price"] / 1000 * milk.sum() - data["clean_cost"] * clean.sum(), GRB.MAXIMIZE)
    return m
