"""Day-ahead pump schedule. Volumes are in cubic metres."""

from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

profile = pd.read_csv(Path(__file__).parent / "blocks.csv", index_col="block")
blocks = profile.index.tolist()
pumps = ["P1", "P2", "P3"]

m = gp.Model("pumping")

# opt: block_hours unit=h
# > The day is planned in twelve two-hour blocks.
BLOCK_HOURS = 2

# opt: draw unit=m3
# > For each block, `blocks.csv` gives the customer draw in cubic metres (`draw_m3`)
draw = profile["draw_m3"].to_dict()

# opt: tariff unit=pence/kWh
# > the electricity tariff in pence per kWh (`tariff_p`).
tariff = profile["tariff_p"].to_dict()

# opt: flow unit=l/s
# > | Pump | Flow (l/s) | Power (kW) |
flow = {"P1": 60, "P2": 85, "P3": 120}

# opt: power unit=kW
# > | Pump | Flow (l/s) | Power (kW) |
power = {"P1": 55, "P2": 82, "P3": 128}

# opt: initial_level unit=m3
# > The reservoir starts the day with 2.6 megalitres in it.
initial_level = 2600

# opt: run
# > The controller decides which pumps run in each block
run = m.addVars(pumps, blocks, vtype=GRB.BINARY, name="run")

# opt: start
# > Each pump start is costed at £6 for wear.
start = m.addVars(pumps, blocks, vtype=GRB.BINARY, name="start")

# opt: imported unit=m3
# > how much water to import from the neighbouring zone.
# >
# > Imports are limited to 150 m³ per block.
imported = m.addVars(blocks, ub=150, name="imported")

# opt: level unit=m3
# > At the end of every block it must hold between 1.5 and 4.2 megalitres.
level = m.addVars(blocks, lb=1500, ub=4200, name="level")

# opt: lifted unit=m3
# > A pump that runs does so for the whole block at its rated flow.
lifted = {t: gp.quicksum(3.6 * flow[p] * BLOCK_HOURS * run[p, t] for p in pumps) for t in blocks}

# opt: water_balance assumed
# The level is the previous level, plus water pumped and imported, less the customer draw.
for t in blocks:
    before = level[t - 1] if t > 1 else initial_level
    m.addConstr(level[t] == before + lifted[t] + imported[t] - draw[t], name=f"balance[{t}]")

# opt: refill
# > It must finish the day at least as full as it started.
m.addConstr(level[12] >= initial_level, name="refill")

# opt: supply
# > The site's electrical supply is limited to 180 kW.
m.addConstrs((gp.quicksum(power[p] * run[p, t] for p in pumps) <= 180 for t in blocks), name="supply")

# opt: noise
# > P3 is not to run in blocks 1 to 3, following noise complaints.
m.addConstrs((run["P3", t] == 0 for t in range(1, 4)), name="noise")

# opt: licence
# > The abstraction licence allows the pumps to lift no more than 9 megalitres a day.
m.addConstr(gp.quicksum(lifted[t] for t in blocks) <= 9000, name="licence")

# opt: detect_start assumed
# A pump that runs in a block and was off before it has been started; all are off before block 1.
m.addConstrs(start[p, 1] >= run[p, 1] for p in pumps)
m.addConstrs(start[p, t] >= run[p, t] - run[p, t - 1] for p in pumps for t in blocks[1:])

# opt: max_starts
# > No pump may be started more than twice in the day. All pumps are off when the day begins.
m.addConstrs((start.sum(p, "*") <= 2 for p in pumps), name="max_starts")

# opt: day_cost unit=GBP
# > Imported water is charged at £0.11 per m³. Each pump start is costed at £6 for wear. The
# > schedule shall minimise the day's cost of electricity, imports and starts.
electricity = gp.quicksum(tariff[t] / 100 * power[p] * BLOCK_HOURS * run[p, t] for p in pumps for t in blocks)
m.setObjective(electricity + 0.11 * imported.sum() + 6 * start.sum(), GRB.MINIMIZE)

m.optimize()
