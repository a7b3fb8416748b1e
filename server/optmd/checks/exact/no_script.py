"""A problem with no script, or with one that has no markers."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    if pair.anchors or pair.script.obstacle or pair.problem.obstacle:
        return
    first = next((s for s in pair.problem.sentences if s.kind != "heading"), None)
    if first is None:
        message = "This file states no problem yet. Write the decisions, the rules and the goal."
    elif pair.script.text.strip():
        message = "The script has no markers, so nothing is checked. Adopt it with `optmd link`."
    else:
        message = "This problem has no script yet. Save it in the editor, or run `optmd sync`."
    yield Finding("no-script", "warning", message, problem_span=first.span if first else None)
