"""The lines at the foot of a script that record what the pair held when it was last checked.

Each thing has its own line, so that a finding can name it and two branches merge.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

Subject = Literal["block", "proposal", "text", "table", "row", "code", "file"]
SUBJECTS: tuple[Subject, ...] = get_args(Subject)
HEADING = "# optmd: sealed -- What the pair held when it was last checked. optmd keeps these lines."


class Record(NamedTuple):
    """`# optmd: SUBJECT KEY [name=value]... [-- note]`."""

    subject: Subject
    key: str
    fields: tuple[tuple[str, str], ...] = ()
    note: str = ""

    def get(self, name: str) -> str:
        return next((value for key, value in self.fields if key == name), "")

    def listed(self, name: str) -> list[str]:
        return [each for each in self.get(name).split(",") if each]

    def with_fields(self, **changed: str) -> "Record":
        """An empty value takes the field out."""
        fields = dict(self.fields) | changed
        return self._replace(fields=tuple((key, value) for key, value in fields.items() if value))


@dataclass(frozen=True)
class PairSeal:
    records: tuple[Record, ...] = ()

    @cached_property
    def by_subject(self) -> Mapping[Subject, list[Record]]:
        groups = defaultdict(list)
        for record in self.records:
            groups[record.subject].append(record)
        return groups

    @cached_property
    def blocks(self) -> Mapping[str, Record]:
        return {record.key: record for record in self.by_subject["block"]}

    @cached_property
    def proposals(self) -> Mapping[str, Record]:
        return {record.key: record for record in self.by_subject["proposal"]}
