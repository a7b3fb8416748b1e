"""Models that the tests of solving share. Each follows `support.PREAMBLE`."""

# A market split problem: plans come at once, and a proof takes hours.
HARD = """
import random
random.seed(1)
x = m.addVars(70, vtype="B")
miss = m.addVars(8, obj=1)
for row in range(8):
    a = {j: random.randrange(100) for j in x}
    m.addConstr(x.prod(a) + miss[row] == sum(a.values()) // 2)
m.ObjCon = 1
m.Params.Threads = 1
"""
# Writes its process id to the file `found` once it has a plan.
HARD_WITH_SIGN = f"""{HARD}
import os, pathlib
def sign(model, where):
    if where == GRB.Callback.MIP and model.cbGet(GRB.Callback.MIP_SOLCNT):
        if not os.path.exists("found"):
            pathlib.Path("finding").write_text(str(os.getpid()))
            os.rename("finding", "found")
m.optimize(sign)
"""
