"""Which Gurobi and which licence this interpreter has."""

import os
import platform

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi import LICENCE_VARIABLE
from optmd.solver.child.interface import NotInstalled, Parent
from optmd.solver.child.results import LicenceResult

PIP_LICENCE_LIMIT = 2000
NEVER = 99999999  # As a date of expiry, which is YYYYMMDD.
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


def no_licence(error: Exception) -> NotInstalled:
    return NotInstalled(
        f"has no working Gurobi licence: {str(error).rstrip('.')}. The licence that comes with "
        "pip is renewed by `pip install -U gurobipy`; for your own, set GRB_LICENSE_FILE."
    )


def perform(job: None, parent: Parent) -> LicenceResult:
    try:
        model = gp.Model()
    except gp.GurobiError as error:
        raise no_licence(error) from error
    # No attribute tells a size-limited licence from a full one, so try a model past the limit.
    model.addVars(PIP_LICENCE_LIMIT + 1)
    try:
        model.optimize()
        limited = False
    except gp.GurobiError as error:
        if error.errno != GRB.ERROR_SIZE_LIMIT_EXCEEDED:
            raise no_licence(error) from error
        limited = True
    date = str(model.getAttr("LicenseExpiration"))
    return {
        "python": platform.python_version(),
        "version": ".".join(map(str, gp.gurobi.version())),
        "size_limited": limited,
        "expires": f"{date[:4]}-{date[4:6]}-{date[6:]}" if int(date) < NEVER else "",
        "server": model.Params.ComputeServer or model.Params.TokenServer,
        "licence_file": os.environ.get(LICENCE_VARIABLE, ""),
    }
