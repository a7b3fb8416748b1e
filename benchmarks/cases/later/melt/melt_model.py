import gurobipy as gp
from gurobipy import GRB

m = gp.Model("melt")

# opt: analysis
# > | Material | Price (€/t) | C % | Si % | Mn % | On hand (t) |
materials, price, carbon, silicon, manganese, on_hand = gp.multidict(
    {
        "Pig iron": [540, 4.2, 1.0, 0.3, 3],
        "Steel scrap": [330, 0.2, 0.2, 0.8, 5],
        "Returns": [210, 3.3, 2.0, 0.7, 2.4],
        "Borings": [180, 3.1, 1.8, 0.6, 1.5],
        "Ferrosilicon": [1650, 0.1, 75, 0, 0.2],
        "Carburiser": [900, 98, 0, 0, 0.08],
    }
)

# opt: x unit=kg
# > Work out the kilograms of each material to charge for one heat
x = m.addVars(materials, name="charge")

# opt: weight unit=kg
# > Chemistry is calculated on the charge as weighed in, before any loss:
weight = x.sum()

# opt: ladle
# > We need exactly 6 tonnes of liquid iron in the ladle. Allow for 4% of the charge weight being
# > lost in melting.
m.addConstr(0.96 * weight == 6000, "ladle")

# opt: carbon_range
# > Carbon between 3.2 and 3.5%.
m.addConstr(x.prod(carbon) >= 3.2 * weight, "c_min")
m.addConstr(x.prod(carbon) <= 3.5 * weight, "c_max")

# opt: silicon_range
# > Silicon between 1.8 and 2.3%.
m.addConstr(x.prod(silicon) >= 1.8 * weight, "si_min")
m.addConstr(x.prod(silicon) <= 2.3 * weight, "si_max")

# opt: manganese_max
# > Manganese 0.65% max.
m.addConstr(gp.quicksum((manganese[i] - 0.65) * x[i] for i in materials) <= 0, "mn_max")

# opt: carbon_equivalent
# > Carbon equivalent, which is carbon plus one third of silicon, no higher than 3.9%.
m.addConstr(x.prod(carbon) + x.prod(silicon) / 3 <= 3.9 * weight, "ce_max")

# opt: stock
# > You can't charge more of anything than is on hand.
m.addConstrs((x[i] <= 1000 * on_hand[i] for i in materials), "stock")

# opt: smoke
# > Borings are oily and smoke, so keep them to a tenth of the charge or less.
m.addConstr(x["Borings"] <= 0.1 * weight, "smoke")

# opt: recycled
# > Returns and borings together must not exceed 45% of the charge.
m.addConstr(x["Returns"] + x["Borings"] <= 0.45 * weight, "recycled")

# opt: pig_ratio
# > Use at least 1 kg of pig iron for every 4 kg of steel scrap.
m.addConstr(4 * x["Pig iron"] >= x["Steel scrap"], "pig_ratio")

# opt: hopper
# > The alloy hopper takes 150 kg, ferrosilicon and carburiser combined.
m.addConstr(x["Ferrosilicon"] + x["Carburiser"] <= 150, "hopper")

# opt: cost unit=EUR
# > Work out the kilograms of each material to charge for one heat, at the lowest material cost.
m.setObjective(x.prod(price) / 1000, GRB.MINIMIZE)

m.optimize()
for i in materials:
    print(i, round(x[i].X, 1))
