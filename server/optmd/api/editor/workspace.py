"""Finds the pair that a file belongs to, and analyses it again only when something has changed."""

import asyncio
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from optmd.api.analysis import Analysis
from optmd.api.editor.documents import Documents, Stamp, stamp_of
from optmd.api.editor.large_data import LargeData
from optmd.api.editor.plans import Plan, saved_plan
from optmd.api.editor.view import View
from optmd.api.files import Document, PairFiles, identity
from optmd.checks.digests import fingerprint
from optmd.checks.finding import Finding
from optmd.checks.run import check
from optmd.data.files import DATA_SUFFIXES
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.link.join import join
from optmd.problem.read import read_problem
from optmd.script.reader.read import read_script
from optmd.solver.findings import findings_of
from optmd.solver.inputs import files_named
from optmd.text import Span
from optmd.workspace.pairs import (
    PROBLEM_SUFFIX,
    SCRIPT_SUFFIX,
    is_problem,
    problem_path_for,
    problems_under,
    root_for,
    script_path_for,
)
from optmd.workspace.uses import uses


class _Opinion(NamedTuple):
    fingerprint: int  # The anchor's, when the opinion was given.
    findings: list[Finding]
    reading: str | None


@dataclass
class _JobResults:
    """The last plan and the second opinions, which outlive the analysis that they were for."""

    plan: Plan | None
    opinions: dict[str, _Opinion] = field(default_factory=dict)


class _Dependencies(NamedTuple):
    """Everything whose change would outdate an analysis."""

    files: list[Document | Stamp | None]
    folders: list[Stamp | None]  # A file that is renamed into one may become the partner.
    data: Hashable
    unsaved: Mapping[Path, str]
    awaited: list[str]  # Large data files that are still being read.
    plan_is_current: bool


