"""How a small LLM drafts a model that has a few single variables."""

from dataclasses import replace

from optmd.checks.wording.whole_numbers import demands
from optmd.drafting.draft import Draft, Extraction
from optmd.drafting.local.chat import Writer, choose_variables
from optmd.drafting.local.doubts import doubts_about
from optmd.drafting.local.draft_model import DraftModel
from optmd.drafting.local.drafts import Lifter, variable_drafts
from optmd.drafting.local.formula import names_in
from optmd.drafting.local.goal import asks_for_goal
from optmd.drafting.local.grammar import Variable
from optmd.language.words import phrase_of
from optmd.llm.interface import Llm
from optmd.problem.document import Problem

MOST_CELLS = 60


def suits(problem: Problem) -> bool:
    """Files and big tables need indexed variables, which these short lines cannot hold."""
    cells = sum(len(row) - 1 for table in problem.tables for row in table.rows)
    return not problem.files and cells <= MOST_CELLS


async def extract(llm: Llm, problem: Problem) -> Extraction:
    writer = Writer(llm, DraftModel(problem, await choose_variables(llm, problem)))
    await writer.write_model()
    sheet = writer.sheet
    sheet.variables, stating = with_stated_domains(problem, list(sheet.variables))
    drafts = list(variable_drafts(sheet, stating))
    doubts = doubts_about(sheet, sheet.entries, writer.prompted, sheet.gaps())
    for name in sheet.names:
        if not any(names_in(entry.formula, [name]) for entry in sheet.entries):
            doubts[sheet.entries[0]] = f"`{name}` is to be decided, but is nowhere in the model."
    if not asks_for_goal(sheet.entries[0].sentence):
        doubts[sheet.entries[0]] = "This sentence does not clearly ask for a goal."
    doubts |= writer.doubts
    lifter = Lifter(sheet, set())
    for entry in sheet.entries:
        drafts += lifter.drafts(entry, doubts.get(entry, ""))
    return Extraction(tuple(drafts), background_of(sheet, drafts))


def background_of(sheet: DraftModel, drafts: list[Draft]) -> tuple[int, ...]:
    """A sentence with a number or rule that no line accounts for stays reported."""
    cited = {number for draft in drafts for number in draft.sentences}
    cited |= {fact.sentence.number for fact in (*sheet.gaps(), *sheet.used)}
    cited |= {sentence.number for sentence in sheet.unquoted_rules()}
    return tuple(s.number for s in sheet.problem.sentences if s.number not in cited)


def with_stated_domains(
    problem: Problem, variables: list[Variable]
) -> tuple[list[Variable], list[int]]:
    """What the text says of whole numbers outranks a unit, and a unit outranks the LLM's guess."""
    said = {
        sentence.number: "whole" if kind == "whole" else "divisible"
        for sentence in problem.sentences
        for kind, _ in demands(phrase_of(sentence.text))
        if kind != "yes_or_no"
    }
    if not said:
        variables = [replace(v, domain="divisible") if v.is_measured else v for v in variables]
    stated, guessed = set(said.values()), {variable.domain for variable in variables}
    if len(stated) == 1 and stated.isdisjoint(guessed) and "yes/no" not in guessed:
        variables = [replace(variable, domain=min(stated)) for variable in variables]
    return variables, list(said)
