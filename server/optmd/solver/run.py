"""Solving a script, in a process of its own."""

import asyncio
import re
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from optmd import limits
from optmd.algebra.nouns import listing
from optmd.link.anchors import Pair
from optmd.solver import process
from optmd.solver.answer import Answer, Progress
from optmd.solver.decode import decode

# For the child to notice its own limit and report the best plan, before it is killed.
GRACE_SECONDS = 5.0
STEPS_OF_EXPLAINING = 6
NUMBER = re.compile(r"-?\d{1,9}(\.\d+)?([eE][-+]?\d{1,2})?")
# A problem file may tune the search. It may not name a server, a licence or a file to write.
TUNABLE = (
    "Cuts", "FeasibilityTol", "Heuristics", "IntegralityFocus", "IntFeasTol", "Method", "MIPFocus",
    "MIPGap", "MIPGapAbs", "NonConvex", "NumericFocus", "OptimalityTol", "Presolve", "Seed",
    "Threads", "TimeLimit",
)  # fmt: skip


class Change(NamedTuple):
    """Another value for a parameter, or for the entry of it at `keys`."""

    name: str
    keys: tuple[str, ...]
    value: Any


@dataclass(frozen=True)
class Options:
    python: str | None = None  # A path or a command; None for optmd's own interpreter.
    time_limit: float | None = None  # Seconds. None for the front matter's, or the default.
    changes: tuple[Change, ...] = ()
    files: Mapping[str, Path] = field(default_factory=dict)  # Stand-ins, by a data file's name.
    plan: Mapping[str, float] | None = None  # The user's own plan, to be judged.
    exports: tuple[Path, ...] = ()  # Where to write the model, as .lp or .mps.


class Installation(NamedTuple):
    interpreter: str
    python: str
    gurobi: str
    size_limited: bool
    expires: int  # As YYYYMMDD; 99999999 for never.
    server: str  # A Compute Server or token server, if one is set up.


async def solve(
    pair: Pair,
    script_path: Path,
    options: Options | None = None,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> Answer:
    """Runs the pair's script text as if saved at the path. Cancelling the task kills the run.

    Whatever the script or the model does is an Answer. OptmdError is for a missing interpreter,
    gurobipy or licence, and for options that do not fit the model.
    """
    path = script_path.absolute()
    return await _run(pair, path, options or Options(), progress, path.parent)


async def try_out(pair: Pair, script_path: Path, options: Options | None = None) -> Answer:
    """For generated text: the script's folder supplies data, but no modules and no gurobi.env."""
    # Windows cannot remove the folder until the last process that was started in it has gone.
    with tempfile.TemporaryDirectory(prefix="optmd-", ignore_cleanup_errors=True) as nowhere:
        return await _run(
            pair, script_path.absolute(), options or Options(), lambda _: None, Path(nowhere)
        )


async def installation(python: str | None = None) -> Installation:
    try:
        async with asyncio.timeout(limits.EXPLAIN_SECONDS):
            facts = await process.perform({"task": "licence"}, python, Path.cwd())
    except TimeoutError:
        message = "Gurobi did not start in time. Check that its licence server can be reached."
        raise process.SolverUnavailable(message) from None
    return Installation(process.find_interpreter(python), **facts)


async def _run(
    pair: Pair, path: Path, options: Options, progress: Callable[[Progress], None], folder: Path
) -> Answer:
    script = pair.script
    parameters, notes = _parameters(pair.problem.front_matter.get("solver") or {})
    stated_limit = parameters.pop("TimeLimit", None)
    seconds = options.time_limit or stated_limit or limits.SOLVE_SECONDS
    explaining = min(max(seconds, 1.0), limits.EXPLAIN_SECONDS)
    job = {
        "task": "solve",
        "text": script.text,
        "path": str(path),
        "own_modules": folder == path.parent,
        "blocks": [
            (block.id, script.lines.line_of(start) + 1, script.lines.line_of(end - 1) + 1)
            for block in script.blocks
            for start, end in [block.code_span]
        ],
        "assumed": [anchor.id for anchor in pair.anchors if anchor.assumed],
        "time_limit": seconds,
        "explain_limit": explaining,
        "parameters": parameters,
        "changes": [change._asdict() for change in options.changes],
        "files": {name: str(file.absolute()) for name, file in options.files.items()},
        "plan": options.plan,
        "exports": [str(export.absolute()) for export in options.exports],
    }
    started, log = time.monotonic(), bytearray()
    progress(Progress("building"))
    try:
        async with asyncio.timeout(seconds + GRACE_SECONDS) as deadline:
            latest = (deadline.when() or 0.0) + STEPS_OF_EXPLAINING * explaining

            def listen(message: dict[str, Any]) -> None:
                if message["stage"] == "explaining" and not deadline.expired():
                    deadline.reschedule(latest)
                progress(Progress(**message))

            answer = decode(await process.perform(job, options.python, folder, listen, log), script)
    except TimeoutError:
        answer = Answer(
            "time_limit", notes=("The script itself was still running, and was ended.",)
        )
    elapsed, printed = time.monotonic() - started, log.decode(errors="replace")
    return replace(answer, seconds=elapsed, log=printed, notes=answer.notes + notes)


def _parameters(stated: Any) -> tuple[dict[str, float], tuple[str, ...]]:
    """Gurobi's parameters from `solver:` in the front matter, and a note on any that are not."""
    known = {name.casefold(): name for name in TUNABLE}
    parameters, ignored = {}, []
    for given, value in stated.items() if isinstance(stated, Mapping) else [(stated, None)]:
        name = known.get(str(given).replace("_", "").casefold())
        # YAML reads 1e-6 as text.
        number = float(str(value)) if NUMBER.fullmatch(str(value)) else None
        if name and number is not None and (name != "TimeLimit" or number > 0):
            parameters[name] = int(number) if number.is_integer() else number
        else:
            ignored.append(str(given))
    note = (
        f"The front matter's {listing(ignored)} had no effect. "
        f"`solver:` takes a number for each of {', '.join(TUNABLE)}."
    )
    return parameters, (note,) * bool(ignored)
