"""Which Gurobi and which licence this interpreter has."""

import platform
from typing import Any

import gurobipy as gp
from gurobipy import GRB

PIP_LICENCE_LIMIT = 2000
# Every way in which Gurobi reports that it has no licence or cannot reach the server that has one.
LICENCE_ERRORS = frozenset(
    {
        GRB.ERROR_NO_LICENSE,
        GRB.ERROR_NETWORK,
        GRB.ERROR_JOB_REJECTED,
        GRB.ERROR_CLOUD,
        GRB.ERROR_CSWORKER,
        GRB.ERROR_SECURITY,
    }
)


def refusal(error: Exception) -> dict[str, Any]:
    return {
        "unfit": f"has no working Gurobi licence: {str(error).rstrip('.')}. The licence that "
        "comes with pip is renewed by `pip install -U gurobipy`; for your own, set "
        "GRB_LICENSE_FILE."
    }


def perform(job: dict[str, Any], send: Any) -> dict[str, Any]:
    try:
        model = gp.Model()
    except gp.GurobiError as error:
        return refusal(error)
    # No attribute tells a size-limited licence from a full one, so try a model past the limit.
    model.addVars(PIP_LICENCE_LIMIT + 1)
    try:
        model.optimize()
        limited = False
    except gp.GurobiError as error:
        if error.errno != GRB.ERROR_SIZE_LIMIT_EXCEEDED:
            return refusal(error)
        limited = True
    return {
        "python": platform.python_version(),
        "gurobi": ".".join(map(str, gp.gurobi.version())),
        "size_limited": limited,
        "expires": model.getAttr("LicenseExpiration"),
        "server": model.Params.ComputeServer or model.Params.TokenServer,
    }
