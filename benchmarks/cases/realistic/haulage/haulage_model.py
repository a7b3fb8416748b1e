import gurobipy as gp
from gurobipy import GRB

m = gp.Model("haulage")

# opt: quarry_data
# > | Quarry | Permitted output (t/week) | Gate price (£/t) |
quarries, permitted, gate_price = gp.multidict(
    {"Northfell": [1900, 11.20], "Redscar": [1600, 12.50], "Millbeck": [1300, 9.80]}
)

# opt: requirement unit=t
# > Each Site shall receive exactly its weekly requirement, being 1,400 tonnes at Bypass, 900 tonnes
# > at Harbour, 1,150 tonnes at Airfield and 650 tonnes at Depot.
requirement = {"Bypass": 1400, "Harbour": 900, "Airfield": 1150, "Depot": 650}

sites = list(requirement)

# opt: miles
# > | From | Bypass | Harbour | Airfield | Depot |
miles = {
    ("Northfell", "Bypass"): 14, ("Northfell", "Harbour"): 31, ("Northfell", "Airfield"): 22, ("Northfell", "Depot"): 18,
    ("Redscar", "Bypass"): 26, ("Redscar", "Harbour"): 12, ("Redscar", "Airfield"): 19, ("Redscar", "Depot"): 29,
    ("Millbeck", "Bypass"): 21, ("Millbeck", "Harbour"): 17, ("Millbeck", "Airfield"): 35, ("Millbeck", "Depot"): 9,
}

# opt: haul_rate
# > Haulage is charged at 18 pence per tonne per mile, on the one-way distance.
haul_rate = 0.18

# opt: levy
# > A levy of £2.03 per tonne is payable on all stone other than that from Redscar, which is exempt.
levy = {"Northfell": 2.03, "Redscar": 0.0, "Millbeck": 2.03}

# opt: haul unit=t
# > The Supplier shall determine the tonnage to be hauled each week from each Quarry to each Site.
haul = m.addVars(quarries, sites, name="haul")

# opt: deliver
# > Each Site shall receive exactly its weekly requirement, being 1,400 tonnes at Bypass, 900 tonnes
# > at Harbour, 1,150 tonnes at Airfield and 650 tonnes at Depot.
for s in sites:
    m.addConstr(haul.sum("*", s) == requirement[s], name=f"deliver_{s}")

# opt: output
# > Despatches from a Quarry shall not exceed its permitted output as stated in Table A.
for q in quarries:
    m.addConstr(haul.sum(q, "*") <= permitted[q], name=f"output_{q}")

# opt: limestone
# > Stone from Millbeck, being limestone, shall not be delivered to Airfield.
haul["Millbeck", "Airfield"].UB = 0

# opt: dual_source
# > No Quarry shall provide more than seventy per cent (70%) of the requirement of any one Site.
for q in quarries:
    for s in sites:
        m.addConstr(haul[q, s] <= 0.7 * requirement[s])

# opt: offtake
# > The Purchaser undertakes to take not less than 1,200 tonnes a week from Redscar.
m.addConstr(haul.sum("Redscar", "*") >= 1200)

# opt: village
# > Traffic from Northfell to Bypass and to Depot passes through the village and shall together be
# > limited to 45 loads a week, a load being reckoned at 20 tonnes.
m.addConstr(haul["Northfell", "Bypass"] + haul["Northfell", "Depot"] <= 900)

# opt: tonne_miles
# > Total haulage shall not exceed 75,000 tonne-miles in any week.
m.addConstr(haul.prod(miles) <= 75_000)

# opt: charges
# > Deliveries shall be so arranged that the weekly sum of gate price, haulage and levy is the least
# > possible.
m.setObjective(
    gp.quicksum((gate_price[q] + haul_rate * miles[q, s] + levy[q]) * haul[q, s] for q in quarries for s in sites),
    GRB.MINIMIZE,
)

m.optimize()
