"""Runs a script, or compares two readings, with gurobipy 12 to 14."""

import sys

from optmd.solver.child.interface import NotInstalled, SolverInfo

OLDEST_GUROBIPY = 12
LICENCE_VARIABLE = "GRB_LICENSE_FILE"


def check_installed() -> None:
    remedy = f"Run `{sys.executable} -m pip install -U gurobipy`, or choose another interpreter."
    try:
        import gurobipy
    except ImportError as error:
        raise NotInstalled(f"cannot import gurobipy ({error}). {remedy}") from error
    if gurobipy.gurobi.version()[0] < OLDEST_GUROBIPY:
        raise NotInstalled(f"has a gurobipy older than version {OLDEST_GUROBIPY}. {remedy}")


SOLVER = SolverInfo(
    title="Gurobi",
    check_installed=check_installed,
    # A problem file may tune the search. It may not name a server, a licence or a file to write.
    parameters=(
        "Cuts", "FeasibilityTol", "Heuristics", "IntegralityFocus", "IntFeasTol", "Method",
        "MIPFocus", "MIPGap", "MIPGapAbs", "NonConvex", "NumericFocus", "OptimalityTol",
        "Presolve", "Seed", "Threads",
    ),
    environment=(r"GRB_\w+", r"GUROBI_\w+"),
    licence_variable=LICENCE_VARIABLE,
    size_limit_advice=(
        "The licence that comes with pip allows 2,000 variables and 2,000 constraints, or 200 "
        "variables with quadratic or nonlinear terms. Free academic licences and trials are at "
        "https://www.gurobi.com/downloads/; point GRB_LICENSE_FILE at the licence file, which may "
        "also name a Compute Server."
    ),
    # A model is exported from a copy, and Gurobi puts that in its name.
    export_headers={".lp": r"\\ Model .*_copy", ".mps": r"NAME .*_copy"},
)  # fmt: skip
