"""Whether this interpreter has a gurobipy that optmd can use."""

import sys

OLDEST_GUROBIPY = 12


def obstacle() -> str:
    remedy = f"Run `{sys.executable} -m pip install -U gurobipy`, or choose another interpreter."
    try:
        import gurobipy
    except ImportError as error:
        return f"cannot import gurobipy ({error}). {remedy}"
    if gurobipy.gurobi.version()[0] < OLDEST_GUROBIPY:
        return f"has a gurobipy older than version {OLDEST_GUROBIPY}. {remedy}"
    return ""
