"""Runs the rules. One that fails or cannot evaluate its block leaves the others standing."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from types import ModuleType

from optmd.checks.catalogue import rules_with
from optmd.checks.finding import Finding
from optmd.checks.guard import guarded
from optmd.checks.memo import per_anchor
from optmd.link.anchors import Anchor, Pair

_SEVERITIES = ("error", "warning", "information", "hint")


def check(pair: Pair) -> list[Finding]:
    """Every finding, the gravest first and then in the order of the problem."""
    return _findings(pair, pair.anchors)


def check_anchors(pair: Pair, ids: Iterable[str]) -> list[Finding]:
    wanted = set(ids)
    anchors = [anchor for anchor in pair.anchors if anchor.id in wanted]
    return [finding for finding in _findings(pair, anchors) if finding.anchor in wanted]


def _findings(pair: Pair, anchors: Iterable[Anchor]) -> list[Finding]:
    found = [f for rule in rules_with("check_pair") for f in guarded(rule.check_pair, pair)]
    for anchor in anchors:
        if not (anchor.accepted or anchor.stale or anchor.block.unreadable):
            found += _of_anchor(pair, anchor)
    # A block that is known to be wrong needs no second warning that it was edited.
    objected = {finding.anchor for finding in found if finding.objects}
    found = [f for f in found if f.code != "broken-seal" or f.anchor not in objected]
    placed = (_placed(pair, finding) for finding in found if not _is_waived(pair, finding))
    return sorted(
        placed,
        key=lambda f: (_SEVERITIES.index(f.severity), f.problem_span or (), f.script_span or ()),
    )


def _of_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    """Only silence is remembered: a finding holds offsets, which any edit may move."""
    plain, in_context = _rules_for(anchor.kind)
    quiet = _quiet_rules(pair, anchor)
    for rule in plain:
        if rule not in quiet:
            yield from _attempt(rule, rule, quiet, pair, anchor)
    for rule in in_context:
        key = (rule, *guarded(lambda: [rule.context(pair, anchor)]))  # noqa: B023
        if key not in quiet:
            yield from _attempt(rule, key, quiet, pair, anchor)


def _attempt(
    rule: ModuleType, key: Hashable, quiet: set[Hashable], pair: Pair, anchor: Anchor
) -> list[Finding]:
    found = guarded(rule.check_anchor, pair, anchor)
    if not found:
        quiet.add(key)
    return [finding if finding.anchor else replace(finding, anchor=anchor.id) for finding in found]


@per_anchor
def _quiet_rules(pair: Pair, anchor: Anchor) -> set[Hashable]:
    return set()


@cache
def _rules_for(kind: str) -> tuple[list[ModuleType], list[ModuleType]]:
    rules = [rule for rule in rules_with("check_anchor") if kind in getattr(rule, "KINDS", [kind])]
    in_context = [rule for rule in rules if hasattr(rule, "context")]
    return [rule for rule in rules if rule not in in_context], in_context


def _is_waived(pair: Pair, finding: Finding) -> bool:
    """Accepting a block answers what was said against it, but not a later change to its text."""
    anchor = pair.by_id.get(finding.anchor or "")
    return bool(anchor and anchor.accepted and not anchor.stale and finding.severity != "error")


def _placed(pair: Pair, finding: Finding) -> Finding:
    anchor = pair.by_id.get(finding.anchor or "")
    if anchor is None:
        return finding
    return replace(
        finding,
        problem_span=finding.problem_span or anchor.span,
        script_span=finding.script_span or anchor.block.code_span,
    )
