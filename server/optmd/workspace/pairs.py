"""Which script goes with which problem, and the two opened together."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from optmd.data.files import DataFiles
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.link.join import join
from optmd.problem.document import Problem
from optmd.problem.locate import locate
from optmd.problem.read import read_problem
from optmd.script.document import Script
from optmd.script.markers import read_comments
from optmd.script.reader.read import read_script
from optmd.text import Lines, newline_of
from optmd.workspace.files import read_text
from optmd.workspace.history import BlockHistory

PROBLEM_SUFFIX = ".opt.md"
SCRIPT_SUFFIX = "_model.py"
NOT_SEARCHED = {"node_modules", "__pycache__", "site-packages"}


@dataclass(frozen=True)
class Opened:
    """A pair as it stood on disk."""

    problem_path: Path
    script_path: Path
    root: Path
    pair: Pair
    has_script: bool


def is_problem(path: Path) -> bool:
    return path.name.lower().endswith(PROBLEM_SUFFIX)


def root_for(path: Path) -> Path:
    """The workspace of a file named on the command line: its repository, or the folder it is in."""
    folder = path.resolve().parent
    for parent in (folder, *folder.parents):
        if (parent / ".git").exists():
            return parent
    here = Path.cwd().resolve()
    is_broad = here in (Path(here.anchor), Path.home())
    return here if folder.is_relative_to(here) and not is_broad else folder


def problems_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f not in NOT_SEARCHED)
        yield from (Path(parent, name) for name in sorted(names) if is_problem(Path(name)))


def script_path_for(problem_path: Path, problem: Problem, root: Path) -> Path:
    path = _script_path(problem_path, problem, root)
    if owner := _other_owner(path, problem_path, root):
        raise OptmdError(
            f"{path.name} is the script of {owner.name}, so {problem_path.name} cannot have it"
            " too. Name another file with `script:` in the front matter."
        )
    return path


def _other_owner(script_path: Path, problem_path: Path, root: Path) -> Path | None:
    """A copy of a problem may still name the original's script, and must not rewrite it."""
    header = re.search(r"^# optmd: format=.*", _peek(script_path), re.MULTILINE)
    named = header and read_comments(Lines(header[0])).header.get("problem")
    owner = Path(os.path.normpath(script_path.parent / (named or "")))
    if is_problem(owner) and os.path.isfile(owner) and owner.resolve() != problem_path.resolve():
        with suppress(OptmdError):
            own = _script_path(owner, read_problem(_peek(owner)), root)
            return owner if own.resolve() == script_path.resolve() else None
    return None


def _script_path(problem_path: Path, problem: Problem, root: Path) -> Path:
    stem = problem_path.name[: -len(PROBLEM_SUFFIX)]
    path = Path(
        os.path.normpath(problem_path.parent / (problem.script_path or stem + SCRIPT_SUFFIX))
    )
    if path.suffix != ".py" or "\0" in str(path):
        raise OptmdError(f"`script:` in {problem_path.name} must name a .py file.")
    if not path.resolve().is_relative_to(root.resolve()):
        raise OptmdError(f"The script of {problem_path.name} must lie inside {root}.")
    if problem.script_path or path.exists():
        return path
    return next(_claiming(problem_path, problem), path)


def _claiming(problem_path: Path, problem: Problem) -> Iterator[Path]:
    """Scripts beside a problem whose header names it, or names what it was renamed from."""
    for path in sorted(problem_path.parent.glob("*.py")):
        text = "" if path.is_symlink() else _peek(path)
        if "# optmd:" in text and (script := read_script(text)).problem_path:
            named = path.parent / script.problem_path
            if named == problem_path or (not named.exists() and _quotes_match(problem, script)):
                yield path


def _peek(path: Path) -> str:
    try:
        return read_text(path) or ""
    except OptmdError:
        return ""


def _quotes_match(problem: Problem, script: Script) -> bool:
    found = [bool(locate(problem, q)) for block in script.blocks for q in block.marker.quotes]
    return bool(found) and sum(found) > 0.8 * len(found)


def problem_path_for(script_path: Path, script: Script, root: Path) -> Path | None:
    """The problem whose script this is, if there is one."""
    if not (script.blocks or script.problem_path or script_path.name.endswith(SCRIPT_SUFFIX)):
        return None
    folder = script_path.parent
    likely = [folder / (script_path.name.removesuffix(SCRIPT_SUFFIX) + PROBLEM_SUFFIX)]
    likely += [Path(os.path.normpath(folder / script.problem_path))] if script.problem_path else []
    for path in (*likely, *sorted(folder.glob(f"*{PROBLEM_SUFFIX}"))):
        if is_problem(path) and path.is_file() and path.resolve().is_relative_to(root.resolve()):
            try:
                own = script_path_for(path, read_problem(_peek(path)), root)
            except OptmdError:
                continue
            if own.resolve() == script_path.resolve():
                return path
    return None


def script_entry(file: Path, script: Path) -> str:
    relative = Path(os.path.relpath(script, file.parent)).as_posix()
    return f"script: {json.dumps(relative, ensure_ascii=False)}"


def naming_script(text: str, file: Path, script: Path) -> str:
    """The problem, with front matter that names the script unless it has the usual path."""
    usual = file.with_name(file.name[: -len(PROBLEM_SUFFIX)] + SCRIPT_SUFFIX)
    if usual.resolve() == script.resolve():
        return text
    newline, entry = newline_of(text), script_entry(file, script)
    if read_problem(text).front_matter:
        return text.replace(newline, newline + entry + newline, 1)
    return newline.join(["---", entry, "---", "", text])


def open_pair(
    problem_path: Path,
    problem_text: str,
    script_text: str,
    root: Path,
    script_path: Path | None = None,
) -> Pair:
    """A script that does not exist yet is the empty text."""
    problem = read_problem(problem_text)
    script_path = script_path or script_path_for(problem_path, problem, root)
    files = DataFiles(script_path.parent, root, problem_path.parent)
    history = BlockHistory(script_path)
    pair = join(problem, read_script(script_text), files, history)
    history.note(pair)
    return pair


def open_from_disk(path: Path) -> Opened:
    """Takes either file of the pair."""
    if os.path.isdir(path):
        advice = "Name one" if any(problems_under(path)) else "There is no"
        raise OptmdError(f"{advice} {PROBLEM_SUFFIX} file in {path}.")
    root = root_for(path)
    text = read_text(path)
    if text is None:
        raise OptmdError(f"There is no file {path}.")
    if path.suffix == ".py":
        problem_path = problem_path_for(path, read_script(text), root)
        if problem_path is None:
            raise OptmdError(f"No problem goes with {path}. Adopt it with `optmd link`.")
        return open_from_disk(problem_path)
    if not is_problem(path):
        raise OptmdError(f"{path} is not a problem: its name must end in {PROBLEM_SUFFIX}.")
    script_path = script_path_for(path, read_problem(text), root)
    script_text = read_text(script_path)
    pair = open_pair(path, text, script_text or "", root, script_path)
    return Opened(path, script_path, root, pair, script_text is not None)
