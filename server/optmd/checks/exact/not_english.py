"""Text that the rules cannot read, since it is not in English."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair
from optmd.problem.foreign_text import foreign_sentences


def check_pair(pair: Pair) -> Iterator[Finding]:
    foreign = foreign_sentences(pair.problem)
    prose = (s for s in pair.problem.sentences if s.number in foreign and s.kind == "prose")
    if pair.anchors and (first := next(prose, None)):
        message = (
            "The rules read only English, so they do not compare text like this with the code."
            " It takes an LLM or a person to check it."
        )
        yield Finding("not-english", "information", message, problem_span=first.span)
