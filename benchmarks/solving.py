"""Solving: the cases' optima, the comparison of two readings, and what optmd adds to a run."""

import argparse
import asyncio
import json
import math
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from optmd.link.join import rejoin
from optmd.solver.compare import compare
from optmd.workspace.pairs import open_from_disk

ROWS = 100_000
RUNS = 5
PROBLEM = """# Orders

The orders are in orders.csv, each with its `units` and `margin`. {decision}
We can ship at most 900,000 units. Maximise the margin.
"""
SCRIPT = """from pathlib import Path

import gurobipy as gp
import pandas as pd
from gurobipy import GRB

ORDERS = pd.read_csv(Path(__file__).parent / "orders.csv")

DATA = {{
    # opt: units
    # > The orders are in orders.csv, each with its `units` and `margin`.
    "units": ORDERS{grouped}["units"]{total}.to_dict(),
    # opt: margin
    # > The orders are in orders.csv, each with its `units` and `margin`.
    "margin": ORDERS{grouped}["margin"]{total}.to_dict(),
}}


def build_model(data=DATA):
    m = gp.Model()
    units = data["units"]
    margin = data["margin"]

    # opt: share
    # > {decision}
    share = m.addVars(units.keys(), ub=1, name="share")

    # opt: shipping
    # > We can ship at most 900,000 units.
    m.addConstr(gp.quicksum(units[k] * share[k] for k in units) <= 900_000)

    # opt: earnings
    # > Maximise the margin.
    m.setObjective(gp.quicksum(margin[k] * share[k] for k in units), GRB.MAXIMIZE)
    return m


if __name__ == "__main__":
    build_model().optimize()
"""
MODELS = {
    "1,000 variables": ("each `store`", '.groupby("store")', ".sum()"),
    "100,000 variables": ("each order", '.set_index("order")', ""),
}


def solve_command(problem):
    return [sys.executable, "-m", "optmd", "solve", str(problem), "--llm", "none"]


def optima(cases):
    with tempfile.TemporaryDirectory() as folder:
        for problem in sorted(Path(shutil.copytree(cases, f"{folder}/cases")).glob("*/*.opt.md")):
            wanted = json.loads(problem.with_name("case.json").read_text())["objective"]
            run = subprocess.run([*solve_command(problem), "--format=json"], capture_output=True)
            got = json.loads(run.stdout)["objective"]
            verdict = "right" if math.isclose(got, wanted, rel_tol=1e-6) else "WRONG"
            print(f"{problem.name}: {got} against {wanted}, {verdict}")


async def comparisons(cases):
    """The original block stands in for a perfect second reading, so no LLM is measured here."""
    counts = Counter()
    for problem in sorted(cases.glob("*/*.opt.md")):
        pair, case = (
            open_from_disk(problem).pair,
            json.loads(problem.with_name("case.json").read_text()),
        )
        for group in ("faults", "rewrites"):
            for change in case[group]:
                if pair.by_id[change["anchor"]].kind in ("constraint", "objective"):
                    changed = rejoin(pair, pair.script.text.replace(change["old"], change["new"]))
                    (result,) = await compare(changed, pair, [change["anchor"]])
                    counts[
                        group, result.verdict + " given the other rules" * result.given_others
                    ] += 1
    for (group, verdict), count in sorted(counts.items()):
        print(f"{group}: {count} {verdict}")


def seconds(command):
    started = time.perf_counter()
    subprocess.run(command, capture_output=True)
    return time.perf_counter() - started


def overhead():
    chance = random.Random(0)
    rows = (
        f"O{n},S{chance.randrange(1000)},{chance.randrange(1, 40)},{chance.uniform(1, 90):.2f}\n"
        for n in range(ROWS)
    )
    with tempfile.TemporaryDirectory() as folder:
        problem, script = Path(folder, "orders.opt.md"), Path(folder, "orders_model.py")
        Path(folder, "orders.csv").write_text("order,store,units,margin\n" + "".join(rows))
        for name, (unit, grouped, total) in MODELS.items():
            decision = f"Decide what share of {unit} to serve."
            problem.write_text(PROBLEM.format(decision=decision))
            script.write_text(SCRIPT.format(decision=decision, grouped=grouped, total=total))
            outcome = subprocess.run(
                [*solve_command(problem), "--format=json"], capture_output=True
            )
            times = [
                (seconds([sys.executable, script]), seconds(solve_command(problem)))
                for _ in range(RUNS)
            ]
            direct, through = map(statistics.median, zip(*times, strict=True))
            print(
                f"{name}, {json.loads(outcome.stdout)['status']}: {direct:.2f} s directly, "
                f"{through:.2f} s by optmd ({through / direct:.1f}x, {through - direct:+.2f} s)"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="?", help="without it, only the time is measured")
    if cases := parser.parse_args().cases:
        optima(cases)
        asyncio.run(comparisons(cases))
    else:
        overhead()
