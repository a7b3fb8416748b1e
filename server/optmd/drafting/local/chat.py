"""The conversation with a small LLM, a line at a time.

Left to write a whole model, it skips a rule or runs on into nonsense. Here code sees each line
before the next: a bad one is left out of the transcript, and a skipped rule is quoted for it.
The local LLM has read all but the end of each request already, so the many calls cost little.
"""

from dataclasses import replace
from functools import cache
from typing import Any

from optmd.drafting.ask import worked_examples
from optmd.drafting.local.draft_model import DraftLine, DraftModel, applies_to_each
from optmd.drafting.local.facts import Fact, numbers_for
from optmd.drafting.local.goal import forgets_costs, is_misplaced, weighs_a_count, words_of_goal
from optmd.drafting.local.grammar import (
    Line,
    Shape,
    Variable,
    line_grammar,
    line_in,
    variables_grammar,
    variables_in,
)
from optmd.llm.interface import Llm, LlmError, Message, Reply, Request
from optmd.problem.document import Problem
from optmd.text import fold

_MOST_LINES = 60
_MOST_MISSES = 5  # By then the problem is beyond it, and more tries only keep the user waiting.
_IMPLIED_NUMBERS = ("2", "3", "4")
_LONGEST_LINE = 400  # In tokens.


def _prompts() -> dict[str, Any]:
    return worked_examples("compact")


@cache
def _preamble() -> tuple[Message, ...]:
    messages = [Message("system", _prompts()["instructions"])]
    for example in _prompts()["examples"]:
        messages += _turns(example["problem"], example["variables"].strip())
        messages.append(Message("assistant", example["model"].strip()))
    return tuple(messages)


def _turns(text: str, variables: str) -> tuple[Message, ...]:
    return (
        Message("user", _prompts()["variables"].format(problem=text)),
        Message("assistant", variables),
        Message("user", _prompts()["model"]),
    )


def _shown(problem: Problem) -> str:
    """The problem without comments, or the padding of tables, which costs tokens."""
    lines = (fold(line) for line in problem.visible.splitlines())
    return "\n".join(line for line in lines if line.strip("|-: "))


async def _ask(llm: Llm, turns: tuple[Message, ...], grammar: str) -> Reply:
    messages = _preamble() + turns
    request = Request(messages, None, grammar, _LONGEST_LINE, preamble=len(_preamble()))
    return await llm.complete(request)


def _nonsense(llm: Llm, reply: Reply) -> LlmError:
    reply.forget()
    return LlmError(f"{llm.name} gave a reply that makes no sense here. Choose a stronger LLM.")


async def choose_variables(llm: Llm, problem: Problem) -> list[Variable]:
    reply = await _ask(llm, _turns(_shown(problem), "")[:1], variables_grammar())
    if variables := variables_in(reply.text):
        return variables
    raise _nonsense(llm, reply)


class LineWriter:
    """Asks the LLM for lines, and adds those that the text supports to a draft model."""

    def __init__(self, llm: Llm, model: DraftModel) -> None:
        self._llm, self.model = llm, model
        self._opening = _turns(_shown(model.problem), "\n".join(map(str, model.variables)))
        self._numbers = numbers_for(model.facts)
        self._has_more = True
        self.prompted: list[DraftLine] = []  # Lines that the LLM wrote only when pointed at a gap.
        self.doubts: dict[DraftLine, str] = {}

    async def write(
        self,
        shape: Shape = "rule",
        quote: str = "",
        objection: tuple[Line, str] | None = None,
        more_numbers: tuple[str, ...] = (),
    ) -> DraftLine:
        """Asks for the next line, without adding it. A `quote` forces how it starts."""
        so_far = "".join(f"{entry.line}\n" for entry in self.model.entries)
        turns = (*self._opening, Message("assistant", so_far))
        if objection:
            complaint = _prompts()["objection"].format(objection=objection[1])
            wrong = Message("assistant", f"{so_far}{objection[0]}")
            turns = (*self._opening, wrong, Message("user", complaint))
        numbers = dict.fromkeys([*self._numbers, *more_numbers])
        grammar = line_grammar(self.model.names, numbers, shape, quote)
        reply = await _ask(self._llm, turns, grammar)
        if (line := line_in(reply)) is None:
            raise _nonsense(self._llm, reply)
        self._has_more = reply.text.endswith("\n")
        return self.model.read(line)

    async def write_model(self) -> None:
        self.model.entries.append(await self._goal())
        while len(self.model.entries) < _MOST_LINES and self._has_more and self._may_lack_lines():
            entry = await self.write()
            is_whole = len(entry.names) == len(self.model.names)
            is_first = entry.limit is not None and entry.limit not in self.model.used
            if entry.limit and entry.is_misquoted and is_first and not is_whole:
                entry = await self.write(quote=entry.limit.words)
            if not self.take(entry):
                break
        await self.fill(self.model.facts)
        if self.model.switches:
            # Rules on yes-or-no choices often have no number that would show them to be missing.
            for sentence in self.model.unquoted_rules():
                if self.take(entry := await self.write(quote=sentence.text)):
                    self.prompted.append(entry)
        if weighs_a_count(self.model, goal := self.model.entries[0]):
            count = " + ".join(goal.names)
            goal = self.model.read(replace(goal.line, formula=count, hesitations=()))
            self.model.entries[0] = goal
            self.doubts[goal] = "The goal was taken to be a plain count. Compare it with the text."

    async def _goal(self) -> DraftLine:
        goal = await self.write("goal")
        if is_misplaced(goal) and (words := words_of_goal(self.model.problem)):
            goal = await self.write("goal", words)
        if forgets_costs(self.model, goal):
            goal = await self.write("margins", goal.line.quote)
        return goal

    async def fill(self, facts: list[Fact]) -> None:
        """Asks for a line on each of these facts that is still a gap and may be a limit."""
        waiting = [fact for fact in facts if fact.cue or fact.owner is None or fact.is_cell]
        misses = 0
        while misses < _MOST_MISSES and (
            gap := next((fact for fact in self.model.gaps() if fact in waiting), None)
        ):
            waiting.remove(gap)
            entry = await self.write(quote=gap.words)
            if not entry.names:
                # It was after a number that the text only implies, as a perimeter implies a 2.
                entry = await self.write(quote=gap.words, more_numbers=_IMPLIED_NUMBERS)
                self.doubts[entry] = "This may hold a number that the text does not give."
            self.model.note_if_restated(gap, entry)
            while gap in entry.facts and self.take(entry) and len(self.model.entries) < _MOST_LINES:
                self.prompted.append(entry)
                if not (self._has_more and applies_to_each(gap)):
                    break
                entry = await self.write(quote=gap.words)
            misses += gap in self.model.gaps()

    def take(self, entry: DraftLine) -> bool:
        """Adds the line if it is new, and says whether it was."""
        if is_new := self.model.is_new(entry):
            self.model.entries.append(entry)
        return is_new

    def _may_lack_lines(self) -> bool:
        limits = [entry.limit for entry in self.model.entries if entry.limit]
        alone = (limit for limit in limits if limits.count(limit) < len(self.model.names))
        return bool(
            self.model.gaps() or self.model.unquoted_rules() or any(map(applies_to_each, alone))
        )
