import gurobipy as gp
from gurobipy import GRB

m = gp.Model("marking")
markers = ["Ana", "Ben", "Chloe", "Dev"]
papers = ["algebra", "calculus", "statistics"]

# opt: scripts
# > | Paper | Scripts | Minutes each |
scripts = {"algebra": 140, "calculus": 95, "statistics": 110}

# opt: minutes
# > | Paper | Scripts | Minutes each |
minutes = {"algebra": 12, "calculus": 20, "statistics": 15}

# opt: takes
# > We need to know how many scripts of each paper each marker takes (integers) and whether a
# > marker is on a paper at all.
takes = m.addVars(markers, papers, vtype=GRB.INTEGER)

# opt: on
# > We need to know how many scripts of each paper each marker takes (integers) and whether a
# > marker is on a paper at all.
on = m.addVars(markers, papers, vtype=GRB.BINARY)

# opt: marked
# > All scripts get marked, exactly once.
m.addConstrs(takes.sum("*", p) == scripts[p] for p in papers)

# opt: workload
# > Workload: max 26 hours per marker.
m.addConstrs(gp.quicksum(minutes[p] * takes[k, p] for p in papers) <= 26 * 60 for k in markers)

# opt: fair
# > Nobody should end up with fewer than 50 scripts.
m.addConstrs(takes.sum(k, "*") >= 50 for k in markers)

# opt: link
# > Markers take scripts only if they are on that paper.
m.addConstrs(takes[k, p] <= scripts[p] * on[k, p] for k in markers for p in papers)

# opt: batch
# > If you are on a paper you do 15 scripts minimum.
m.addConstrs(takes[k, p] >= 15 * on[k, p] for k in markers for p in papers)

# opt: team
# > 2 to 3 markers on each paper.
m.addConstrs(on.sum("*", p) == [2, 3] for p in papers)

# opt: new
# > Dev is new: no calculus.
m.addConstr(on["Dev", "calculus"] == 0)

# opt: senior
# > Ana marks at least as many scripts as Ben.
m.addConstr(takes.sum("Ana", "*") >= takes.sum("Ben", "*"))

# opt: briefing
# > Each marker-paper pairing costs 45 minutes of briefing. Fewest briefing minutes wins.
m.setObjective(45 * on.sum(), GRB.MINIMIZE)
