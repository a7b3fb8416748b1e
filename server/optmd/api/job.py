"""Slow work on one version of a pair, which may call the LLM or the solver."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from optmd.actions import revise
from optmd.actions.editing.guards import anchor_named
from optmd.actions.editing.proposal import Proposal
from optmd.actions.sync import sync
from optmd.api.files import PairFiles
from optmd.checks.finding import Finding
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.link.anchors import Anchor
from optmd.llm.interface import Usage
from optmd.workspace.pairs import naming_script

Readings = dict[str, str]  # An LLM's reading of each unreadable block, by id.


class Job:
    """Writes nothing: a change comes back as a Proposal, for the disk or an editor's buffers."""

    def __init__(self, files: PairFiles, session: Session) -> None:
        self.files, self.pair, self.usage = files, files.pair, Usage()
        self.session = replace(
            session,
            problem_path=files.problem.path,
            script_path=files.script.path,
            usage=self.usage,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """An error that ends the job carries the LLM calls that were paid for until then."""
        if isinstance(error, OptmdError):
            vars(error)["usage"] = self.usage

    async def sync(self) -> Proposal:
        return await sync(self.pair, self.session)

    async def fix(
        self, ids: Sequence[str] | None = None, hint: str = "", unsafe: bool = False
    ) -> Proposal:
        return await revise.fix(self.pair, self.session, ids=ids, hint=hint, unsafe=unsafe)

    async def verify(self, ids: Sequence[str] | None) -> Proposal:
        return await revise.verify(self.pair, self.session, ids)

    async def regenerate(self, name: str, hint: str) -> Proposal:
        return await revise.regenerate(self.pair, self.session, name, hint)

    async def reword(self, name: str) -> Proposal:
        return await revise.reword(self.pair, self.session, name)

    async def debug(self, name: str, error: str) -> Proposal:
        return await revise.debug(self.pair, self.session, name, error)

    async def add_missing(self, digest: str) -> Proposal:
        """Writes the code for the sentence with this digest."""
        numbers = [each.number for each in self.pair.problem.sentences if each.digest == digest]
        if not numbers:
            raise OptmdError("That sentence has changed. Pick the fix again.")
        return await revise.add_missing(self.pair, self.session, numbers)

    async def link(self) -> Proposal:
        """Puts markers in an existing script, and drafts the problem if that is empty."""
        from optmd.actions.adoption.adopt import adopt

        proposal = await adopt(self.pair, self.session)
        if proposal.problem is None:
            return proposal
        named = naming_script(proposal.problem, self.files.problem.path, self.files.script.path)
        return replace(proposal, problem=named)

    async def read(self, anchors: Sequence[Anchor]) -> Readings:
        """Has the LLM say what each of these unreadable blocks means."""
        from optmd.drafting.large.method import together
        from optmd.drafting.large.reconstruct import reconstruct

        llm = self.session.need_llm()
        readings = await together(reconstruct(llm, self.pair, anchor) for anchor in anchors)
        return {anchor.id: reading for anchor, reading in zip(anchors, readings, strict=True)}

    async def deep_check(self) -> tuple[list[Finding], Readings]:
        """The LLM's verdict on the whole pair, and a second opinion on each rule."""
        from optmd.actions.deep_check import deep_findings
        from optmd.actions.second_opinion import second_opinion
        from optmd.drafting.large.method import together

        pair, session = self.pair, self.session
        readings: Readings = {}

        async def verdict() -> list[Finding]:
            findings, own = await deep_findings(pair, session)
            readings.update(own)
            return findings

        opinions = [second_opinion(pair, None, session)] if session.method == "optmd" else []
        parts = await together([verdict(), *opinions])
        return [finding for part in parts for finding in part], readings

    async def second_opinion(self, name: str) -> tuple[list[Finding], Readings]:
        """An unreadable block cannot be compared by the solver, so it gets the LLM's verdict."""
        from optmd.actions.deep_check import deep_findings
        from optmd.actions.second_opinion import second_opinion

        if anchor_named(self.pair, name).block.unreadable:
            return await deep_findings(self.pair, self.session, [name])
        return await second_opinion(self.pair, [name], self.session), {}
