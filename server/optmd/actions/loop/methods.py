"""Picks how to draft and judge. Nothing else imports the local method or the baseline."""

from optmd.drafting.large.method import StandardMethod
from optmd.drafting.session import Session


def method_for(session: Session) -> StandardMethod:
    if session.method == "paper" or session.verifier == "similarity":
        from optmd.baseline.method import PaperMethod

        return PaperMethod(session)
    if session.llm is not None and session.llm.small:
        from optmd.drafting.local.method import Compact

        return Compact(session)
    return StandardMethod(session)
