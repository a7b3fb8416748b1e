"""Findings as each file's reader sees them: the planner gets no ids, and hears each thing once."""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from optmd.api.analysis import Analysis
from optmd.caching import cached_on_owner
from optmd.checks.finding import Finding
from optmd.findings import CAUSED_BY_A_MISSING_BLOCK
from optmd.language.lists import shortened
from optmd.link.anchors import Pair

# What a sentence is most likely to be asked about comes first.
KINDS = ("constraint", "objective", "variable", "definition", "parameter")
RULES = KINDS[:2]
SHOWN_NOTES = 4
_ACTIONS = {
    "`optmd sync`": "Sync",
    "`optmd verify`": "“Verify with the LLM”",
    "`optmd link`": "“Link an Existing Script”",
}
_NAME = re.compile(r"(?:the block )?`(\w+)(?:\[([^`]*)\])?`|(?<![\w`./])\w+_\w+(?![\w`(\[]|\.\w)")


class Notice(NamedTuple):
    """A finding, with its message in one reader's words."""

    finding: Finding
    message: str
    ids: tuple[str, ...]  # The blocks that it speaks for, the finding's own first.


def for_modeller(findings: Iterable[Finding]) -> list[Notice]:
    return [Notice(f, _with_actions(f.message), (f.anchor,) if f.anchor else ()) for f in findings]


@cached_on_owner
def for_planner(analysis: Analysis) -> list[Notice]:
    """A rule and its parameters share a sentence, so a change to it is one notice for them all."""
    pair, findings = analysis.pair, analysis.findings
    lost = [
        sentence.span
        for finding in findings
        if finding.change and finding.code == "missing-block"
        for sentence in finding.change.sentences
    ]
    groups: dict[Hashable, list[Notice]] = {}
    for notice in for_modeller(findings):
        finding, span = notice.finding, notice.finding.problem_span
        is_side_effect = finding.code in CAUSED_BY_A_MISSING_BLOCK
        if is_side_effect and span and any(map(span.overlaps, lost)):
            continue
        message = _message(pair, finding)
        key: Hashable = len(groups)
        if finding.code == "stale-passage":
            key = (span, message)
        elif finding.code == "stray-change" and not (finding.anchor or finding.change):
            key = finding.script_span  # One line of code may touch every parameter.
        groups.setdefault(key, []).append(notice._replace(message=message))
    notices = []
    for group in groups.values():
        if group[1:]:
            group.sort(key=lambda each: [KINDS.index(pair.by_id[n].kind) for n in each.ids])
        ids = dict.fromkeys(name for each in group for name in each.ids)
        notices.append(group[0]._replace(ids=tuple(ids)))
    return notices


def rank_of(pair: Pair, notice: Notice) -> tuple[bool, ...]:
    """Errors come first, then a change that waits for an answer, then rules, then their numbers."""
    finding = notice.finding
    anchor = pair.by_id.get(finding.anchor or "")
    return (
        not finding.serious,
        finding.severity != "error",
        finding.code != "proposed-change",
        bool(anchor and anchor.kind not in RULES),
    )


def _message(pair: Pair, finding: Finding) -> str:
    anchor, own = pair.by_id.get(finding.anchor or ""), None
    if anchor and (anchor.kind in RULES or finding.topic == "change"):
        own = anchor.id
    elif finding.change and finding.code == "missing-block":
        own = finding.change.old[0].key
    message = in_words(pair, finding.message, own)
    if anchor and finding.code == "stale-passage" and anchor.seal and not anchor.seal.holds:
        message += " The code has been edited too."
    return message


def in_words(pair: Pair, message: str, own: str | None = None) -> str:
    """Replaces ids and terminal commands with the planner's words for them.

    `own` is the block that the reader is looking at, which needs no name.
    """

    def replaced(match: re.Match[str]) -> str:
        name, key = match[1] or match[0], match[2]
        if match[1] and name == own:
            return "the code" if match.start() else "The code"
        if name not in pair.by_id and name not in pair.script.symbols:
            return match[0]
        if not match[1]:  # With no backticks, it may be a word that the problem itself uses.
            return name if name in pair.problem.text else spaced(name)
        return f"“{spaced(name)}”" + (f" for {key}" if key else "")

    return _NAME.sub(replaced, _with_actions(message))


def spaced(name: str) -> str:
    return name.replace("_", " ").strip()


def joined_notes(notes: Sequence[str]) -> str:
    """One message of the first few notes, which counts the rest."""
    return shortened(notes, SHOWN_NOTES, " ")


def _with_actions(message: str) -> str:
    for command, action in _ACTIONS.items():
        message = message.replace(command, action)
    return message
