"""The alignment loop: draft, verify, correct what is misaligned, debug, and seal."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from optmd.actions.loop.attempt import Attempt, with_drafts, with_orphans_tied
from optmd.actions.loop.methods import method_for
from optmd.actions.loop.outcome import Outcome, concluded
from optmd.actions.loop.trial_run import run_time_error
from optmd.checks.finding import Finding
from optmd.checks.overruling import can_be_overruled, subjects_of, token_of
from optmd.checks.run import check
from optmd.drafting import context
from optmd.drafting.draft import DraftRequest, Extraction
from optmd.drafting.large.verify import Briefing
from optmd.drafting.public import make_public
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.findings import VALUE_FAULTS
from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.records import Change
from optmd.link.quoting import requoted, why_stale
from optmd.link.seals import Verdict, seal_hash
from optmd.link.tracing.values import fully_traced, was_copied
from optmd.llm.interface import LlmError, TooLong
from optmd.problem.locate import sentences_at

SENTENCES_A_SECTION = 150


class _Doubts(NamedTuple):
    """What the rules suspect but cannot prove, for the verifier to settle."""

    of_anchors: dict[str, list[Finding]]
    of_sentences: dict[int, list[Finding]]


class Loop:
    def __init__(self, pair: Pair, session: Session, writable: Collection[str]) -> None:
        """The pair must have its seal. Of its blocks, only the `writable` keep new code.

        A change to any other is verified with the rest, and then offered.
        """
        self.start, self.session, self.writable = pair, session, frozenset(writable)
        self.method = method_for(session)
        self.sentences: tuple[int, ...] = ()  # Those to be modelled in full.
        self.news: tuple[str, ...] = ()
        self.judged: dict[Hashable, Verdict | None] = {}
        self.standing = {(finding.anchor, finding.code) for finding in check(pair)}
        # What the problem used to say is as public as what it says now.
        records = pair.script.seal.records if pair.script.seal else ()
        earlier = [record.note for record in records if record.subject in ("text", "table", "row")]
        make_public(
            pair, " ".join([*earlier, *(q for a in pair.anchors for q in a.block.marker.quotes)])
        )

    async def run(
        self,
        request: DraftRequest,
        verify: Iterable[str] = (),
        moved: Mapping[str, Sequence[Sentence]] | None = None,
        changes: Sequence[Change] = (),
    ) -> Outcome:
        """Carries the order out, and verifies what it wrote and the anchors in `verify`.

        A stale anchor is tied to the sentences given in `moved`, or else to the most alike.
        Of the `changes` to the text, those that the model then answers in full are settled.
        """
        start = self.start
        scope = frozenset([*request.redo, *verify])
        likest = {a.id: a.sentences for a in start.anchors if a.id in scope and a.stale}
        found = {name: own for name, own in (likest | dict(moved or {})).items() if own}
        reworded = (
            sentence.number
            for name, own in found.items()
            for sentence in own
            if sentence.text not in start.by_id[name].block.marker.quotes
        )
        changed = (sentence.number for change in changes for sentence in change.sentences)
        self.sentences = tuple(dict.fromkeys([*request.wanted, *changed]))
        if self.session.gives_verdicts:
            self.sentences = tuple(sorted({*self.sentences, *reworded}))
        self.news = request.news
        attempt = Attempt(requoted(start, found), scope)
        if request.wanted or request.redo or (request.news and self.session.rounds):
            self.session.progress("Writing the model")
            attempt = await self._drafted_in_sections(attempt, request, SENTENCES_A_SECTION)
        if not start.anchors:
            _require_objective(attempt)
        best = attempt = await self._assessed(attempt, is_last=self.session.rounds == 0)
        failure = None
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
            failure = str(error)
        who = self.session.llm.name if self.session.llm else "optmd"
        return replace(concluded(start, best, self.writable, changes, who), failure=failure)

    async def _drafted_in_sections(
        self, attempt: Attempt, request: DraftRequest, size: int
    ) -> Attempt:
        wanted = list(request.wanted.items())
        while True:
            section = replace(request, wanted=dict(wanted[:size]))
            try:
                attempt = self._put(attempt, await self.method.draft(attempt.pair, section))
            except TooLong:
                if len(section.wanted) <= 1:
                    raise
                size = len(section.wanted) // 2
                continue
            wanted, request = wanted[size:], DraftRequest()
            if not wanted:
                return attempt

    def _put(self, attempt: Attempt, extraction: Extraction) -> Attempt:
        attempt = with_drafts(attempt, extraction, self.start, self.writable)
        return with_orphans_tied(attempt, self.start, self.writable)

    async def _corrected(self, attempt: Attempt, stage: str) -> Attempt:
        """The same attempt if there is nothing to correct, or the LLM changes nothing."""
        # The LLM may have left a rule out as right, without saying which sentence states it now.
        unplaced = {
            anchor.id: why_stale(anchor)
            for anchor in attempt.pair.anchors
            if anchor.id in attempt.scope.intersection(self.writable) - attempt.unwanted
            and anchor.kind == "constraint"
            and anchor.stale
            and attempt.background
        }
        redo = unplaced | attempt.objections
        if not redo and not attempt.missing:
            return attempt
        self.session.progress(f"Correcting {', '.join(redo) or 'what is missing'} ({stage})")
        tried = {name: code for name, (code, _) in attempt.refused.items()}
        request = DraftRequest(attempt.missing, redo, tried, self.news)
        changed = self._put(attempt, await self.method.draft(attempt.pair, request))
        before, after = ((a.pair.script.text, a.refused, a.unwanted) for a in (attempt, changed))
        return attempt if before == after else changed

    async def _assessed(self, attempt: Attempt, is_last: bool) -> Attempt:
        attempt, doubts = self._under_rules(attempt)
        pair = attempt.pair
        if attempt.refused and not is_last:
            return replace(attempt, verdicts={})  # Half a model cannot be judged fairly.
        verdicts: dict[str, Verdict] = {}
        pending: dict[str, Hashable] = {}
        aside = {*attempt.flagged, *attempt.refused, *attempt.unwanted}
        for anchor in pair.anchors:
            if anchor.id not in attempt.scope or anchor.id in aside or anchor.stale:
                continue
            own = doubts.of_anchors.get(anchor.id, [])
            if not own and anchor.kind == "parameter" and fully_traced(pair, anchor):
                verdicts[anchor.id] = Verdict("text")
                continue
            key: Hashable = (
                anchor.id,
                seal_hash(anchor.block),
                _code_of_inputs(pair, anchor),
                *map(token_of, own),
            )
            if key not in self.judged:
                pending[anchor.id] = key
            elif verdict := self.judged[key]:
                verdicts[anchor.id] = verdict
        # A sentence whose anchor is about to be corrected cannot be asked about yet.
        troubled = context.numbers_of(pair.by_id[n] for n in (*attempt.flagged, *attempt.refused))
        # A block that is dropped may leave a sentence that nothing else quotes.
        left = set(context.numbers_of(self.start.anchors)) - set(context.numbers_of(pair.anchors))
        asked = dict.fromkeys([*self.sentences, *doubts.of_sentences, *sorted(left)])
        sentences = [number for number in asked if number not in troubled]
        omissions: Mapping[int, str] = {}
        if pending or sentences or self.news:
            self.session.progress("Verifying the model against the text")
            briefing = self._briefing(attempt, doubts, pending, sentences)
            found = await self.method.judge(pair, list(pending), sentences, briefing)
            for name, key in pending.items():
                is_judged = name in found.right or name in found.wrong
                seen = frozenset(map(token_of, doubts.of_anchors.get(name, ())))
                who = (
                    "text"
                    if seen and name in found.right and fully_traced(pair, pair.by_id[name])
                    else found.who
                )
                self.judged[key] = (
                    Verdict(who, found.wrong.get(name), overruled=seen) if is_judged else None
                )
                if verdict := self.judged[key]:
                    verdicts[name] = verdict
            # It may object to a block that it was only shown.
            verdicts |= {
                name: Verdict(found.who, reason)
                for name, reason in found.wrong.items()
                if name not in pending and name not in aside
            }
            omissions = found.missing
        return replace(
            attempt,
            scope=attempt.scope.union(verdicts),
            verdicts=verdicts,
            missing={**attempt.missing, **omissions},
            omissions=omissions,
            read=frozenset(sentences),
        )

    def _briefing(
        self, attempt: Attempt, doubts: _Doubts, ids: Collection[str], sentences: Sequence[int]
    ) -> Briefing:
        questions = {name: doubts.of_anchors.get(name, []) for name in ids}
        questions |= {str(number): doubts.of_sentences.get(number, []) for number in sentences}
        return Briefing(
            self.news,
            {name: " ".join(f.message for f in own) for name, own in questions.items() if own},
            attempt.unwanted,
        )

    def _under_rules(self, attempt: Attempt) -> tuple[Attempt, _Doubts]:
        """A certain fault sends its block back. So does a doubt, where no LLM can settle it."""
        doubts = _Doubts(defaultdict(list), defaultdict(list))
        if not (self.method.uses_rules and self.session.rules):
            return replace(attempt, flagged={}, missing={}), doubts
        pair, scope, asks = attempt.pair, set(attempt.scope), self.session.gives_verdicts
        flagged: dict[str, str] = {}
        missing: dict[int, str] = {}
        for finding in check(pair):
            if not finding.serious or finding.topic != "code":
                continue
            is_doubt = asks and can_be_overruled(finding) and not self._is_certain(finding)
            is_new = asks and (finding.anchor, finding.code) not in self.standing
            if anchor := pair.by_id.get(finding.anchor or ""):
                if (
                    anchor.stale
                    or anchor.id in attempt.unwanted
                    or not (anchor.id in scope or is_new)
                ):
                    continue
                scope.add(anchor.id)
                if is_doubt:
                    doubts.of_anchors[anchor.id].append(finding)
                else:
                    flagged[anchor.id] = f"{flagged.get(anchor.id, '')} {finding.message}".strip()
                continue
            subjects = [a.id for a in subjects_of(pair, finding) if not a.stale]
            for sentence in (
                sentences_at(pair.problem, finding.problem_span) if finding.problem_span else ()
            ):
                if is_doubt and (sentence.number in self.sentences or scope.intersection(subjects)):
                    doubts.of_sentences[sentence.number].append(finding)
                    for name in sorted(scope.intersection(subjects))[:1]:
                        doubts.of_anchors[name].append(finding)
                elif sentence.number not in self.sentences:
                    continue
                elif finding.code != "uncovered-text":
                    missing[sentence.number] = finding.message
                elif (
                    sentence.number not in attempt.background
                    and self.session.rounds
                    and sentence.kind != "heading"
                ):
                    missing[sentence.number] = ""
        return replace(attempt, scope=frozenset(scope), flagged=flagged, missing=missing), doubts

    def _is_certain(self, finding: Finding) -> bool:
        """A value that was copied from the text is known to belong there, whoever retypes it."""
        before = self.start.by_id.get(finding.anchor or "")
        is_of_values = finding.code in VALUE_FAULTS
        return finding.is_proved or bool(is_of_values and before and was_copied(before))

    async def _debugged(self, attempt: Attempt) -> Attempt:
        if not attempt.written or attempt.refused or not self.session.debug_tries:
            return attempt
        for number in range(1, self.session.debug_tries + 2):
            self.session.progress("Trying the model in Gurobi")
            error = await run_time_error(attempt.pair, self.session)
            if error is None or error[0] not in attempt.scope - attempt.unwanted:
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


def _require_objective(attempt: Attempt) -> None:
    has_objective = any(anchor.kind == "objective" for anchor in attempt.pair.anchors)
    refused = "\n".join(code for code, _ in attempt.refused.values())
    if not has_objective and not re.search(r"imi[sz]e\(|setObjective", refused):
        raise OptmdError(
            "No objective was found in the problem, so no script was written. Say what to make as"
            ' large or as small as possible, as in "Minimise the total cost."'
        )


def _code_of_inputs(pair: Pair, anchor: Anchor) -> str:
    """A verdict stands only while what the block uses stays the same."""
    return "\n".join(pair.by_id[name].block.syntax for name in sorted(pair.inputs(anchor)))
