"""The solvers that optmd can use, by the name of their folder in `child/`."""

from optmd.solver.child import gurobi

SOLVERS = {"gurobi": gurobi.SOLVER}
DEFAULT_SOLVER = "gurobi"
