"""The script has nothing to minimise or maximise."""

from collections.abc import Iterator

from optmd.algebra import tree
from optmd.checks.finding import Finding
from optmd.checks.lookups import all_statements, declarations
from optmd.checks.matching.passage_context import text_index_of
from optmd.language.goals import goals_of
from optmd.link.anchors import Pair
from optmd.text import Span


def check_pair(pair: Pair) -> Iterator[Finding]:
    script = pair.script
    if script.obstacle or not pair.anchors or any(a.kind == "objective" for a in pair.anchors):
        return
    if any(map(_sets_a_cost, [*all_statements(pair), *declarations(pair)])):
        return
    asking = (s for s in pair.problem.sentences if goals_of(text_index_of(pair).phrase(s)))
    sentence = next((s for s in asking if s.kind == "prose"), None)
    message = "The script has no objective, so the solver may return any plan that is allowed."
    if sentence is None:
        message += " Say what to minimise or maximise."
    where = sentence.span if sentence else Span(0, 0)
    yield Finding("no-objective", "warning", message, None, where, script.header_line or Span(0, 0))


def _sets_a_cost(statement: tree.Statement) -> bool:
    match statement:
        case tree.Objective() | tree.Setting(attribute="Obj") | tree.Declare(obj=tree.Expr()):
            return True
    return False
