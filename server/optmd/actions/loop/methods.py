"""Picks how to draft and judge. Nothing else imports the local method or the baseline."""

from optmd.drafting.large.method import Standard
from optmd.drafting.session import Session


def method_for(session: Session) -> Standard:
    if session.method == "paper" or session.verifier == "similarity":
        from optmd.baseline.method import Paper

        return Paper(session)
    if session.llm is not None and session.llm.small:
        from optmd.drafting.local.method import Compact

        return Compact(session)
    return Standard(session)
