"""Solves a script in a child process, within a time limit."""

import asyncio
import re
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from optmd import limits
from optmd.language.lists import listing
from optmd.link.anchors import Pair
from optmd.solver import process
from optmd.solver.answer import Answer, Progress, figure
from optmd.solver.child.jobs import SolveJob
from optmd.solver.child.results import ChildMessage, LicenceResult, SolveResult
from optmd.solver.decode import decode
from optmd.solver.inputs import Inputs, digest_of, files_named
from optmd.solver.solvers import DEFAULT_SOLVER, SOLVERS

# For the child to notice its own limit and report the best plan, before it is killed.
GRACE_SECONDS = 5.0
STEPS_OF_EXPLAINING = 6
NUMBER = re.compile(r"-?\d{1,9}(\.\d+)?([eE][-+]?\d{1,2})?")


class Override(NamedTuple):
    """Another value for a parameter, or for the entry of it at `keys`."""

    name: str
    keys: tuple[str, ...]
    value: Any


@dataclass(frozen=True)
class Options:
    """How to solve, and what to change first."""

    python: str | None = None  # A path or a command; None for optmd's own interpreter.
    time_limit: float | None = None  # Seconds, whatever the problem says.
    default_time_limit: float | None = None  # Unless the problem or its script sets one.
    changes: tuple[Override, ...] = ()
    files: Mapping[str, Path] = field(default_factory=dict)  # Stand-ins, by a data file's name.
    plan: Mapping[str, float] | None = None  # The user's own plan, to be judged.
    exports: tuple[Path, ...] = ()  # Where to write the model, as .lp or .mps.
    scratch: Path | None = None  # A temporary folder, to be removed even if optmd is killed.
    unsaved: Mapping[Path, str] = field(default_factory=dict)  # Read in place of these files.
    keeps_best_plan: bool = False  # Whether a cancelled search answers with its best plan.
    solver: str = DEFAULT_SOLVER


class Installation(NamedTuple):
    """The solver that an interpreter has. See `LicenceResult` for the later fields."""

    interpreter: str
    solver: str  # Its name in sentences.
    advice: str  # What to do about a size-limited licence; empty for any other.
    version: str
    python: str
    size_limited: bool
    expires: str
    server: str
    licence_file: str


