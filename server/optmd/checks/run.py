"""Runs the rules. One that fails or cannot evaluate its block leaves the others standing."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from types import ModuleType

from optmd.checks.catalogue import rules_with
from optmd.checks.finding import Finding
from optmd.checks.guard import guarded
from optmd.checks.memo import remembered
from optmd.checks.overruling import is_overruled
from optmd.findings import CAUSED_BY_AN_UNCLEAR_NUMBER_OR_COLUMN, UNUSED_SYMBOLS
from optmd.link.anchors import Anchor, Pair

_SEVERITIES = ("error", "warning", "information", "hint")


def check(pair: Pair) -> list[Finding]:
    """Every finding, the gravest first and then in the order of the problem."""
    return _shown(pair, all_findings(pair))


def all_findings(pair: Pair) -> list[Finding]:
    """With those that have been overruled, or that another makes needless."""
    return _findings(pair, pair.anchors)


def check_anchors(pair: Pair, ids: Iterable[str]) -> list[Finding]:
    wanted = set(ids)
    anchors = [anchor for anchor in pair.anchors if anchor.id in wanted]
    return [
        finding for finding in _shown(pair, _findings(pair, anchors)) if finding.anchor in wanted
    ]


def _findings(pair: Pair, anchors: Iterable[Anchor]) -> list[Finding]:
    found = [f for rule in rules_with("check_pair") for f in guarded(rule.check_pair, pair)]
    for anchor in anchors:
        if not (anchor.stale or anchor.block.unreadable):
            found += _of_anchor(pair, anchor)
    return [_placed(pair, finding) for finding in found]


def _shown(pair: Pair, found: list[Finding]) -> list[Finding]:
    found = [finding for finding in found if not is_overruled(pair, finding)]
    return sorted(
        _without_repeats(found),
        key=lambda f: (_SEVERITIES.index(f.severity), f.problem_span or (), f.script_span or ()),
    )


def _of_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for rule in _rules_with_findings(pair, anchor):
        for finding in guarded(rule.check_anchor, pair, anchor):
            yield finding if finding.anchor else replace(finding, anchor=anchor.id)


@remembered
def _rules_with_findings(pair: Pair, anchor: Anchor) -> list[ModuleType]:
    """The findings themselves are not remembered: they hold offsets, which any edit may move."""
    return [rule for rule in _rules_for(anchor.kind) if guarded(rule.check_anchor, pair, anchor)]


@cache
def _rules_for(kind: str) -> list[ModuleType]:
    return [rule for rule in rules_with("check_anchor") if kind in getattr(rule, "KINDS", [kind])]


def _without_repeats(found: list[Finding]) -> Iterator[Finding]:
    """Where something is known to be wrong, there is no need to say too that it has changed."""
    wrong = [finding for finding in found if finding.is_mismatch and not finding.change]
    objected = {finding.anchor for finding in wrong}
    numbers = [f.problem_span for f in found if f.code == "ambiguous-number" and f.problem_span]
    of_columns = [f.change for f in found if f.change and f.code == "changed-columns"]
    headers = {
        sentence.span
        for change in of_columns
        for sentence in change.sentences
        if sentence.kind == "table"
    }
    is_waiting = any(finding.code == "proposed-change" for finding in found)
    for finding in found:
        change, span = finding.change, finding.problem_span
        if finding.code == "broken-seal":
            is_repeat = finding.anchor is not None and finding.anchor in objected
        elif change and finding.code == "stray-change":
            is_repeat = len(change.new) == 1 and any(
                f.anchor is None
                and f.script_span
                and change.script_span
                and f.script_span.overlaps(change.script_span)
                for f in wrong
            )
        elif finding.code in CAUSED_BY_AN_UNCLEAR_NUMBER_OR_COLUMN and span:
            is_repeat = any(map(span.overlaps, numbers)) or (not change and span in headers)
            is_of_rows = change and change.old and change.old[0].subject == "table"
            is_repeat |= bool(change and is_of_rows and objected.intersection(change.anchors))
        else:
            # The change on offer may be what would use it.
            is_repeat = is_waiting and finding.code in UNUSED_SYMBOLS
        if not is_repeat:
            yield finding


def _placed(pair: Pair, finding: Finding) -> Finding:
    anchor = pair.by_id.get(finding.anchor or "")
    if anchor is None:
        return finding
    return replace(
        finding,
        problem_span=finding.problem_span or anchor.span,
        script_span=finding.script_span or anchor.block.code_span,
    )
