"""How a small LLM changes a model that exists: it sees the other lines, and writes one anew."""

import ast
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.algebra.evaluate import EvaluationError
from optmd.drafting.context import numbers_of
from optmd.drafting.draft import Draft, Extraction
from optmd.drafting.local.chat import LineWriter, choose_variables
from optmd.drafting.local.doubts import doubts_about
from optmd.drafting.local.draft_model import DraftLine, DraftModel
from optmd.drafting.local.drafts import DraftBuilder, variable_drafts
from optmd.drafting.local.extract import background_of, with_stated_domains
from optmd.drafting.local.facts import Fact, literal
from optmd.drafting.local.formula import (
    FormulaPart,
    is_same,
    names_in,
    parsed,
    parts_of,
    value_of,
    with_nodes,
)
from optmd.drafting.local.grammar import MOST_VARIABLES, Line, Shape, Variable, quotable
from optmd.language.mentions import affinity
from optmd.language.numbers import is_number
from optmd.language.words import stems_of_name
from optmd.link.anchors import Anchor, Pair
from optmd.llm.interface import Llm

_DOMAINS: dict[tree.Expr | None, str] = {
    None: "divisible",
    tree.Const("C"): "divisible",
    tree.Const("I"): "whole",
    tree.Const("B"): "yes/no",
}


@dataclass(frozen=True)
class _ExistingLine:
    """A block of the script, as the line that a small LLM would have written for it."""

    anchor: Anchor
    line: Line
    parameters: Mapping[FormulaPart, list[str]]

    def uses(self, names: Collection[str]) -> bool:
        return any(name in names for own in self.parameters.values() for name in own)


async def revise(
    llm: Llm, pair: Pair, wanted: Mapping[int, str], redo: Mapping[str, str]
) -> Extraction | None:
    """Drafts for the `wanted` sentences and the anchors to `redo`, each given with the reason.

    None where the script has indices or other things that the short lines cannot say.
    """
    variables = single_variables(pair)
    if not variables:
        return None
    names = [variable.name for variable in variables]
    existing = [each for anchor in pair.anchors if (each := _existing_line(pair, anchor, names))]
    known = {each.anchor.id for each in existing}
    kinds = {pair.by_id[name].kind for name in redo if name not in known}
    if not kinds <= {"parameter", "variable"}:
        return None
    again = [each for each in existing if each.anchor.id in redo or each.uses(redo)]
    revision = _Revision(llm, pair, variables, existing, again)
    if any(gap.sentence.number in wanted and not gap.cue for gap in revision.model.gaps()):
        # New rates may be those of something new to decide on, which then joins every sum.
        chosen = await choose_variables(llm, pair.problem)
        chosen.sort(key=lambda new: max(_overlap(new, old) for old in variables), reverse=True)
        if added := [new for new in chosen[len(variables) :] if new.name not in pair.by_id]:
            sums = (s for s in existing if len(names_in(parsed(s.line.formula), names)) > 1)
            again += [each for each in sums if each not in again]
            revision = _Revision(llm, pair, [*variables, *added], existing, again)
    await revision.write(wanted, redo)
    return revision.extraction(wanted, redo)