async def solve(
    pair: Pair,
    script_path: Path,
    options: Options | None = None,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> Answer:
    """Runs the pair's script text as if saved at the path. Cancelling the task kills the run.

    Whatever the script or the model does is an Answer. OptmdError is for a missing interpreter,
    solver or licence, and for options that do not fit the model.
    """
    path, options = script_path.absolute(), options or Options()
    stop, stage = asyncio.Event(), ""

    def follow(now: Progress) -> None:
        nonlocal stage
        stage = now.stage
        progress(now)

    running = asyncio.create_task(_run(pair, path, options, follow, path.parent, stop))
    try:
        await asyncio.wait([running])
    except asyncio.CancelledError:
        if not options.keeps_best_plan or stage != "solving":
            raise
        stop.set()
        await asyncio.wait([running], timeout=limits.EXPLAIN_SECONDS)
        if not running.done() or running.exception() or running.result().objective is None:
            raise
        if task := asyncio.current_task():
            task.uncancel()
    finally:
        running.cancel()
        await asyncio.wait([running])
    return running.result()


async def try_out(pair: Pair, script_path: Path, options: Options | None = None) -> Answer:
    """Solves generated text. The script's folder supplies data, but no modules or settings."""
    # Windows cannot remove the folder until the last process that was started in it has gone.
    with tempfile.TemporaryDirectory(prefix="optmd-", ignore_cleanup_errors=True) as nowhere:
        options = replace(options or Options(), scratch=Path(nowhere))
        return await _run(pair, script_path.absolute(), options, lambda _: None, Path(nowhere))


async def installation(python: str | None = None, solver: str = DEFAULT_SOLVER) -> Installation:
    title = SOLVERS[solver].title
    try:
        async with asyncio.timeout(limits.EXPLAIN_SECONDS):
            found: LicenceResult = await process.perform(
                solver, "licence", None, python, Path.cwd()
            )
    except TimeoutError:
        message = f"{title} did not start in time. Check that its licence server can be reached."
        raise process.SolverUnavailable(message) from None
    advice = SOLVERS[solver].size_limit_advice if found["size_limited"] else ""
    return Installation(process.find_interpreter(python), title, advice, **found)


async def _run(
    pair: Pair,
    path: Path,
    options: Options,
    progress: Callable[[Progress], None],
    folder: Path,
    stop: asyncio.Event | None = None,
) -> Answer:
    script = pair.script
    parameters, notes = _parameters(pair.problem.front_matter.get("solver") or {}, options.solver)
    seconds, origin, whose = _time_limit(options, parameters.pop("TimeLimit", None))
    explaining = min(max(seconds, 1.0), limits.EXPLAIN_SECONDS)
    job: SolveJob = {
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
        "time_limit_from": origin,
        "explain_limit": explaining,
        "parameters": parameters,
        "changes": options.changes,
        "files": {name: str(file.absolute()) for name, file in options.files.items()},
        "plan": options.plan,
        "exports": [str(export.absolute()) for export in options.exports],
        "unsaved": {str(file): text for file, text in options.unsaved.items()},
    }
    inputs = Inputs(files_named(pair, path), options.unsaved)
    started, log = time.monotonic(), bytearray()
    progress(Progress("building"))
    try:
        async with asyncio.timeout(seconds + GRACE_SECONDS) as deadline:
            due, extra = deadline.when() or 0.0, 0.0

            def listen(message: ChildMessage) -> None:
                nonlocal due, extra
                if "file" in message:
                    inputs.note(message["file"])
                due += message.get("more_seconds", 0.0)
                if "progress" in message:
                    if message["progress"]["stage"] == "explaining":
                        extra = STEPS_OF_EXPLAINING * explaining
                    progress(Progress(**message["progress"]))
                if not deadline.expired():
                    deadline.reschedule(due + extra)

            result: SolveResult = await process.perform(
                options.solver,
                "solve",
                job,
                options.python,
                folder,
                options.scratch,
                listen,
                log,
                stop,
            )
    except TimeoutError:
        result = {"status": "time_limit"}
        notes = ("The script itself was still running, and was ended.", *notes)
    if result["status"] == "time_limit":
        if (own_limit := result.get("script_time_limit")) is not None:
            seconds, whose = own_limit, "set in the script"
        notes += (f"The time limit of {figure(seconds)} s is {whose}.",)
    digests = inputs.digests()
    digests.pop(str(path), None)  # Its text is the pair's, whatever the file holds.
    answer = decode(result, pair, options.solver)
    return replace(
        answer,
        seconds=time.monotonic() - started,
        log=log.decode(errors="replace"),
        notes=answer.notes + notes + _notes_on_unsaved(digests, options.unsaved),
        inputs=digests,
    )


def _time_limit(
    options: Options, stated: float | None
) -> tuple[float, Literal["option", "problem", "default"], str]:
    """The time limit, where it comes from, and that origin in words."""
    if options.time_limit:
        instead = f", in place of the problem's {figure(stated)} s" if stated else ""
        return options.time_limit, "option", f"the one that you asked for{instead}"
    if stated:
        return stated, "problem", "set in the problem"
    if options.default_time_limit:
        return options.default_time_limit, "default", "set in the editor's settings"
    return limits.SOLVE_SECONDS, "default", "optmd's default"


def _notes_on_unsaved(digests: Mapping[str, str], unsaved: Mapping[Path, str]) -> tuple[str, ...]:
    """Warns of files that a library read from disk, and so without the editor's changes."""
    return tuple(
        f"The script did not read the unsaved changes in {file.name}. Save it, and solve again."
        for file in map(Path, digests)
        if file.resolve() in unsaved and digests[str(file)] != digest_of(file, unsaved)
    )


def _parameters(stated: Any, solver: str) -> tuple[dict[str, float], tuple[str, ...]]:
    """The solver's parameters from `solver:` in the front matter, and a note on any others."""
    tunable = (*SOLVERS[solver].parameters, "TimeLimit")
    known = {name.casefold(): name for name in tunable}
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
        f"`solver:` takes a number for each of {', '.join(tunable)}."
    )
    return parameters, (note,) * bool(ignored)
