"""Finds the pair that a file belongs to, and analyses it again only when something has changed."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from optmd.checks.digests import fingerprint
from optmd.checks.finding import Finding
from optmd.checks.run import check
from optmd.data.files import DATA_SUFFIXES
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.link.join import join
from optmd.lsp.analysis import Analysis, Sources
from optmd.lsp.documents import Document, Documents, Stamp, identity, stamp_of
from optmd.lsp.large_data import LargeData
from optmd.lsp.plans import Plan, kept
from optmd.problem.read import read_problem
from optmd.script.reader.read import read_script
from optmd.solver.findings import findings_of
from optmd.text import Span
from optmd.workspace.pairs import is_problem, problem_path_for, root_for, script_path_for


class Opinion(NamedTuple):
    fingerprint: int  # Of the anchor when it was given.
    findings: list[Finding]
    reading: str | None


@dataclass
class Results:
    """What slow work has found about a pair."""

    plan: Plan | None = None
    opinions: dict[str, Opinion] = field(default_factory=dict)


class _Surroundings(NamedTuple):
    """Everything outside an analysis whose change would outdate it."""

    files: list[Document | Stamp | None]
    folders: list[Stamp | None]  # A file that is renamed into one may become the partner.
    data: Hashable
    unsaved: Mapping[Path, str]
    awaited: list[str]
    plan_is_current: bool


class _Entry(NamedTuple):
    analysis: Analysis
    pair: Pair  # With its data files, even while the analysis does without them.
    surroundings: _Surroundings


class Pairs:
    def __init__(self, documents: Documents, folders: Callable[[], Iterable[Path]]) -> None:
        self._documents = documents
        self._folders = folders
        self._analyses: dict[tuple[Path, Path], _Entry] = {}
        self._results: dict[str, Results] = {}
        self._large_data = LargeData()
        self.on_show: Path | None = None  # The problem that the panel last asked for.

    def of(self, document: Document) -> Analysis | None:
        """None for a file that is not half of a pair."""
        for analysis, pair, surroundings in self._analyses.values():
            is_half = document in (analysis.problem, analysis.script)
            if is_half and surroundings == self._surroundings(analysis.sources, pair):
                return analysis
        if is_problem(document.path):
            return self._of_problem(document)
        return self._of_script(document)

    def open(self) -> list[Analysis]:
        """Those with a file in the editor. The others are forgotten."""
        found = [self.of(document) for document in self._documents.buffers.values()]
        wanted = [*found, self.shown()]
        self._analyses = {
            key: each for key, each in self._analyses.items() if each.analysis in wanted
        }
        return [entry.analysis for entry in self._analyses.values() if entry.analysis in found]

    def shown(self) -> Analysis | None:
        """The panel's pair, which is followed even when neither of its files is open."""
        try:
            return self.of(self._documents.get(self.on_show)) if self.on_show else None
        except OptmdError:
            return None

    def results(self, analysis: Analysis) -> Results:
        return self._results_of(analysis.problem.path)

    def _results_of(self, problem: Path) -> Results:
        key = identity(problem)
        if key not in self._results:
            self._results[key] = Results(kept(problem))
        return self._results[key]

    def record_plan(self, problem: Path, plan: Plan) -> None:
        self._results_of(problem).plan = plan
        self._analyses.clear()

    def record_opinion(
        self, judged: Analysis, anchor: str, findings: list[Finding], readings: Mapping[str, str]
    ) -> None:
        mark = fingerprint(judged.pair, judged.pair.by_id[anchor])
        self.results(judged).opinions[anchor] = Opinion(mark, findings, readings.get(anchor))
        self._analyses.clear()

    def root_of(self, path: Path) -> Path:
        folders = [folder for folder in self._folders() if path.is_relative_to(folder)]
        return min(folders, key=lambda folder: len(folder.parts)) if folders else root_for(path)

    def _of_problem(self, problem: Document) -> Analysis:
        root, path = self.root_of(problem.path), problem.path.with_suffix(".py")
        try:
            path = script_path_for(problem.path, read_problem(problem.text), root)
            return self._analyse(Sources(problem, self._documents.get(path), root))
        except OptmdError as error:
            script = self._documents.made_up(path, None)
            return self._analyse(Sources(problem, script, root, trouble=str(error)))

    def _of_script(self, script: Document) -> Analysis | None:
        if script.path.suffix != ".py" or "# opt" not in script.text:
            return None
        read, root = read_script(script.text), self.root_of(script.path)
        if path := problem_path_for(script.path, read, root):
            try:
                analysis = self.of(self._documents.get(path))
            except OptmdError as error:
                problem = self._documents.made_up(path, None)
                return self._analyse(Sources(problem, script, root, trouble=str(error)))
            # An unsaved `script:` line may have just pointed the problem elsewhere.
            return analysis if analysis and analysis.script is script else None
        path = script.path.parent / (read.problem_path or "")
        if path.exists():
            return None
        trouble = f"{path.name} is gone, so nothing checks this script. Restore it, or link again."
        return self._analyse(Sources(self._documents.made_up(path, None), script, root, trouble))

    def _analyse(self, sources: Sources) -> Analysis:
        sources = replace(sources, unsaved=_data_among(self._documents.unsaved()))
        pair = sources.open()
        surroundings = self._surroundings(sources, pair)
        if not sources.trouble:
            # As they were read, since another program may have written one just now.
            surroundings = surroundings._replace(files=[sources.problem, sources.script])
        surroundings = surroundings._replace(unsaved=sources.unsaved)
        ready = join(pair.problem, pair.script) if surroundings.awaited else pair
        findings = _findings(sources, ready, surroundings.awaited)
        analysis = self._with_results(
            Analysis(sources, ready, findings), surroundings.plan_is_current
        )
        key = sources.problem.path, sources.script.path
        self._analyses[key] = _Entry(analysis, pair, surroundings)
        return analysis

    def _surroundings(self, sources: Sources, pair: Pair) -> _Surroundings:
        paths = (sources.problem.path, sources.script.path)
        unsaved, plan = self._documents.unsaved(), self._results_of(sources.problem.path).plan
        return _Surroundings(
            [self._current(path) for path in paths],
            [stamp_of(path.parent) for path in paths],
            getattr(pair.evaluator.load, "version", None),
            _data_among(unsaved),
            self._large_data.awaited(sources, pair),
            bool(plan and plan.is_for(sources.problem.text, sources.script.text, unsaved)),
        )

    def _current(self, path: Path) -> Document | Stamp | None:
        try:
            return self._documents.get(path)
        except OptmdError:
            return stamp_of(path)

    def _with_results(self, analysis: Analysis, plan_is_current: bool) -> Analysis:
        results, pair = self.results(analysis), analysis.pair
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


def _data_among(files: Mapping[Path, str]) -> dict[Path, str]:
    return {path: text for path, text in files.items() if path.suffix.lower() in DATA_SUFFIXES}


def _findings(sources: Sources, pair: Pair, awaited: list[str]) -> list[Finding]:
    if sources.trouble:
        top = None if sources.problem.exists else pair.script.header_line or Span(0, 0)
        return [Finding("unusable-file", "error", sources.trouble, script_span=top)]
    if awaited:
        message = f"Reading {', '.join(awaited)}. What rests on it is not checked yet."
        return [*check(pair), Finding("reading-data", "information", message)]
    return check(pair)
