import gurobipy as gp
from gurobipy import GRB

m = gp.Model("creamery")

# opt: make unit=kg
# > Could you work out how many kilos of cheddar, brie and yoghurt we should make next week, and how
# > much milk to sell on?
cheddar = m.addVar(name="cheddar")
brie = m.addVar(name="brie")
yoghurt = m.addVar(name="yoghurt")

# opt: milk_sold unit=litre
# > Whatever we don't use goes on to the co-op, but their tanker only has room for 8,000 litres.
milk_sold = m.addVar(ub=8000, name="milk_sold")

# opt: any_brie
# > Oh, and if we make any brie at all there's a deep clean afterwards, which costs £450.
any_brie = m.addVar(vtype=GRB.BINARY, name="any_brie")

# opt: milk
# > The farms are sending 39,000 litres and we have to take all of it. A kilo of cheddar takes 10
# > litres, a kilo of brie takes 7.5 and a kilo of yoghurt takes 1.1. Whatever we don't use goes on
# > to the co-op
m.addConstr(10 * cheddar + 7.5 * brie + 1.1 * yoghurt + milk_sold == 39000, name="milk")

# opt: vat
# > The cheese vat can run 9 hours a day, Monday to Friday. Cheddar ties it up for an hour per 80 kg
# > and brie for an hour per 50 kg.
m.addConstr(cheddar / 80 + brie / 50 <= 45, name="vat")

# opt: pots
# > It all goes into 500 g pots though, and we only have 9,000 pots until the next delivery.
m.addConstr(2 * yoghurt <= 9000, name="pots")

# opt: wholesaler
# > We've promised the wholesaler 2.1 tonnes of cheddar, and more is fine.
m.addConstr(cheddar >= 2100, name="wholesaler")

# opt: brie_share
# > Brie doesn't keep, so please hold it to 35% of the cheese we make at most.
m.addConstr(brie <= 0.35 * (cheddar + brie), name="brie_share")

# opt: packing
# > The packing team has 110 hours for the week, and it's 1 minute a kilo for cheddar, 3 minutes for
# > brie and half a minute for yoghurt.
m.addConstr(cheddar + 3 * brie + 0.5 * yoghurt <= 110 * 60, name="packing")

# opt: deep_clean
# > Oh, and if we make any brie at all there's a deep clean afterwards, which costs £450.
m.addConstr(brie <= 2250 * any_brie, name="deep_clean")  # a whole week of vat time

# opt: takings unit=GBP
# > Leaving the milk aside (it's paid for either way), we clear £6.20 a kilo on cheddar, £9.40 on
# > brie and 95p on yoghurt. The co-op gives us 31p a litre.
# >
# > Oh, and if we make any brie at all there's a deep clean afterwards, which costs £450.
# >
# > I'd just like the week to bring in as much as it can once that's paid.
m.setObjective(
    6.20 * cheddar + 9.40 * brie + 0.95 * yoghurt + 0.31 * milk_sold - 450 * any_brie,
    GRB.MAXIMIZE,
)

m.optimize()
print(f"cheddar {cheddar.X:.0f} kg, brie {brie.X:.0f} kg, yoghurt {yoghurt.X:.0f} kg")
