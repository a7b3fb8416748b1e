"""The two files of a pair as texts, read from disk or from an editor's buffers."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from optmd.actions.editing.proposal import Proposal
from optmd.data.files import DataFiles
from optmd.link.anchors import Pair
from optmd.link.join import join
from optmd.text import Edit, Lines
from optmd.workspace.files import read_text, write_text
from optmd.workspace.merge import edits_between, merged
from optmd.workspace.pairs import Opened, open_from_disk, open_pair, script_entry


def identity(path: Path) -> str:
    """A key that is the same for every spelling of a file, through links and in any letter case."""
    return os.path.normcase(os.path.realpath(path))


@dataclass(frozen=True, eq=False)
class Document:
    """One version of a file. A file that does not exist has the empty text."""

    path: Path
    text: str = ""
    exists: bool = True
    version: int | None = None  # The editor's number for it; None unless it is open there.

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_text(path)
        return cls(path, text or "", exists=text is not None)

    @property
    def is_open(self) -> bool:
        return self.version is not None

    @property
    def identity(self) -> str:
        return identity(self.path)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)


class NewText(NamedTuple):
    """A change to a file: the version that it starts from, and the text that it leads to."""

    document: Document
    text: str

    def edits(self) -> list[Edit]:
        return edits_between(self.document.text, self.text)

    def merged_into(self, later: Document) -> "NewText":
        """The same change to a later version. Where both changed a paragraph, that version wins."""
        return NewText(later, merged(self.document.text, self.text, later.text))

    def write(self) -> None:
        document = self.document
        write_text(document.path, document.text if document.exists else None, self.text)


@dataclass(frozen=True, eq=False, repr=False)
class PairFiles:
    """One version of a problem and its script. Another thread needs a copy: `replace(files)`."""

    problem: Document
    script: Document
    root: Path  # The workspace, which the script and its data must lie in.
    error: str | None = None  # Why one of the two cannot be found or read.
    unsaved: Mapping[Path, str] = field(default_factory=dict)  # Data files, as an editor has them.

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads the pair from disk, given the path of either file."""
        opened = open_from_disk(path)
        problem = Document(opened.problem_path, opened.pair.problem.text)
        script = Document(opened.script_path, opened.pair.script.text, opened.has_script)
        files = cls(problem, script, opened.root)
        vars(files)["pair"] = opened.pair  # It need not be joined again.
        return files

    @cached_property
    def pair(self) -> Pair:
        problem, script = self.problem, self.script
        pair = open_pair(problem.path, problem.text, script.text, self.root, script.path)
        if self.unsaved and isinstance(load := pair.evaluator.load, DataFiles):
            load = replace(load, unsaved=self.unsaved)
            return join(pair.problem, pair.script, load, pair.history)
        return pair

    @property
    def opened(self) -> Opened:
        return Opened(self.problem.path, self.script.path, self.root, self.pair, self.script.exists)

    @property
    def script_entry(self) -> str:
        """The line of front matter by which the problem would name this script."""
        return script_entry(self.problem.path, self.script.path)

    def changes(self, proposal: Proposal) -> list[NewText]:
        texts = (self.problem, proposal.problem), (self.script, proposal.script)
        return [NewText(old, new) for old, new in texts if new is not None and new != old.text]

    def after(self, proposal: Proposal) -> Self:
        """The pair with the proposal's texts, and without any edit that was made meanwhile."""
        texts = dict(self.changes(proposal))
        problem, script = (
            replace(document, text=texts.get(document, document.text))
            for document in (self.problem, self.script)
        )
        return replace(self, problem=problem, script=script)
