"""Times each command, with no LLM, against a Python that does nothing. Prints a Markdown table."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from editor_pairs import write_pair

SIZES = (7, 50, 500, 5_000)
MOST_RUNS = 5
ENOUGH_SECONDS = 1.0  # A slower command is run fewer times.
PEAK_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
# A child's peak memory starts from its parent's, so a small process starts each command.
LAUNCHER = """\
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.executable, sys.argv[1:]), 0)
wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
print(f"\\n{os.waitstatus_to_exitcode(status)} {wall} {cpu} {usage.ru_maxrss}", file=sys.stderr)
"""


class Job(NamedTuple):
    arguments: list[str]
    problem: str
    script: str
    changes_script: bool = False


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def jobs_for(problem: Path, script: Path) -> dict[str, Job]:
    text, code = problem.read_text(), script.read_text()

    def optmd(command: str, *more: str) -> list[str]:
        return ["-m", "optmd", command, problem.name, *more, "--llm", "none"]

    new_limit = re.sub(r"at most \d+", "at most 950", text, count=1)
    reversed_rule = code.replace(" <= ", " >= ", 1)
    unmarked = re.sub(r"(?m)^ *# (opt|>).*\n", "", code)
    return {
        "`check`": Job(optmd("check"), text, code),
        "`explain`": Job(optmd("explain"), text, code),
        "`fix`, a reversed rule": Job(optmd("fix"), text, reversed_rule, changes_script=True),
        "`sync`, a changed number": Job(optmd("sync"), new_limit, code, changes_script=True),
        "`solve`": Job(optmd("solve"), text, code),
        "`link`": Job(optmd("link", script.name), text, unmarked, changes_script=True),
    }


def run_once(job: Job, problem: Path, script: Path, cpu: bool) -> Cost:
    problem.write_text(job.problem)
    script.write_text(job.script)
    run = subprocess.run(
        [sys.executable, "-S", "-c", LAUNCHER, sys.executable, *job.arguments],
        cwd=problem.parent,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    *messages, figures = run.stderr.splitlines()
    exit_code, wall, processor, peak = map(float, figures.split())
    is_done = job.changes_script == (script.read_text() != job.script)
    if exit_code not in (0, 1) or not is_done or "Traceback" in run.stderr:
        sys.exit("\n".join([f"{' '.join(job.arguments)} did not do its job.", *messages]))
    return Cost(processor if cpu else wall, peak / PEAK_UNITS_PER_MB)


def cost_of(job: Job, problem: Path, script: Path, cpu: bool) -> Cost:
    costs: list[Cost] = []
    deadline = time.perf_counter() + ENOUGH_SECONDS
    while len(costs) < MOST_RUNS and time.perf_counter() < deadline:
        costs.append(run_once(job, problem, script, cpu))
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def main(sizes: list[int], cpu: bool) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        paths = write_pair(Path(folder), SIZES[0])
        bare = Job(["-c", "pass"], "", "")
        usage = Job(["-m", "optmd", "--help"], "", "")
        for job in jobs_for(*paths).values():
            run_once(job, *paths, cpu)  # Leaves the bytecode that an installed copy has.
        rows = {"`python -c pass`": [cost_of(bare, *paths, cpu)]}
        rows["`--help`"] = [cost_of(usage, *paths, cpu)]
        for size in sizes:
            for name, job in jobs_for(*write_pair(Path(folder), size)).items():
                rows.setdefault(name, []).append(cost_of(job, *paths, cpu))
    unit = rows["`python -c pass`"][0].seconds
    print("| Command |", " | ".join(f"{size:,} anchors" for size in sizes), "|")
    print("|---" * (len(sizes) + 1) + "|")
    for name, costs in rows.items():
        cells = [
            f"{c.seconds:.2f} s ({c.seconds / unit:.0f}x), {c.megabytes:.0f} MB" for c in costs
        ]
        print(f"| {name} |", " | ".join(cells + [""] * (len(sizes) - len(cells))), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=list(SIZES), help="in anchors")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    arguments = parser.parse_args()
    main(arguments.sizes, arguments.cpu)
