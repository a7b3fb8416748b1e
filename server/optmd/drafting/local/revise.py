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
from optmd.drafting.local.chat import Writer, choose_variables
from optmd.drafting.local.doubts import doubts_about
from optmd.drafting.local.draft_model import DraftLine, DraftModel
from optmd.drafting.local.drafts import Lifter, variable_drafts
from optmd.drafting.local.extract import background_of, with_stated_domains
from optmd.drafting.local.facts import Fact, literal
from optmd.drafting.local.formula import (
    FormulaPart,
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
class _Standing:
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
    standing = [each for anchor in pair.anchors if (each := _standing(pair, anchor, names))]
    known = {each.anchor.id for each in standing}
    kinds = {pair.by_id[name].kind for name in redo if name not in known}
    if not kinds <= {"parameter", "variable"}:
        return None
    again = [each for each in standing if each.anchor.id in redo or each.uses(redo)]
    revision = _Revision(llm, pair, variables, standing, again)
    if any(gap.sentence.number in wanted and not gap.cue for gap in revision.sheet.gaps()):
        # New rates may be those of something new to decide on, which then joins every sum.
        chosen = await choose_variables(llm, pair.problem)
        chosen.sort(key=lambda new: max(_overlap(new, old) for old in variables), reverse=True)
        if added := [new for new in chosen[len(variables) :] if new.name not in pair.by_id]:
            sums = (s for s in standing if len(names_in(parsed(s.line.formula), names)) > 1)
            again += [each for each in sums if each not in again]
            revision = _Revision(llm, pair, [*variables, *added], standing, again)
    await revision.write(wanted, redo)
    return revision.extraction(wanted, redo)


class _Revision:
    def __init__(
        self,
        llm: Llm,
        pair: Pair,
        variables: list[Variable],
        standing: list[_Standing],
        again: list[_Standing],
    ) -> None:
        self.sheet = DraftModel(pair.problem, variables)
        self._pair = pair
        self._writer = Writer(llm, self.sheet)
        self._again = sorted(again, key=lambda each: not each.line.goal)
        self._kept: dict[DraftLine, _Standing] = {}
        self._replaced: dict[DraftLine, _Standing] = {}
        self._unwritten: list[DraftLine] = []
        self._swayed: set[str] = set()
        for each in sorted(standing, key=lambda each: not each.line.goal):
            if each not in again:
                self.sheet.entries.append(self.sheet.read(each.line))
                self._kept[self.sheet.entries[-1]] = each

    async def write(self, wanted: Mapping[int, str], redo: Mapping[str, str]) -> None:
        for each in self._again:
            entry = await self._rewritten(each, redo.get(each.anchor.id, ""))
            self.sheet.entries.append(entry)
            self._replaced[entry] = each
        changed = {s for each in self._again if _has_changed(each) for s in each.anchor.sentences}
        sentences = [s for s in self._pair.problem.sentences if s.number in wanted or s in changed]
        await self._writer.fill([fact for fact in self.sheet.facts if fact.sentence in sentences])
        for sentence in sentences:
            if wanted.get(sentence.number) or sentence in self.sheet.unquoted_rules():
                self._writer.take(await self._writer.write(quote=sentence.text))

    async def _rewritten(self, old: _Standing, objection: str) -> DraftLine:
        is_goal, before = bool(old.line.goal), self.sheet.read(old.line)
        quote = "" if is_goal else self._quote(old)
        shape: Shape = "goal" if is_goal else "rule"
        entry = await self._writer.write(shape, quote)
        if not _differ(entry, before) and objection and not _has_changed(old):
            second = await self._writer.write(shape, quote, (entry.line, objection))
            # Told that it is wrong, a small LLM changes something even when it was right.
            if set(second.facts) >= set(entry.facts) and _differ(second, entry):
                entry = second
                self._swayed.add(old.anchor.id)
        if is_goal or self.sheet.is_new(entry):
            return replace(entry, line=replace(entry.line, label=old.line.label))
        self._unwritten.append(before)
        return before

    def _quote(self, old: _Standing) -> str:
        if focus := old.anchor.block.marker.attributes.get("focus"):
            return focus
        formula = parsed(old.line.formula)
        numbers = [value_of(node) for node, _ in parts_of(formula, self.sheet.names)]
        topic = dict.fromkeys(stems_of_name(old.line.label), 1.0)
        stating, used = old.anchor.sentences[-1], self.sheet.used

        def fit(fact: Fact) -> tuple[bool, bool, float]:
            is_owned = fact.owner in names_in(formula, self.sheet.names)
            likeness = affinity(topic, fact.topic) + is_owned + (fact.value in numbers)
            return fact not in used, bool(fact.cue), likeness

        own = [fact for fact in self.sheet.facts if fact.sentence == stating and fact.is_required]
        return max(own, key=fit).words if own else stating.text

    def extraction(self, wanted: Mapping[int, str], redo: Mapping[str, str]) -> Extraction:
        pair, sheet = self._pair, self.sheet
        sheet.variables, stating = with_stated_domains(pair.problem, list(sheet.variables))
        asked = not set(stating).isdisjoint(wanted)
        drafts = [
            draft
            for draft in variable_drafts(sheet, stating)
            if draft.id in redo or draft.id not in pair.by_id or asked
        ]
        lifter = Lifter(sheet, {*pair.by_id, *pair.script.symbols})
        touched = {*wanted, *numbers_of(each.anchor for each in self._again)}
        gaps = [gap for gap in sheet.gaps() if gap.sentence.number in touched]
        written = [entry for entry in sheet.entries if entry not in self._kept]
        doubts = doubts_about(sheet, written, self._writer.prompted, gaps)
        doubts |= self._writer.doubts
        doubts |= dict.fromkeys(self._unwritten, "The LLM found no such rule in the text.")
        for entry, each in self._replaced.items():
            if each.anchor.id in self._swayed:
                doubts[entry] = "The LLM changed its reading when a rule objected."
        for entry, each in self._kept.items():
            lifter.keep(entry, each.parameters)
        for entry in sheet.entries:
            if old := self._replaced.get(entry):
                if entry in self._unwritten and redo.get(old.anchor.id) == "":
                    continue  # Asked for a blind reading, it must not hand the old code back.
                drafts += lifter.drafts(entry, doubts.get(entry, ""), old.anchor.id, old.parameters)
            elif entry not in self._kept:
                drafts += lifter.drafts(entry, doubts.get(entry, ""))
        drafts += self._dropped({draft.id for draft in drafts})
        background = background_of(sheet, drafts)
        return Extraction(tuple(drafts), tuple(number for number in background if number in wanted))

    def _dropped(self, written: set[str]) -> list[Draft]:
        """Empty drafts for the parameters that only a replaced line used."""
        names = {n for each in self._again for own in each.parameters.values() for n in own}
        others = (anchor for anchor in self._pair.anchors if anchor.id not in written)
        unused = names.difference(
            written, *(tree.names_in(s) for a in others for s in a.block.statements)
        )
        return [Draft(name, "parameter", (), "") for name in sorted(unused)]


def _differ(one: DraftLine, other: DraftLine) -> bool:
    return one.line.goal != other.line.goal or ast.dump(one.formula) != ast.dump(other.formula)


def _has_changed(standing: _Standing) -> bool:
    """Its text or code is not what was last checked, so no earlier line of the LLM is at fault."""
    seal = standing.anchor.seal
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


def _standing(pair: Pair, anchor: Anchor, variables: list[str]) -> _Standing | None:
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
    if not anchor.sentences or any(
        isinstance(n, ast.Call | ast.Subscript) for n in ast.walk(formula)
    ):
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
    return _Standing(anchor, Line(quotable(quote), goal, anchor.id, text), parameters)
