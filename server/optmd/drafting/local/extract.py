"""How a small LLM drafts a model that has a few single variables."""

from dataclasses import replace

from optmd.checks.wording.whole_numbers import demands
from optmd.drafting.draft import Draft, Extraction
from optmd.drafting.local.chat import LineWriter, choose_variables
from optmd.drafting.local.doubts import doubts_about
from optmd.drafting.local.draft_model import DraftModel
from optmd.drafting.local.drafts import DraftBuilder, variable_drafts
from optmd.drafting.local.goal import asks_for_goal
from optmd.drafting.local.grammar import Variable
from optmd.language.words import phrase_of
from optmd.llm.interface import Llm
from optmd.problem.document import Problem

MOST_CELLS = 60


def suits(problem: Problem) -> bool:
    """Whether short lines can hold the model. Files and big tables need indexed variables."""
    cells = sum(len(row) - 1 for table in problem.tables for row in table.rows)
    return not problem.files and cells <= MOST_CELLS


async def extract(llm: Llm, problem: Problem) -> Extraction:
    writer = LineWriter(llm, DraftModel(problem, await choose_variables(llm, problem)))
    await writer.write_model()
    model = writer.model
    model.variables, stating = with_stated_domains(problem, list(model.variables))
    drafts = list(variable_drafts(model, stating))
    doubts = doubts_about(model, model.entries, writer.prompted, model.gaps())
    for name in model.names:
        if not any(name in entry.names for entry in model.entries):
            doubts[model.entries[0]] = f"`{name}` is to be decided, but is nowhere in the model."
    if not asks_for_goal(model.entries[0].sentence):
        doubts[model.entries[0]] = "This sentence does not clearly ask for a goal."
    doubts |= writer.doubts
    builder = DraftBuilder(model, set())
    for entry in model.entries:
        drafts += builder.drafts(entry, doubts.get(entry, ""))
    return Extraction(tuple(drafts), background_of(model, drafts))


def background_of(model: DraftModel, drafts: list[Draft]) -> tuple[int, ...]:
    """The sentences that need no block: those with no number or rule left to account for."""
    cited = {number for draft in drafts for number in draft.sentences}
    cited |= {fact.sentence.number for fact in (*model.gaps(), *model.used)}
    cited |= {sentence.number for sentence in model.unquoted_rules()}
    return tuple(s.number for s in model.problem.sentences if s.number not in cited)


def with_stated_domains(
    problem: Problem, variables: list[Variable]
) -> tuple[list[Variable], list[int]]:
    """The variables with their types corrected, and the sentences that state those types.

    The text outranks a unit, and a unit outranks the LLM's guess.
    """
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
