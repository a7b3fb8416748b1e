"""Finds the text's goal, and the ways in which a small LLM gets an objective wrong."""

import ast
import re

from optmd.drafting.local.draft_model import DraftLine, DraftModel
from optmd.drafting.local.formula import is_same, value_of
from optmd.language.goals import goals_of
from optmd.language.sentences import Sentence
from optmd.language.words import phrase_of
from optmd.problem.document import Problem

# Wider than the rules' wording for a goal: here a miss would refuse a good problem.
_GOAL = re.compile(
    r"\b(?:(?:max|min|opt)im(?:i[sz]|al)|optimum|best|cheap|effici|effective|reduc|(?:in|de)creas|lower"
    r"|(?<!at )(?:most|least)|(?:high|low|larg|small|great|few|short|long|bigg|fast|quick|earli)est"
    r"|(?:max|min)(?:imum)?\b(?! of|[^.?]{0,30}\d)|as possible|as we can)",
    re.IGNORECASE,
)
_TAKINGS = re.compile(r"\b(?:revenue|price|sell|sold)", re.IGNORECASE)
_NET = re.compile(r"\b(?:profit|margin|net)", re.IGNORECASE)
_COST = re.compile(r"\bcost", re.IGNORECASE)


def asks_for_goal(sentence: Sentence) -> bool:
    return bool(_GOAL.search(sentence.text))


def is_misplaced(goal: DraftLine) -> bool:
    """Whether the objective quotes a sentence that sets no goal, or the opposite one."""
    senses = {each.sense for each in goals_of(phrase_of(goal.quoted.text))}
    return not asks_for_goal(goal.quoted) or bool(senses and goal.line.goal[:3] not in senses)


def words_of_goal(problem: Problem) -> str:
    """The words of the last sentence that plainly asks for the most or the least."""
    goals = [goal for s in problem.sentences for goal in goals_of(phrase_of(s.text))]
    if not goals:
        return ""
    words, subject = goals[-1].words, goals[-1].subject
    span = range(min(words.start, subject.start), max(words.stop, subject.stop))
    return goals[-1].phrase.quote(span)


def forgets_costs(model: DraftModel, goal: DraftLine) -> bool:
    """Whether the objective calls a sum of prices profit, though the text gives costs too."""
    sources = [use.fact.words for use in goal.uses]
    return (
        bool(_NET.search(goal.quoted.text))
        and "-" not in goal.line.formula
        and any(map(_TAKINGS.search, sources))
        and not any(map(_NET.search, sources))
        and any(
            _COST.search(fact.words) and not fact.cue and fact not in goal.facts
            for fact in model.facts
        )
    )


def weighs_a_count(model: DraftModel, goal: DraftLine) -> bool:
    """Whether the objective should be a plain count, but repeats a constraint's weighted sum."""
    binding = ast.LtE if goal.line.goal == "maximize" else ast.GtE
    rows = (entry.formula for entry in model.entries)
    return (
        bool(goal.uses)
        and "number of" in goal.line.quote
        and any(
            isinstance(row, ast.Compare)
            and isinstance(row.ops[0], binding)
            and value_of(row.comparators[0]) is not None
            and is_same(row.left, goal.formula)
            for row in rows
        )
    )
