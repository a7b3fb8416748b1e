"""A label that the problem has and the script lacks, or the other way round.

One renamed row upsets every parameter of its table and every rule that looks it up, so blocks that
miss the same labels share one finding: `missing-row`, `wrong-value` or `would-raise`.
"""

from collections.abc import Iterator
from dataclasses import replace

from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.variables import as_tuple
from optmd.checks.exact.would_raise import is_a_lookup, stopping
from optmd.checks.finding import Finding, Repair
from optmd.checks.guard import guarded
from optmd.checks.lookups import in_english
from optmd.checks.memo import remembered
from optmd.checks.structure.expansion import failures
from optmd.checks.structure.passage import Text
from optmd.checks.structure.shape import axes_of
from optmd.language.lists import few, listing
from optmd.link.anchors import Anchor, Pair
from optmd.link.tracing.entries import Position, Trace, Traced
from optmd.link.tracing.values import is_from_its_table, traces_of, was_copied
from optmd.script.edit.literals import tree_of

_MOST_NAMED = 4


def check_pair(pair: Pair) -> Iterator[Finding]:
    groups: list[tuple[set[str], set[Anchor]]] = []
    for anchor in pair.anchors:
        is_readable = not (anchor.stale or anchor.block.unreadable)
        if is_readable and (labels := _unmatched(pair, anchor)):
            alike = [group for group in groups if group[0] & labels]
            groups = [group for group in groups if group not in alike]
            groups.append(
                (set(labels).union(*(g[0] for g in alike)), {anchor}.union(*(g[1] for g in alike)))
            )
    for _, members in groups:
        yield from _finding(pair, [anchor for anchor in pair.anchors if anchor in members])


def is_surplus(traced: Traced) -> bool:
    """The table has no place for the entry."""
    return traced.status == "wrong" and not traced.stated


@remembered
def _unmatched(pair: Pair, anchor: Anchor) -> frozenset[str]:
    return frozenset(map(str, guarded(_labels, pair, anchor)))


def _labels(pair: Pair, anchor: Anchor) -> Iterator[object]:
    for trace in _traces(pair, anchor):
        known = {part for each in trace.traced if not is_surplus(each) for part in _key(each)}
        keys = [
            *map(_key, _surplus(trace)),
            *(name.split(", ") for name in _lacking(anchor, trace)),
        ]
        for key in keys:
            yield from [part for part in key if part not in known] or [", ".join(key)]
    for error in _lookups(pair, anchor):
        sought, base = as_tuple(error.key), getattr(error.node, "base", None)
        axes = axes_of(pair).of_symbol(base.id) if isinstance(base, tree.Name) else ()
        unknown = [
            part for part, axis in zip(sought, axes, strict=False) if part not in axis.labels
        ]
        yield from unknown or [", ".join(map(str, sought))]


def _key(traced: Traced) -> list[str]:
    """A member of a list is its own label."""
    key, value = traced.entry.key, traced.entry.value
    labels = [str(part) for part in key if not isinstance(part, Position)]
    return [*labels, str(value)] if key and isinstance(key[-1], Position) else labels


def _traces(pair: Pair, anchor: Anchor) -> list[Trace]:
    traces = traces_of(pair, anchor) if anchor.kind == "parameter" else []
    # A half-typed cell has a finding of its own.
    return [trace for trace in traces if not (trace.fault and was_copied(anchor))]


def _surplus(trace: Trace) -> list[Traced]:
    return list(filter(is_surplus, trace.traced)) if trace.source == "table" else []


def _lacking(anchor: Anchor, trace: Trace) -> list[str]:
    is_on_purpose = trace.may_be_a_part and not was_copied(anchor) and not _surplus(trace)
    return [] if is_on_purpose else [label for label, _ in trace.missing]


def _lookups(pair: Pair, anchor: Anchor) -> list[EvaluationError]:
    errors = failures(pair, anchor, "missing-key")
    return [error for error in errors if is_a_lookup(error) and stopping(pair, anchor, error)]


def _finding(pair: Pair, anchors: list[Anchor]) -> Iterator[Finding]:
    found = [f for a in anchors for trace in _traces(pair, a) for f in _of_trace(pair, a, trace)]
    stops = [(a, stopping(pair, a, error)) for a in anchors for error in _lookups(pair, a)[:1]]
    if found:
        # It goes on a block whose seal will not hide it.
        found.sort(key=lambda f: (not f.is_proved, pair.by_id[f.anchor or ""].sealed))
        first, *rest = found
        repairs = [f.repair for f in found if f.repair and f.is_proved == first.is_proved]
        if first.repair:
            swaps = tuple(swap for repair in repairs for swap in repair.swaps)
            first = replace(first, repair=replace(first.repair, swaps=swaps))
        message = first.message + _also("The same goes for", {f.anchor for f in rest}, first, pair)
        message += _also("The script would stop in", {a.id for a, _ in stops}, first, pair)
        first = replace(first, message=message)
        if stops:
            # It is certain that something is amiss, but not always which side is right.
            repair = first.repair if first.is_proved else None
            first = replace(first, severity="error", is_proved=True, repair=repair)
        yield first
    elif stops and (stop := stops[0][1]):
        stop = replace(stop, anchor=stops[0][0].id)
        also = _also("The same goes for", {anchor.id for anchor, _ in stops}, stop, pair)
        yield replace(stop, message=stop.message + also)


def _also(lead: str, ids: set[str | None], finding: Finding, pair: Pair) -> str:
    names = [f"`{a.id}`" for a in pair.anchors if a.id in ids and a.id != finding.anchor]
    shown = names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], "more"]
    return f" {lead} {listing(shown)}." if names else ""


def _of_trace(pair: Pair, anchor: Anchor, trace: Trace) -> Iterator[Finding]:
    surplus, lacking = _surplus(trace), _lacking(anchor, trace)
    is_proved, name = is_from_its_table(pair, anchor, trace), trace.define.name
    if not (is_proved or surplus) and all(_may_be_ruled_out(pair, label) for label in lacking):
        return
    if not (surplus or lacking) or not (trace.source == "table" or in_english(pair, anchor)):
        return
    told = []
    if surplus:
        labels = few(dict.fromkeys(", ".join(_key(each)) for each in surplus))
        told.append(f"`{name}` has {labels}, which the table lacks.")
    if lacking:
        told.append(f"The {trace.source} has {few(lacking)}, which `{name}` lacks.")
    title = "Use the table's labels" if surplus else f"Add what the {trace.source} has"
    swaps = () if trace.expected is None else ((trace.define.value, tree_of(trace.expected)),)
    yield Finding(
        "wrong-value" if surplus else "missing-row",
        "warning",
        " ".join(told),
        anchor.id,
        trace.missing[0][1] if lacking else surplus[0].span,
        repair=Repair(title, swaps) if swaps else None,
        is_proved=is_proved,
    )


def _may_be_ruled_out(pair: Pair, label: str) -> bool:
    """A sentence names it that no rule implements, as "the Leeds road is closed" may be."""
    rules = (anchor for anchor in pair.anchors if anchor.kind in ("constraint", "objective"))
    implemented = {sentence for anchor in rules for sentence in anchor.sentences}
    prose = (s for s in pair.problem.sentences if s.kind == "prose" and s not in implemented)
    parts = label.split(", ")
    return not label.isdigit() and any(all(map(Text(s.text).has_label, parts)) for s in prose)
