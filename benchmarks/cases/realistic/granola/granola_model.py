import gurobipy as gp
from gurobipy import GRB

m = gp.Model("granola")
items = ["Oats", "Almonds", "Peanuts", "Dates", "Honey", "Syrup", "Soy crisp"]

# opt: bar_g unit=g
# > Each bar weighs 45 g, and I'd like the recipe as grams of each ingredient in one bar.
BAR_G = 45

# opt: nutrients
# > The supplier's figures are below, with nutrients per 100 g.
# >
# > | Ingredient | kcal | Protein (g) | Sugar (g) | Fibre (g) | £/kg |
kcal = dict(zip(items, [375, 610, 580, 290, 320, 310, 370]))
protein = dict(zip(items, [12, 21, 26, 2, 0, 0, 60]))
sugar = dict(zip(items, [1, 4, 5, 64, 80, 55, 0]))
fibre = dict(zip(items, [9, 11, 8, 7, 0, 0, 2]))

# opt: price
# > | Ingredient | kcal | Protein (g) | Sugar (g) | Fibre (g) | £/kg |
price = dict(zip(items, [0.85, 6.40, 2.10, 2.60, 3.90, 1.20, 5.20]))

# opt: g unit=g
# > Each bar weighs 45 g, and I'd like the recipe as grams of each ingredient in one bar.
g = {i: m.addVar(name=i) for i in items}


def per_bar(per_100g):
    return gp.quicksum(per_100g[i] * g[i] for i in items) / 100


# opt: weight
# > Each bar weighs 45 g, and I'd like the recipe as grams of each ingredient in one bar.
# >
# > Nothing is lost in making it, as it's cold pressed.
m.addConstr(gp.quicksum(g[i] for i in items) == BAR_G)

# opt: calories
# > The wrapper promises no more than 190 kcal a bar.
m.addConstr(per_bar(kcal) <= 190)

# opt: high_protein
# > To say "high protein", at least 20% of the calories have to come from protein, at 4 kcal a gram.
m.addConstr(4 * per_bar(protein) >= 0.2 * per_bar(kcal))

# opt: high_fibre
# > "High fibre" means 6 g or more per 100 g.
m.addConstr(per_bar(fibre) >= 6 * BAR_G / 100)

# opt: less_sugar
# > Sugar is to be at least 30% lower than in the old bar, which had 12 g.
m.addConstr(per_bar(sugar) <= 8.4)

# opt: honey
# > It's called Honey & Almond, so legal want honey to be 5% of the weight at the very least.
m.addConstr(g["Honey"] >= 0.05 * BAR_G)

# opt: almonds
# > They also say the almonds can't be outweighed by the peanuts.
m.addConstr(g["Almonds"] >= g["Peanuts"])

# opt: nuts
# > Nuts should make up from 15% to 30% of the bar.
m.addConstr(g["Almonds"] + g["Peanuts"] >= 0.15 * BAR_G)
m.addConstr(g["Almonds"] + g["Peanuts"] <= 0.30 * BAR_G)

# opt: binder
# > From the kitchen trials: it falls apart unless honey, syrup and dates together are a quarter of
# > the weight or more.
m.addConstr(g["Honey"] + g["Syrup"] + g["Dates"] >= BAR_G / 4)

# opt: cardboard
# > It tastes of cardboard with more than one part soy crisp to two parts oats.
m.addConstr(2 * g["Soy crisp"] <= g["Oats"])

# opt: label_order
# > And oats have to come first on the label, so no other ingredient may weigh more than they do.
m.addConstrs(g[i] <= g["Oats"] for i in items if i != "Oats")

# opt: pence
# > Could you find the lowest ingredient cost per bar, in pence?
m.setObjective(gp.quicksum(0.1 * price[i] * g[i] for i in items), GRB.MINIMIZE)

m.optimize()