class Workspace:
    """The pairs in an editor's folders. It belongs to the thread of one event loop."""

    def __init__(self, folders: Callable[[], Iterable[Path]]) -> None:
        self.documents = Documents()
        self.on_show: Path | None = None  # The problem that the panel last asked for.
        self._folders = folders
        self._analyses: dict[tuple[Path, Path], tuple[Analysis, _Dependencies]] = {}
        self._results: dict[str, _JobResults] = {}
        self._large_data = LargeData()

    def view(self, path: Path) -> View | None:
        """None for a file that cannot be read, or that is not half of a pair."""
        try:
            document = self.documents.get(path)
            analysis = self._of(document)
        except OptmdError:
            return None
        return View(analysis, document is analysis.files.script) if analysis else None

    def usable_view(self, path: Path) -> View:
        """Raises OptmdError, saying why, unless an action can start from this file."""
        document = self.documents.get(path)
        if (analysis := self._of(document)) is None:
            raise OptmdError(
                f"{document.path.name} is neither a .opt.md file nor the script of one."
                " To adopt a script, link it."
            )
        if analysis.files.error:
            raise OptmdError(analysis.files.error)
        return View(analysis, document is analysis.files.script)

    def open_views(self) -> list[View]:
        """Both files of each pair that has one open in the editor. Other pairs are forgotten."""
        found = [self._of(document) for document in self.documents.buffers.values()]
        wanted = [*found, self.shown()]
        self._analyses = {key: each for key, each in self._analyses.items() if each[0] in wanted}
        analyses = (analysis for analysis, _ in self._analyses.values() if analysis in found)
        views = (View(analysis, is_script) for analysis in analyses for is_script in (False, True))
        return [view for view in views if view.document.exists]

    def shown(self) -> Analysis | None:
        """The panel's pair, which is followed even when neither of its files is open."""
        view = self.on_show and self.view(self.on_show)
        return view.analysis if view else None

    def files_to_link(self, script: Document, problem: Document | None) -> PairFiles:
        """With no problem named, the script gets its own, or else a new one beside it."""
        if problem is None and (view := self.view(script.path)):
            problem = view.analysis.files.problem
        stem = script.path.name.removesuffix(SCRIPT_SUFFIX).removesuffix(".py")
        problem = problem or self.documents.get(script.path.with_name(stem + PROBLEM_SUFFIX))
        return PairFiles(problem, script, self._root_of(script.path))

    async def problems_using(self, file: Path) -> list[Path] | None:
        """The problems that name a file, or whose last solve read it. None for half of a pair."""
        if is_problem(file) or (file.suffix == ".py" and self.view(file)):
            return None
        root, unsaved = self._root_of(file), self.documents.unsaved()

        def uses_file(problem: Path) -> bool:
            if uses(problem, file, root, unsaved):
                return True
            inputs = plan.answer.inputs if (plan := saved_plan(problem)) else ()
            return identity(file) in (identity(Path(each)) for each in inputs)

        return await asyncio.to_thread(lambda: [*filter(uses_file, problems_under(root))])

    def unsaved_inputs(self, files: PairFiles) -> dict[Path, str]:
        """The unsaved text of every file that the script might read."""
        unsaved = self.documents.unsaved()
        unsaved.pop(files.script.path.resolve(), None)
        return unsaved

    def inputs_version(self, analysis: Analysis) -> Hashable:
        """Changes whenever a file does that a solve is expected to read."""
        paths = files_named(analysis.pair, analysis.files.script.path)
        stamps = {(path, stamp_of(path)) for path in paths}
        return frozenset({*stamps, *self.unsaved_inputs(analysis.files).items()})

    def last_plan(self, files: PairFiles) -> Plan | None:
        return self._results_of(files).plan

    def record_plan(self, files: PairFiles, plan: Plan) -> None:
        self._results_of(files).plan = plan
        self._analyses.clear()

    def record_opinion(
        self, judged: Analysis, name: str, findings: list[Finding], readings: Mapping[str, str]
    ) -> None:
        mark = fingerprint(judged.pair, judged.pair.by_id[name])
        self._results_of(judged.files).opinions[name] = _Opinion(mark, findings, readings.get(name))
        self._analyses.clear()

    def _results_of(self, files: PairFiles) -> _JobResults:
        key = files.problem.identity
        if key not in self._results:
            self._results[key] = _JobResults(saved_plan(files.problem.path))
        return self._results[key]

    def _root_of(self, path: Path) -> Path:
        folders = [folder for folder in self._folders() if path.is_relative_to(folder)]
        return min(folders, key=lambda folder: len(folder.parts)) if folders else root_for(path)

    def _of(self, document: Document) -> Analysis | None:
        for analysis, dependencies in self._analyses.values():
            files = analysis.files
            is_half = document in (files.problem, files.script)
            if is_half and dependencies == self._dependencies(files):
                return analysis
        if is_problem(document.path):
            return self._of_problem(document)
        return self._of_script(document)

    def _of_problem(self, problem: Document) -> Analysis:
        root, path = self._root_of(problem.path), problem.path.with_suffix(".py")
        try:
            path = script_path_for(problem.path, read_problem(problem.text), root)
            return self._analyse(PairFiles(problem, self.documents.get(path), root))
        except OptmdError as error:
            return self._analyse(PairFiles(problem, Document(path, exists=False), root, str(error)))

    def _of_script(self, script: Document) -> Analysis | None:
        if script.path.suffix != ".py" or "# opt" not in script.text:
            return None
        read, root = read_script(script.text), self._root_of(script.path)
        if path := problem_path_for(script.path, read, root):
            try:
                analysis = self._of(self.documents.get(path))
                # An unsaved `script:` line may have just pointed the problem elsewhere.
                return analysis if analysis and analysis.files.script is script else None
            except OptmdError as error:
                why = str(error)
        elif (path := script.path.parent / (read.problem_path or "")).exists():
            return None
        else:
            why = f"{path.name} is gone, so nothing checks this script. Restore it, or link again."
        return self._analyse(PairFiles(Document(path, exists=False), script, root, why))

    def _analyse(self, files: PairFiles) -> Analysis:
        files = replace(files, unsaved=_data_among(self.documents.unsaved()))
        # The texts as they were read, since another program may have written one just now.
        dependencies = self._dependencies(files)._replace(unsaved=files.unsaved)
        if not files.error:
            dependencies = dependencies._replace(files=[files.problem, files.script])
        pair = join(files.pair.problem, files.pair.script) if dependencies.awaited else files.pair
        checked = Analysis(files, pair, _findings(files, pair, dependencies.awaited))
        analysis = self._with_results(checked, dependencies.plan_is_current)
        self._analyses[files.problem.path, files.script.path] = analysis, dependencies
        return analysis

    def _dependencies(self, files: PairFiles) -> _Dependencies:
        paths = (files.problem.path, files.script.path)
        unsaved, plan = self.documents.unsaved(), self.last_plan(files)
        return _Dependencies(
            [self._current(path) for path in paths],
            [stamp_of(path.parent) for path in paths],
            getattr(files.pair.evaluator.load, "version", None),
            _data_among(unsaved),
            self._large_data.awaited(files),
            bool(plan and plan.is_for(files, unsaved)),
        )

    def _current(self, path: Path) -> Document | Stamp | None:
        try:
            return self.documents.get(path)
        except OptmdError:
            return stamp_of(path)

    def _with_results(self, analysis: Analysis, plan_is_current: bool) -> Analysis:
        results, pair = self._results_of(analysis.files), analysis.pair
        answer = results.plan.answer if results.plan and plan_is_current else None
        findings = [*analysis.findings, *(findings_of(answer, pair) if answer else ())]
        readings: dict[str, str] = {}
        for name, opinion in results.opinions.items():
            anchor = pair.by_id.get(name)
            if anchor and fingerprint(pair, anchor) == opinion.fingerprint:
                findings += [
                    replace(finding, problem_span=anchor.span, script_span=anchor.block.code_span)
                    for finding in opinion.findings
                    if finding.code not in (f.code for f in analysis.findings if f.anchor == name)
                ]
                readings |= {name: opinion.reading} if opinion.reading else {}
        return replace(analysis, findings=findings, answer=answer, readings=readings)


def _data_among(texts: Mapping[Path, str]) -> dict[Path, str]:
    return {path: text for path, text in texts.items() if path.suffix.lower() in DATA_SUFFIXES}


def _findings(files: PairFiles, pair: Pair, awaited: list[str]) -> list[Finding]:
    if files.error:
        top = None if files.problem.exists else pair.script.header_line or Span(0, 0)
        return [Finding("unusable-file", "error", files.error, script_span=top)]
    if awaited:
        message = f"Reading {', '.join(awaited)}. What rests on it is not checked yet."
        return [*check(pair), Finding("reading-data", "information", message)]
    return check(pair)
