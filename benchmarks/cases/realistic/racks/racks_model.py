import gurobipy as gp
from gurobipy import GRB

m = gp.Model("racks")

# opt: catalogue
# > | Type | Cores | RAM (GB) | Disk (TB) | Draw (W) | Height (U) | Price ($) |
spec = {
    "general": {"cores": 48, "ram": 256, "disk": 4, "watts": 450, "u": 1, "price": 8900},
    "compute": {"cores": 128, "ram": 384, "disk": 2, "watts": 900, "u": 2, "price": 19500},
    "memory": {"cores": 64, "ram": 1024, "disk": 4, "watts": 700, "u": 2, "price": 21000},
    "storage": {"cores": 24, "ram": 128, "disk": 120, "watts": 600, "u": 4, "price": 16400},
}

# opt: hours unit=h
# > Minimise the total cost over three years of 365 days: hardware, rent and electricity.
HOURS = 3 * 8760

# opt: buy
# > We need to settle how many servers of each type to buy for the second site, and how many racks
# > to rent.
buy = m.addVars(list(spec), vtype=GRB.INTEGER, name="buy")

# opt: racks
# > We need to settle how many servers of each type to buy for the second site, and how many racks
# > to rent.
# >
# > The cage fits 9 racks.
racks = m.addVar(vtype=GRB.INTEGER, ub=9, name="racks")

# opt: cores
# > Peak load is 4,000 cores, and it must not take up more than 80% of the cores installed.
m.addConstr(sum(spec[s]["cores"] * buy[s] for s in spec) >= 5000, "cores")

# opt: ram
# > We need 30 TB of RAM in total (1 TB = 1,024 GB).
m.addConstr(sum(spec[s]["ram"] * buy[s] for s in spec) >= 30 * 1024, "ram")

# opt: disk
# > There are 400 TB of data and every byte is stored three times; disks in any server type count.
m.addConstr(sum(spec[s]["disk"] * buy[s] for s in spec) >= 3 * 400, "disk")

# opt: database
# > The database needs 6 memory servers, plus 2 more as spares.
m.addConstr(buy["memory"] >= 8, "database")

# opt: swappable
# > Ops want general servers to be at least 40% of the machine count, as they can be swapped with
# > the first site.
m.addConstr(buy["general"] >= 0.4 * buy.sum(), "swappable")

# opt: vendor
# > The vendor can deliver only 15 compute servers this quarter.
m.addConstr(buy["compute"] <= 15, "vendor")

# opt: space
# > A rack has 42U, of which 4U go to switches.
# >
# > Treat space and power as pooled across the racks we rent.
m.addConstr(sum(spec[s]["u"] * buy[s] for s in spec) <= (42 - 4) * racks, "space")

# opt: power
# > Each rack is fed with 8 kW.
# >
# > Treat space and power as pooled across the racks we rent.
kw = sum(spec[s]["watts"] * buy[s] for s in spec) / 1000
m.addConstr(kw <= 8 * racks, "power")

# opt: capex
# > Hardware spend has a ceiling of $1.2M.
hardware = sum(spec[s]["price"] * buy[s] for s in spec)
m.addConstr(hardware <= 1.2e6, "capex")

# opt: tco
# > A rack rents for $1,100 a month.
# >
# > Electricity is $0.13 per kWh, with servers drawing their listed power around the clock.
# >
# > Minimise the total cost over three years of 365 days: hardware, rent and electricity.
m.setObjective(hardware + 36 * 1100 * racks + 0.13 * HOURS * kw, GRB.MINIMIZE)

m.Params.MIPGap = 0
m.optimize()
