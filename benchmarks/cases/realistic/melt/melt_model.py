from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

df = pd.read_csv(Path(__file__).parent / "materials.csv", index_col="material")
mats = df.index.tolist()
m = gp.Model("melt")

# opt: analysis
# > materials, analyses and prices: `materials.csv` (analyses in % by weight, price in $ per tonne,
# > yard stock in kg)
C = df["c_pct"].to_dict()
Si = df["si_pct"].to_dict()
Mn = df["mn_pct"].to_dict()
S = df["s_pct"].to_dict()

# opt: price
# > materials, analyses and prices: `materials.csv` (analyses in % by weight, price in $ per tonne,
# > yard stock in kg)
price = df["price_usd_t"].to_dict()

# opt: yard
# > materials, analyses and prices: `materials.csv` (analyses in % by weight, price in $ per tonne,
# > yard stock in kg)
yard = df["stock_kg"].to_dict()

# opt: x
# > decide kg of each material to charge
x = m.addVars(mats, name="kg")

# opt: charge
# > all analysis limits are on the charge as weighed in, lab has already allowed for burn-off
charge = x.sum()

# opt: liquid
# > need 6 t of liquid metal out, exactly; melt loss is 4% of the charge weight
m.addConstr(0.96 * charge == 6000)

# opt: carbon
# > carbon 3.2 to 3.5%
m.addConstr(x.prod(C) >= 3.2 * charge)
m.addConstr(x.prod(C) <= 3.5 * charge)

# opt: silicon
# > silicon between 1.8 and 2.3%
m.addConstr(x.prod(Si) >= 1.8 * charge)
m.addConstr(x.prod(Si) <= 2.3 * charge)

# opt: manganese
# > manganese at least 0.55%
m.addConstr(x.prod(Mn) >= 0.55 * charge)

# opt: sulphur
# > sulphur 0.07% max (heat 4460 came out at 0.11 and was scrapped)
m.addConstr(x.prod(S) <= 0.07 * charge)

# opt: in_yard
# > can't charge more of anything than is in the yard
m.addConstrs(x[i] <= yard[i] for i in mats)

# opt: use_returns
# > returns are piling up, so make them 25% of the charge or more
m.addConstr(x["returns"] >= 0.25 * charge)

# opt: bought_scrap
# > steel scrap + borings together no more than half the charge
m.addConstr(x["steel_scrap"] + x["borings"] <= 0.5 * charge)

# opt: smoke
# > borings no more than 1 kg for every 3 kg of steel scrap, otherwise it smokes
m.addConstr(3 * x["borings"] <= x["steel_scrap"])

# opt: by_hand
# > the two ferroalloys (FeSi, FeMn) go in by hand: 90 kg combined, tops
m.addConstr(x["FeSi"] + x["FeMn"] <= 90)

# opt: cost
# > cheapest charge wins
m.setObjective(gp.quicksum(price[i] / 1000 * x[i] for i in mats), GRB.MINIMIZE)

m.optimize()
