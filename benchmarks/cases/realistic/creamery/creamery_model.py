"""Weekly milk utilisation."""

import gurobipy as gp
from gurobipy import GRB

PRODUCTS = ["Cheddar", "Butter", "Cream", "Skim powder", "Whole powder"]

DATA = {
    # opt: intake unit=t
    # > Our 140 member farms will deliver 2.1 million litres this week, a record.
    # >
    # > Take a litre of milk as 1.03 kg.
    "intake": 2100 * 1.03,
    # opt: milk_solids
    # > The milk tests at 4.2% fat and 3.4% protein.
    "milk_solids": {"fat": 0.042, "protein": 0.034},
    # opt: fat unit=kg/t
    # > | Product | Fat (kg/t) | Protein (kg/t) | Price (€/t) | Making cost (€/t) | Contracted (t) |
    "fat": {"Cheddar": 340, "Butter": 820, "Cream": 400, "Skim powder": 8, "Whole powder": 260},
    # opt: protein unit=kg/t
    # > | Product | Fat (kg/t) | Protein (kg/t) | Price (€/t) | Making cost (€/t) | Contracted (t) |
    "protein": {"Cheddar": 250, "Butter": 7, "Cream": 20, "Skim powder": 350, "Whole powder": 255},
    # opt: price
    # > | Product | Fat (kg/t) | Protein (kg/t) | Price (€/t) | Making cost (€/t) | Contracted (t) |
    "price": {"Cheddar": 4100, "Butter": 5600, "Cream": 2900, "Skim powder": 2500, "Whole powder": 3600},
    # opt: making_cost
    # > | Product | Fat (kg/t) | Protein (kg/t) | Price (€/t) | Making cost (€/t) | Contracted (t) |
    "making_cost": {"Cheddar": 520, "Butter": 280, "Cream": 110, "Skim powder": 390, "Whole powder": 430},
    # opt: contracted
    # > | Product | Fat (kg/t) | Protein (kg/t) | Price (€/t) | Making cost (€/t) | Contracted (t) |
    "contracted": {"Cheddar": 60, "Butter": 20, "Cream": 15, "Skim powder": 0, "Whole powder": 25},
    # opt: raw_price
    # > Raw milk sold on fetches €310 a tonne, and the neighbouring dairy will take up to 400
    # > tonnes.
    "raw_price": 310,
}


def build_model(data=DATA):
    m = gp.Model("creamery")
    solids = data["milk_solids"]
    price = data["price"]
    making_cost = data["making_cost"]
    contracted = data["contracted"]

    # opt: make unit=t
    # > We must decide the tonnes of each product to make, and the tonnes of raw milk to sell on
    # > unprocessed.
    make = m.addVars(PRODUCTS, name="make")

    # opt: sold_on unit=t
    # > Raw milk sold on fetches €310 a tonne, and the neighbouring dairy will take up to 400
    # > tonnes.
    sold_on = m.addVar(ub=400, name="sold_on")

    # opt: kept unit=t
    # > the milk we keep
    kept = data["intake"] - sold_on

    # opt: fat_balance
    # > The fat in the products cannot exceed the fat in the milk we keep, after a handling loss of
    # > 1.5%.
    m.addConstr(make.prod(data["fat"]) / 1000 <= 0.985 * solids["fat"] * kept, name="fat_balance")

    # opt: protein_balance
    # > For protein the same holds, but the loss is 6%.
    m.addConstr(make.prod(data["protein"]) / 1000 <= 0.94 * solids["protein"] * kept, name="protein_balance")

    # opt: contracts
    # > Contracted tonnages are minimums.
    m.addConstrs((make[p] >= contracted[p] for p in PRODUCTS), name="contracts")

    # opt: dryer
    # > The two powders share the dryer, which makes 0.9 tonnes an hour of skim powder or 1.2 tonnes
    # > an hour of whole powder.
    # >
    # > The dryer runs 20 hours a day for six days.
    m.addConstr(make["Skim powder"] / 0.9 + make["Whole powder"] / 1.2 <= 20 * 6, name="dryer")

    # opt: vats
    # > The cheese vats can turn out 14 tonnes a day, seven days a week.
    m.addConstr(make["Cheddar"] <= 98, name="vats")

    # opt: cream_market
    # > Sales cannot place more than 25 tonnes of cream beyond the contract.
    m.addConstr(make["Cream"] <= contracted["Cream"] + 25, name="cream_market")

    # opt: chiller
    # > Butter and cream go into the same chiller, which has 80 pallet spaces for the week's make; a
    # > pallet carries 1,000 kg of butter or 800 kg of cream.
    m.addConstr(make["Butter"] + make["Cream"] / 0.8 <= 80, name="chiller")

    # opt: contribution
    # > Maximise sales revenue, including raw milk, less making costs.
    m.setObjective(
        gp.quicksum((price[p] - making_cost[p]) * make[p] for p in PRODUCTS) + data["raw_price"] * sold_on,
        GRB.MAXIMIZE,
    )
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
