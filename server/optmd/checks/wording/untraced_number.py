"""A number typed into a constraint or objective is nowhere in the problem."""

from collections.abc import Iterator
from functools import lru_cache

from optmd.caching import cached_on_owner
from optmd.checks.finding import Finding
from optmd.checks.matching.judge import verdicts
from optmd.checks.matching.messages import code_span
from optmd.checks.matching.passage_context import text_index_of
from optmd.checks.matching.row_summary import Figure, RowSummary, coded_in
from optmd.explain.figures import label
from optmd.language.hand_arithmetic import derived
from optmd.language.numbers import among, readings
from optmd.language.quantities import quantities_in
from optmd.language.units import PLAIN_FACTORS
from optmd.link.anchors import Pair
from optmd.problem.document import Problem


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor, found in verdicts(pair).items():
        for coded, verdict in zip(coded_in(pair, anchor), found, strict=False):
            if anchor.assumed or (
                verdict and (verdict.fault or (coded.terms and not coded.repeats and verdict.claim))
            ):
                continue
            for figure in _literals(coded):
                (value,) = figure.values
                if value in _values_in(pair.problem):
                    continue
                phrases = map(text_index_of(pair).phrase, anchor.sentences)
                near = [v for p in phrases for at in p.numbers for v in p.amount(at).readings]
                if not among(value, derived(near, [1, *near])):
                    message = f"The code has {label(value)}, which is nowhere in the problem."
                    where = code_span(pair, anchor, figure.node)
                    # It may have been worked out by hand, so this is no warning.
                    yield Finding("untraced-number", "information", message, anchor.id, None, where)


def _literals(coded: RowSummary) -> Iterator[Figure]:
    """Not a big-M or a change of units, which have rules of their own."""
    for figure in coded.figures:
        is_big_m = figure.switched and coded.sense not in ("min", "max")
        if (
            figure.is_scalar
            and not figure.name
            and not is_big_m
            and figure.values[0] not in (10, *PLAIN_FACTORS)
        ):
            yield figure


@cached_on_owner
def _values_in(problem: Problem) -> frozenset[float]:
    cells = (cell.text for table in problem.tables for row in table.rows for cell in row)
    texts = [*(sentence.text for sentence in problem.sentences), *cells]
    return frozenset().union(*map(_values_of, texts))


@lru_cache(maxsize=40_000)
def _values_of(text: str) -> frozenset[float]:
    return frozenset(value for quantity in quantities_in(text) for value in readings(quantity))
