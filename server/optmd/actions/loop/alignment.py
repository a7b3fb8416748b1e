"""The alignment loop: draft, verify, correct what is misaligned, debug, and seal."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from optmd.actions.editing.queries import (
    pair_seal,
)
from optmd.actions.loop.attempt import Attempt, with_drafts, with_orphans_requoted
from optmd.actions.loop.methods import method_for
from optmd.actions.loop.outcome import Outcome, conclude
from optmd.actions.loop.trial_run import run_time_error
from optmd.checks.finding import Finding
from optmd.checks.overruling import can_be_overruled, subjects_of, token_of
from optmd.checks.run import check
from optmd.drafting import context
from optmd.drafting.draft import DraftRequest
from optmd.drafting.large.verify import Briefing, Verdicts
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

SENTENCES_PER_SECTION = 150


class _Doubts(NamedTuple):
    """Findings that are only guesses, for the verifier to confirm or overrule."""

    of_anchors: dict[str, list[Finding]]
    of_sentences: dict[int, list[Finding]]


class AlignmentLoop:
    """One run of the loop on a pair, which must have its seal.

    Only the `writable` blocks and new ones keep new code. A change to any other is verified with
    the rest, and then offered to the user.
    """

    def __init__(self, pair: Pair, session: Session, writable: Collection[str]) -> None:
        self.start, self.session, self.writable = pair, session, frozenset(writable)
        self.method = method_for(session)
        self.sentences: tuple[int, ...] = ()  # The sentences that must be modelled in full.
        self.news: tuple[str, ...] = ()
        self.judged: dict[Hashable, Verdict | None] = {}  # So that nothing is judged twice.
        self.findings_at_start = {(finding.anchor, finding.code) for finding in check(pair)}
        # The old text of the problem is as public as the new.
        earlier = [r.note for r in pair_seal(pair).records if r.subject in ("text", "table", "row")]
        earlier += (quote for anchor in pair.anchors for quote in anchor.block.marker.quotes)
        make_public(pair, " ".join(earlier))

    async def run(
        self,
        request: DraftRequest,
        verify: Iterable[str],
        moved: Mapping[str, Sequence[Sentence]],
        changes: Sequence[Change],
    ) -> Outcome:
        """Drafts what the request asks for, and verifies that and the anchors in `verify`.

        A stale anchor is tied to the sentences given in `moved`, or else to the most alike. Each of
        the `changes` to the text that the model then covers in full is recorded in the seal.
        """
        start = self.start
        scope = frozenset([*request.redo, *verify])
        closest = {a.id: a.sentences for a in start.anchors if a.id in scope and a.stale}
        found = {name: own for name, own in (closest | dict(moved)).items() if own}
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
            attempt = await self._draft_in_sections(attempt, request)
        if not start.anchors:
            _require_objective(attempt)
        best = attempt = await self._assess(attempt, is_last=self.session.rounds == 0)
        failure = None
        try:
            for number in range(1, self.session.rounds + 1):
                corrected = await self._correct(attempt, f"round {number}")
                if corrected is attempt:
                    break
                attempt = await self._assess(corrected, is_last=number == self.session.rounds)
                # On a tie the earlier wins: a weak verdict must not replace good code.
                best = min(best, attempt, key=lambda each: each.badness)
            if best.refused:
                best = await self._assess(best, is_last=True)
            best = await self._debug(best)
        except LlmError as error:
            failure = str(error)
        who = self.session.llm.name if self.session.llm else "optmd"
        return replace(conclude(start, best, self.writable, changes, who), failure=failure)

    async def _draft_in_sections(self, attempt: Attempt, request: DraftRequest) -> Attempt:
        """Drafts a long text in parts, and halves a part that is too long for the LLM."""
        wanted, size = list(request.wanted.items()), SENTENCES_PER_SECTION
        while True:
            section = replace(request, wanted=dict(wanted[:size]))
            try:
                attempt = await self._draft(attempt, section)
            except TooLong:
                if len(section.wanted) <= 1:
                    raise
                size = len(section.wanted) // 2
                continue
            wanted, request = wanted[size:], DraftRequest()
            if not wanted:
                return attempt

    async def _draft(self, attempt: Attempt, request: DraftRequest) -> Attempt:
        extraction = await self.method.draft(attempt.pair, request)
        attempt = with_drafts(attempt, extraction, self.start, self.writable)
        return with_orphans_requoted(attempt, self.start, self.writable)

    async def _correct(self, attempt: Attempt, stage: str) -> Attempt:
        """Sends the objections back. Returns the same attempt if nothing changes."""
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
        changed = await self._draft(attempt, request)
        before, after = ((a.pair.script.text, a.refused, a.unwanted) for a in (attempt, changed))
        return attempt if before == after else changed

    async def _assess(self, attempt: Attempt, is_last: bool) -> Attempt:
        """Applies the rules, and then asks the verifier about whatever they pass."""
        attempt, doubts = self._apply_rules(attempt)
        pair = attempt.pair
        if attempt.refused and not is_last:
            return replace(attempt, verdicts={})  # Half a model cannot be judged fairly.
        verdicts: dict[str, Verdict] = {}
        pending: dict[str, Hashable] = {}
        skipped = {*attempt.flagged, *attempt.refused, *attempt.unwanted}
        for anchor in pair.anchors:
            if anchor.id not in attempt.scope or anchor.id in skipped or anchor.stale:
                continue
            own = doubts.of_anchors.get(anchor.id, [])
            if not own and anchor.kind == "parameter" and fully_traced(pair, anchor):
                verdicts[anchor.id] = Verdict("text")
                continue
            inputs = _code_of_inputs(pair, anchor)
            key: Hashable = (anchor.id, seal_hash(anchor.block), inputs, *map(token_of, own))
            if key not in self.judged:
                pending[anchor.id] = key
            elif verdict := self.judged[key]:
                verdicts[anchor.id] = verdict
        # A sentence whose anchor is about to be corrected cannot be asked about yet.
        blocked = context.numbers_of(pair.by_id[n] for n in (*attempt.flagged, *attempt.refused))
        # A block that is dropped may leave a sentence that nothing else quotes.
        left = set(context.numbers_of(self.start.anchors)) - set(context.numbers_of(pair.anchors))
        asked = dict.fromkeys([*self.sentences, *doubts.of_sentences, *sorted(left)])
        sentences = [number for number in asked if number not in blocked]
        omissions: Mapping[int, str] = {}
        if pending or sentences or self.news:
            self.session.progress("Verifying the model against the text")
            briefing = self._briefing(attempt, doubts, pending, sentences)
            found = await self.method.judge(pair, list(pending), sentences, briefing)
            for name, key in pending.items():
                self.judged[key] = _verdict_on(pair, name, found, doubts.of_anchors.get(name, []))
                if verdict := self.judged[key]:
                    verdicts[name] = verdict
            # It may object to a block that it was only shown.
            verdicts |= {
                name: Verdict(found.who, reason)
                for name, reason in found.wrong.items()
                if name not in pending and name not in skipped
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

    def _apply_rules(self, attempt: Attempt) -> tuple[Attempt, _Doubts]:
        """Flags blocks with certain faults. Guesses go to the verifier, if there is one."""
        doubts = _Doubts(defaultdict(list), defaultdict(list))
        if not (self.method.uses_rules and self.session.rules):
            return replace(attempt, flagged={}, missing={}), doubts
        pair, scope, has_verifier = attempt.pair, set(attempt.scope), self.session.gives_verdicts
        flagged: dict[str, str] = {}
        missing: dict[int, str] = {}
        for finding in check(pair):
            if not finding.serious or finding.topic != "code":
                continue
            is_doubt = has_verifier and can_be_overruled(finding) and not self._is_certain(finding)
            is_new = has_verifier and (finding.anchor, finding.code) not in self.findings_at_start
            if anchor := pair.by_id.get(finding.anchor or ""):
                is_set_aside = anchor.stale or anchor.id in attempt.unwanted
                if is_set_aside or not (anchor.id in scope or is_new):
                    continue
                scope.add(anchor.id)
                if is_doubt:
                    doubts.of_anchors[anchor.id].append(finding)
                else:
                    flagged[anchor.id] = f"{flagged.get(anchor.id, '')} {finding.message}".strip()
                continue
            subjects = [a.id for a in subjects_of(pair, finding) if not a.stale]
            span = finding.problem_span
            for sentence in sentences_at(pair.problem, span) if span else ():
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
        """Whether it is proved, or is about values that were first copied from the text."""
        before = self.start.by_id.get(finding.anchor or "")
        is_of_values = finding.code in VALUE_FAULTS
        return finding.is_proved or bool(is_of_values and before and was_copied(before))

    async def _debug(self, attempt: Attempt) -> Attempt:
        """Builds the model in the solver, and sends run-time errors back for correction."""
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
            corrected = await self._correct(only, f"debugging, try {number}")
            if corrected is only:
                break
            attempt = await self._assess(corrected, is_last=True)
        return attempt


def _verdict_on(pair: Pair, name: str, found: Verdicts, doubts: list[Finding]) -> Verdict | None:
    """The verifier's verdict on one block, which overrules the doubts that it was shown."""
    if name not in found.right and name not in found.wrong:
        return None
    is_traced = doubts and name in found.right and fully_traced(pair, pair.by_id[name])
    overruled = frozenset(map(token_of, doubts))
    return Verdict("text" if is_traced else found.who, found.wrong.get(name), overruled=overruled)


def _require_objective(attempt: Attempt) -> None:
    has_objective = any(anchor.kind == "objective" for anchor in attempt.pair.anchors)
    refused = "\n".join(code for code, _ in attempt.refused.values())
    if not has_objective and not re.search(r"imi[sz]e\(|setObjective", refused):
        raise OptmdError(
            "No objective was found in the problem, so no script was written. Say what to make as"
            ' large or as small as possible, as in "Minimise the total cost."'
        )


def _code_of_inputs(pair: Pair, anchor: Anchor) -> str:
    """The code of the blocks that this one uses. A verdict holds only while that is unchanged."""
    return "\n".join(pair.by_id[name].block.syntax for name in sorted(pair.inputs(anchor)))
