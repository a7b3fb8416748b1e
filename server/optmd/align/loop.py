"""The alignment loop: draft, verify, correct what is misaligned, debug, and seal."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from optmd.agents import context
from optmd.agents.draft import Extraction
from optmd.algebra import tree
from optmd.align.compile import Compiler, tidied
from optmd.align.methods import Order, method_for
from optmd.align.place import placed, without_unused
from optmd.align.quoting import requoted
from optmd.align.session import Session
from optmd.align.trial import run_time_error
from optmd.checks.run import check
from optmd.errors import OptmdError
from optmd.link.anchors import Anchor, Pair
from optmd.link.join import rejoin
from optmd.link.seals import Verdict, seal_hash, with_seals
from optmd.link.tracing import fully_traced
from optmd.llm.interface import LlmError, TooLong
from optmd.problem.document import Sentence
from optmd.problem.locate import sentences_at
from optmd.script.edit import background_edits
from optmd.script.places import Places
from optmd.text import apply_edits

SENTENCES_A_SECTION = 150
# These say what an earlier check found, or that there was none.
ABOUT_SEALS = ("failed-check", "broken-seal")
# These are mended in the data file, not in the code.
ABOUT_FILES = ("bad-cell", "duplicate-row", "labels-differ", "misread-file")


@dataclass(frozen=True)
class Attempt:
    """A script on its way, and what stands against it."""

    pair: Pair
    scope: frozenset[str]  # The anchors being aligned.
    written: frozenset[str] = frozenset()  # Those whose code this run wrote.
    refused: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # The code, and why.
    doubts: Mapping[str, str] = field(default_factory=dict)
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    flagged: Mapping[str, str] = field(default_factory=dict)  # What the rules say, by id.
    missing: Mapping[int, str] = field(default_factory=dict)  # By rule or verdict, by sentence.
    omissions: Mapping[int, str] = field(default_factory=dict)  # Those of the verdict alone.

    @property
    def objections(self) -> dict[str, str]:
        wrong = {
            name: verdict.failure for name, verdict in self.verdicts.items() if verdict.failure
        }
        return wrong | dict(self.flagged) | {name: why for name, (_, why) in self.refused.items()}

    @property
    def badness(self) -> tuple[int, int]:
        return len(self.refused), len(self.objections) + len(self.missing)


@dataclass(frozen=True)
class Outcome:
    pair: Pair
    written: frozenset[str]
    objections: Mapping[str, str]  # What is still wrong, by id.
    failure: str | None = None  # The LLM gave out part of the way.


class Loop:
    def __init__(self, pair: Pair, session: Session, writable: Collection[str]) -> None:
        """Of the blocks that the script has, only the `writable` may get new code."""
        self.start, self.session, self.writable = pair, session, frozenset(writable)
        self.method = method_for(session)
        self.sentences: tuple[int, ...] = ()
        self.judged: dict[tuple[str, str, str], Verdict | None] = {}

    async def run(
        self,
        order: Order,
        verify: Iterable[str] = (),
        moved: Mapping[str, Sequence[Sentence]] | None = None,
    ) -> Outcome:
        """Carries the order out, and verifies what it wrote and the anchors in `verify`.

        A stale anchor is tied to the sentences given in `moved`, or else to the most alike.
        """
        self.sentences = tuple(order.wanted)
        scope = frozenset([*order.redo, *verify])
        likest = {a.id: a.sentences for a in self.start.anchors if a.id in scope and a.stale}
        attempt = Attempt(requoted(self.start, {**likest, **(moved or {})}), scope)
        if order.wanted or order.redo:
            self.session.progress("Writing the model")
            attempt = await self._drafted_in_sections(attempt, order, SENTENCES_A_SECTION)
        if not self.start.anchors:
            _require_objective(attempt)
        best = attempt = await self._assessed(attempt, is_last=self.session.rounds == 0)
        try:
            for number in range(1, self.session.rounds + 1):
                corrected = await self._corrected(attempt, f"round {number}")
                if corrected is attempt:
                    break
                attempt = await self._assessed(corrected, is_last=number == self.session.rounds)
                # On a tie the earlier stands: a weak verdict must not replace good code.
                best = min(best, attempt, key=lambda each: each.badness)
            if best.refused:
                best = await self._assessed(best, is_last=True)
            best = await self._debugged(best)
        except LlmError as error:
            return replace(self._sealed(best), failure=str(error))
        return self._sealed(best)

    async def _drafted_in_sections(self, attempt: Attempt, order: Order, size: int) -> Attempt:
        wanted = list(order.wanted.items())
        while True:
            section = replace(order, wanted=dict(wanted[:size]))
            try:
                attempt = self._put(attempt, await self.method.draft(attempt.pair, section))
            except TooLong:
                if len(section.wanted) <= 1:
                    raise
                size = len(section.wanted) // 2
                continue
            wanted, order = wanted[size:], Order()
            if not wanted:
                return attempt

    async def _corrected(self, attempt: Attempt, stage: str) -> Attempt:
        """The same attempt if there is nothing to correct, or the LLM changes nothing."""
        redo = {name: why for name, why in attempt.objections.items() if self._may_write(name)}
        if not redo and not attempt.missing:
            return attempt
        self.session.progress(f"Correcting {', '.join(redo) or 'what is missing'} ({stage})")
        tried = {name: code for name, (code, _) in attempt.refused.items()}
        extraction = await self.method.draft(attempt.pair, Order(attempt.missing, redo, tried))
        # A sentence that a verdict found to state something stays reported until it is modelled.
        background = tuple(n for n in extraction.background if n not in attempt.omissions)
        changed = self._put(attempt, replace(extraction, background=background))
        is_same = changed.pair.script.text == attempt.pair.script.text
        return attempt if is_same and changed.refused == attempt.refused else changed

    def _may_write(self, name: str) -> bool:
        return name in self.writable or name not in self.start.by_id

    def _put(self, attempt: Attempt, extraction: Extraction) -> Attempt:
        pair = attempt.pair
        drafts = [d for d in tidied(extraction.drafts) if self._may_write(d.id)]
        unwanted = [d.id for d in drafts if not d.code.strip() and d.id in pair.by_id]
        dropped = [name for name in unwanted if name not in self.start.by_id]
        compiler = Compiler(pair, Places(pair.script).takes_entries)
        compiled = {
            each.marker.id: each
            for each in compiler.all([draft for draft in drafts if draft.code.strip()])
            if self._may_write(each.marker.id)
            and (
                each.marker.id not in self.start.by_id
                or each.marker.id in attempt.scope
                or not set(each.draft.sentences).isdisjoint(self.sentences)
            )
        }
        # Code that was refused never takes the place of code that stands.
        blocks = {n: each for n, each in compiled.items() if not (each.error and n in pair.by_id)}
        after = rejoin(pair, placed(pair.script, list(blocks.values()), dropped))
        # Of the blocks that the script had, only a parameter that its sentence has outgrown goes.
        for name in attempt.scope.intersection(unwanted, after.by_id):
            if after.by_id[name].kind == "parameter" and (
                text := without_unused(after.script, name)
            ):
                after = rejoin(after, text)
                dropped.append(name)
        after = self._with_background(after, extraction.background)
        if after.script.obstacle:
            raise OptmdError(
                f"The new code does not fit the script. {after.script.obstacle.message}"
            )
        redefined = {
            name
            for name, each in blocks.items()
            if each.gives
            and name in pair.by_id
            and pair.by_id[name].block.syntax != after.by_id[name].block.syntax
        }
        users = {a.id for a in _users(after, redefined) if self._may_write(a.id) and not a.stale}
        for name in blocks:
            if construct := after.by_id[name].block.unreadable:
                raise OptmdError(
                    f"The new code for `{name}` does not fit this script: {construct}."
                )
        settled = {*compiled, *dropped}
        return replace(
            attempt,
            pair=after,
            scope=frozenset({*attempt.scope, *compiled, *users} & set(after.by_id)),
            written=attempt.written | {name for name, each in blocks.items() if not each.error},
            refused={name: why for name, why in attempt.refused.items() if name not in settled}
            | {
                name: (each.draft.code, each.error) for name, each in compiled.items() if each.error
            },
            doubts={name: why for name, why in attempt.doubts.items() if name not in settled}
            | {name: each.draft.doubt for name, each in blocks.items() if each.draft.doubt},
        )

    def _with_background(self, pair: Pair, add: Iterable[int], drop: Iterable[int] = ()) -> Pair:
        """A script with no `background` line gets one only when every sentence has been judged."""
        known = pair.script.background
        if known is None and self.start.anchors:
            return pair
        added, dropped = set(add), set(drop)
        digests = [
            sentence.digest
            for sentence in pair.problem.sentences
            if sentence.number not in dropped
            and (sentence.number in added or sentence.digest in (known or ()))
        ]
        edits = background_edits(pair.script, digests) if added or dropped or known is None else []
        return rejoin(pair, apply_edits(pair.script.text, edits)) if edits else pair

    async def _assessed(self, attempt: Attempt, is_last: bool) -> Attempt:
        attempt = self._under_rules(attempt)
        pair = attempt.pair
        if attempt.refused and not is_last:
            return replace(attempt, verdicts={})  # Half a model cannot be judged fairly.
        verdicts: dict[str, Verdict] = {}
        pending: dict[str, tuple[str, str, str]] = {}
        for anchor in pair.anchors:
            if anchor.id not in attempt.scope or anchor.id in {*attempt.flagged, *attempt.refused}:
                continue
            if anchor.kind == "parameter" and fully_traced(pair, anchor):
                verdicts[anchor.id] = Verdict("text")
                continue
            key = anchor.id, seal_hash(anchor.block), _code_of_inputs(pair, anchor)
            if key not in self.judged:
                pending[anchor.id] = key
            elif verdict := self.judged[key]:
                verdicts[anchor.id] = verdict
        # A sentence whose anchor is about to be corrected cannot be asked about yet.
        troubled = context.numbers_of(pair.by_id[n] for n in (*attempt.flagged, *attempt.refused))
        sentences = [number for number in self.sentences if number not in troubled]
        omissions: Mapping[int, str] = {}
        if pending or sentences:
            self.session.progress("Verifying the model against the text")
            found = await self.method.judge(pair, list(pending), sentences)
            for name, key in pending.items():
                is_judged = name in found.right or name in found.wrong
                self.judged[key] = Verdict(found.who, found.wrong.get(name)) if is_judged else None
                if verdict := self.judged[key]:
                    verdicts[name] = verdict
            omissions = found.missing
            pair = self._with_background(pair, (), found.missing)
        missing = {**attempt.missing, **omissions}
        return replace(attempt, pair=pair, verdicts=verdicts, missing=missing, omissions=omissions)

    def _under_rules(self, attempt: Attempt) -> Attempt:
        if not (self.method.uses_rules and self.session.rules):
            return replace(attempt, flagged={}, missing={})
        pair = attempt.pair
        flagged: dict[str, str] = {}
        missing: dict[int, str] = {}
        for finding in check(pair):
            if not finding.objects or finding.code in ABOUT_SEALS + ABOUT_FILES:
                continue
            if finding.anchor in attempt.scope and finding.anchor is not None:
                flagged[finding.anchor] = (
                    f"{flagged.get(finding.anchor, '')} {finding.message}".strip()
                )
            elif finding.anchor is None and finding.problem_span:
                reason = "" if finding.code == "uncovered-text" else finding.message
                for sentence in sentences_at(pair.problem, finding.problem_span):
                    if sentence.number in self.sentences:
                        missing[sentence.number] = reason
        return replace(attempt, flagged=flagged, missing=missing)

    async def _debugged(self, attempt: Attempt) -> Attempt:
        if not attempt.written or attempt.refused or not self.session.debug_tries:
            return attempt
        for number in range(1, self.session.debug_tries + 2):
            self.session.progress("Trying the model in Gurobi")
            error = await run_time_error(attempt.pair, self.session)
            if error is None or error[0] not in attempt.scope:
                break
            verdicts = {**attempt.verdicts, error[0]: Verdict("gurobi", error[1])}
            attempt = replace(attempt, verdicts=verdicts)
            if number > self.session.debug_tries:
                break
            only = replace(attempt, verdicts={error[0]: verdicts[error[0]]}, flagged={}, missing={})
            mended = await self._corrected(only, f"debugging, try {number}")
            if mended is only:
                break
            attempt = await self._assessed(mended, is_last=True)
        return attempt

    def _sealed(self, attempt: Attempt) -> Outcome:
        pair, objections = attempt.pair, attempt.objections
        who = self.session.llm.name if self.session.llm else "optmd"
        failures = {
            name: f"No usable code was written. {why}" for name, (_, why) in attempt.refused.items()
        }
        failures |= attempt.doubts
        for number, reason in attempt.omissions.items():
            # Were it only left out, an anchor that quotes the same sentence would hide the gap.
            quoting = [
                a
                for a in pair.anchors
                if a.id in attempt.scope and number in context.numbers_of([a])
            ]
            if quoting and reason:
                failures.setdefault(quoting[-1].id, f"Part of the sentence has no code. {reason}")
        seals: dict[str, Verdict | None] = {}
        for name in attempt.scope:
            verdict = attempt.verdicts.get(name)
            if name in failures and not (verdict and verdict.failure):
                verdict = Verdict(who, failures[name])
            before = self.start.by_id.get(name)
            by_hand = (
                before and name not in attempt.written and not (before.seal and before.seal.holds)
            )
            seals[name] = verdict and verdict._replace(edited=bool(by_hand))
        text = with_seals(pair.script.text, seals)
        return Outcome(rejoin(pair, text), attempt.written, failures | objections)


def _require_objective(attempt: Attempt) -> None:
    has_objective = any(anchor.kind == "objective" for anchor in attempt.pair.anchors)
    refused = "\n".join(code for code, _ in attempt.refused.values())
    if not has_objective and not re.search(r"imi[sz]e\(|setObjective", refused):
        raise OptmdError(
            "No objective was found in the problem, so no script was written. Say what to make as"
            ' large or as small as possible, as in "Minimise the total cost."'
        )


def _inputs(pair: Pair, anchor: Anchor) -> set[str]:
    """The ids of the other blocks whose names the anchor uses, at any remove."""
    symbols = pair.script.symbols
    pending: list[tree.Node] = list(anchor.block.statements)
    seen: set[str] = set()
    while pending:
        fresh = {name for name in tree.names_in(pending.pop()) if name in symbols} - seen
        seen |= fresh
        pending += [symbols[name].statement for name in fresh]
    return {block for name in seen if (block := symbols[name].block)} - {anchor.id}


def _users(pair: Pair, ids: set[str]) -> list[Anchor]:
    return [anchor for anchor in pair.anchors if ids & _inputs(pair, anchor)] if ids else []


def _code_of_inputs(pair: Pair, anchor: Anchor) -> str:
    """A verdict stands only while what the block uses stays the same."""
    return "\n".join(pair.by_id[name].block.syntax for name in sorted(_inputs(pair, anchor)))