class _Revision:
    """Rewrites the lines in `again`, with the other existing lines as context."""

    def __init__(
        self,
        llm: Llm,
        pair: Pair,
        variables: list[Variable],
        existing: list[_ExistingLine],
        again: list[_ExistingLine],
    ) -> None:
        self.model = DraftModel(pair.problem, variables)
        self._pair = pair
        self._writer = LineWriter(llm, self.model)
        self._again = sorted(again, key=lambda each: not each.line.goal)
        self._kept: dict[DraftLine, _ExistingLine] = {}
        self._replaced: dict[DraftLine, _ExistingLine] = {}
        self._unwritten: list[DraftLine] = []
        for each in sorted(existing, key=lambda each: not each.line.goal):
            if each not in again:
                self.model.entries.append(self.model.read(each.line))
                self._kept[self.model.entries[-1]] = each

    async def write(self, wanted: Mapping[int, str], redo: Mapping[str, str]) -> None:
        for each in self._again:
            entry = await self._rewritten(each, redo.get(each.anchor.id, ""))
            self.model.entries.append(entry)
            self._replaced[entry] = each
        changed = {s for each in self._again if _has_changed(each) for s in each.anchor.sentences}
        sentences = [s for s in self._pair.problem.sentences if s.number in wanted or s in changed]
        await self._writer.fill([fact for fact in self.model.facts if fact.sentence in sentences])
        for sentence in sentences:
            if wanted.get(sentence.number) or sentence in self.model.unquoted_rules():
                self._writer.take(await self._writer.write(quote=sentence.text))

    async def _rewritten(self, old: _ExistingLine, objection: str) -> DraftLine:
        """A new line for a block; or its old one, if the LLM writes none that the text supports."""
        is_goal, before = bool(old.line.goal), self.model.read(old.line)
        quote = "" if is_goal else self._quote(old)
        shape: Shape = "goal" if is_goal else "rule"
        entry = await self._writer.write(shape, quote)
        doubt = ""
        if not _differ(entry, before) and objection and not _has_changed(old):
            second = await self._writer.write(shape, quote, (entry.line, objection))
            # Told that it is wrong, a small LLM changes something even when it was right.
            if set(second.facts) >= set(entry.facts) and _differ(second, entry):
                entry, doubt = second, "The LLM changed its reading when a rule objected."
        if is_goal or self.model.is_new(entry):
            entry = replace(entry, line=replace(entry.line, label=old.line.label))
        else:
            entry, doubt = before, doubt or "The LLM found no such rule in the text."
            self._unwritten.append(entry)
        if doubt:
            self._writer.doubts[entry] = doubt
        return entry

    def _quote(self, old: _ExistingLine) -> str:
        """The words of the text that a block's new line must start by quoting."""
        if focus := old.anchor.block.marker.attributes.get("focus"):
            return focus
        formula = parsed(old.line.formula)
        numbers = [value_of(node) for node, _ in parts_of(formula, self.model.names)]
        topic = dict.fromkeys(stems_of_name(old.line.label), 1.0)
        stating, used = old.anchor.sentences[-1], self.model.used

        def fit(fact: Fact) -> tuple[bool, bool, float]:
            is_owned = fact.owner in names_in(formula, self.model.names)
            likeness = affinity(topic, fact.topic) + is_owned + (fact.value in numbers)
            return fact not in used, bool(fact.cue), likeness

        own = [fact for fact in self.model.facts if fact.sentence == stating and fact.is_required]
        return max(own, key=fit).words if own else stating.text

    def extraction(self, wanted: Mapping[int, str], redo: Mapping[str, str]) -> Extraction:
        pair, model = self._pair, self.model
        model.variables, stating = with_stated_domains(pair.problem, list(model.variables))
        asked = not set(stating).isdisjoint(wanted)
        drafts = [
            draft
            for draft in variable_drafts(model, stating)
            if draft.id in redo or draft.id not in pair.by_id or asked
        ]
        builder = DraftBuilder(model, {*pair.by_id, *pair.script.symbols})
        touched = {*wanted, *numbers_of(each.anchor for each in self._again)}
        gaps = [gap for gap in model.gaps() if gap.sentence.number in touched]
        written = [entry for entry in model.entries if entry not in self._kept]
        doubts = doubts_about(model, written, self._writer.prompted, gaps)
        doubts |= self._writer.doubts
        for entry, each in self._kept.items():
            builder.keep(entry, each.parameters)
        for entry in model.entries:
            if old := self._replaced.get(entry):
                if entry in self._unwritten and redo.get(old.anchor.id) == "":
                    continue  # Asked for a blind reading, it must not hand the old code back.
                drafts += builder.drafts(
                    entry, doubts.get(entry, ""), old.anchor.id, old.parameters
                )
            elif entry not in self._kept:
                drafts += builder.drafts(entry, doubts.get(entry, ""))
        drafts += self._dropped({draft.id for draft in drafts})
        background = background_of(model, drafts)
        return Extraction(tuple(drafts), tuple(number for number in background if number in wanted))

    def _dropped(self, written: set[str]) -> list[Draft]:
        """Empty drafts for the parameters that only a replaced line used."""
        names = {n for each in self._again for own in each.parameters.values() for n in own}
        others = (anchor for anchor in self._pair.anchors if anchor.id not in written)
        unused = names.difference(
            written, *(tree.names_in(s) for a in others for s in a.block.statements)
        )
        return [Draft(name, (), "") for name in sorted(unused)]


def _differ(one: DraftLine, other: DraftLine) -> bool:
    return one.line.goal != other.line.goal or not is_same(one.formula, other.formula)


def _has_changed(existing: _ExistingLine) -> bool:
    """Whether its text or code has changed since its seal, so that the LLM is not at fault."""
    seal = existing.anchor.seal
    return bool(seal and seal.who and not seal.holds)


def _overlap(one: Variable, other: Variable) -> float:
    own, others = stems_of_name(one.name), stems_of_name(other.name)
    return len(own & others) / (len(own | others) or 1)


def single_variables(pair: Pair) -> list[Variable]:
    """The script's variables; none if any has indices or bounds, which short lines cannot say."""
    variables = []
    for name, symbol in pair.script.symbols.items():
        if isinstance(declared := symbol.statement, tree.Declare):
            vtype = declared.vtype
            is_plain = not (declared.sets or declared.lb or declared.ub) and vtype in _DOMAINS
            if not (is_plain and name.isidentifier() and symbol.block == name):
                return []
            variables.append(Variable(name, symbol.about or name, _DOMAINS[vtype]))
    return variables if len(variables) <= MOST_VARIABLES else []


def _existing_line(pair: Pair, anchor: Anchor, variables: list[str]) -> _ExistingLine | None:
    """The block as a short line with its parameters' values written in, if it can be one."""
    goal = ""
    match anchor.block.statements:
        case [tree.Objective(value, sense, position=None)]:
            goal, code = f"{sense}imize", to_code(value)
        case [tree.Constraint(tree.Compare() as relation, ())]:
            code = to_code(relation)
        case [
            tree.Constraint(tree.Compare("<=") as low, ()),
            tree.Constraint(tree.Compare("<=") as high, ()),
        ] if low.right == high.left:
            code = f"{to_code(low)} <= {to_code(high.right)}"
        case _:
            return None
    formula = parsed(code)
    is_indexed = any(isinstance(node, ast.Call | ast.Subscript) for node in ast.walk(formula))
    if is_indexed or not anchor.sentences:
        return None
    parameters: dict[FormulaPart, list[str]] = defaultdict(list)
    values: dict[ast.expr, ast.expr] = {}
    for node, part in parts_of(formula, variables):
        if isinstance(node, ast.Name) and node.id not in variables:
            try:
                value = pair.evaluator.symbol(node.id)
            except EvaluationError:
                return None
            if not is_number(value) or pair.script.symbols[node.id].role != "parameter":
                return None
            parameters[part].append(node.id)
            values[node] = parsed(literal(value))
    text = ast.unparse(with_nodes(formula, values)).replace(" * ", "*").replace(" / ", "/")
    quote = anchor.block.marker.attributes.get("focus") or anchor.sentences[-1].text
    return _ExistingLine(anchor, Line(quotable(quote), goal, anchor.id, text), parameters)
