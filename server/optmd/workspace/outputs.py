"""Which files an export may replace."""

import os
from collections.abc import Iterable
from pathlib import Path

from optmd.errors import OptmdError
from optmd.solver.export import is_export
from optmd.workspace.pairs import Opened, problems_under
from optmd.workspace.uses import is_same_file, uses

MODEL_FORMATS = (".lp", ".mps")
PLAN_FORMATS = (".xlsx", ".csv", ".json")
ADVICE = "Give --out another name, or add --force to write it anyway."


def require_format(output: Path) -> None:
    if output.suffix.lower() not in PLAN_FORMATS + MODEL_FORMATS:
        formats = ", ".join(PLAN_FORMATS + MODEL_FORMATS)
        raise OptmdError(f"Cannot tell what to write to {output}. End its name in {formats}.")
    if os.path.exists(output) and not os.path.isfile(output):
        raise OptmdError(f"{output} is not a file. Give --out another name.")


def refuse_if_named(output: Path, opened: Opened) -> None:
    """By any problem in the workspace, or by its script."""
    for problem in (opened.problem_path, *problems_under(opened.root)):
        if uses(problem, output, opened.root):
            raise OptmdError(f"{problem.name} uses {output}. {ADVICE}")


def refuse_unless_export(output: Path, inputs: Iterable[Path]) -> None:
    if not output.exists():
        return
    if any(is_same_file(output, path) for path in inputs):
        raise OptmdError(f"This solve reads {output}. {ADVICE}")
    if not is_export(output):
        raise OptmdError(f"{output} holds something other than an export of optmd's. {ADVICE}")
