"""Whether a problem, or its script, names a file."""

import os
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from optmd.data.files import DataFiles, inputs_of
from optmd.errors import OptmdError
from optmd.problem.read import read_problem
from optmd.solver.inputs import file_names_in
from optmd.workspace.files import read_text
from optmd.workspace.pairs import script_path_for


def is_same_file(first: Path, second: Path) -> bool:
    """Also through a link, and for a file that is yet to be made."""
    try:
        return first.samefile(second)
    except (OSError, ValueError):
        return "\0" not in f"{first}{second}" and os.path.realpath(first) == os.path.realpath(
            second
        )


def uses(
    problem_path: Path, file: Path, root: Path, unsaved: Mapping[Path, str] | None = None
) -> bool:
    """A file that does not exist counts only if the problem expects to read it."""

    def text_of(path: Path) -> str:
        return (unsaved or {}).get(path.resolve()) or read_text(path) or ""

    try:
        problem = read_problem(text_of(problem_path))
        files = DataFiles(problem_path.parent, root)
        mentions = problem.files if file.exists() else inputs_of(problem, files)
        if any(is_same_file(files.folder / files.from_problem(m.path), file) for m in mentions):
            return True
        script = script_path_for(problem_path, problem, root)
        names = file_names_in(text_of(script)) if file.exists() else ()
    except OptmdError:
        return False
    is_below = file.resolve().is_relative_to(script.parent.resolve())
    return any(
        is_same_file(script.parent / name, file)
        # With no such file beside it, the script puts the path together, as in DATA / "sites.csv".
        or (
            is_below
            and PureWindowsPath(name).name == file.name
            and not os.path.exists(script.parent / name)
        )
        for name in names
    )
