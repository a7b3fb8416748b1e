"""The text wants whole things or a yes or no, and the variable is continuous; or the reverse."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from optmd.algebra import tree
from optmd.checks.finding import Finding, Repair
from optmd.checks.lookups import all_statements, declarations, home_of, in_english
from optmd.checks.matching.messages import place
from optmd.checks.matching.passage_context import text_index_of
from optmd.checks.structure.bounds import inequalities
from optmd.checks.structure.expansion import expansions_of
from optmd.language.words import Phrase, stems_of_name
from optmd.link.anchors import Anchor, Pair

_CONTINUOUS = (None, tree.Const("C"))
_WANTED = {
    "whole": ("I", "whole numbers", "may be any fraction"),
    "yes_or_no": ("B", "a yes or no", "may be any fraction"),
    "fractional": ("C", "fractions", "is a whole number"),
}


def check_pair(pair: Pair) -> Iterator[Finding]:
    symbols, stage = pair.script.symbols, text_index_of(pair)
    declared = declarations(pair)
    if any(isinstance(s, tree.Setting) and s.attribute == "VType" for s in all_statements(pair)):
        return
    reported = False
    for declare in declared:
        anchor = home_of(pair, declare.name)
        if anchor and anchor.kind == "variable" and not anchor.stale and in_english(pair, anchor):
            for finding in _of_variable(pair, anchor, declare):
                reported = True
                yield finding
        elif anchor and anchor.kind == "constraint" and _is_a_loose_switch(pair, anchor, declare):
            message = (
                f"`{declare.name}` switches a limit on and off, but may be any fraction up to 1,"
                " so it can be partly on."
            )
            repair = Repair(
                "Use a yes or no", ((declare, replace(declare, vtype=tree.Const("B"))),)
            )
            yield Finding("whole-numbers", "warning", message, anchor.id, repair=repair)
    if reported or not declared or any(each.vtype not in _CONTINUOUS for each in declared):
        return
    # Nothing in the model is whole, so a sentence that asks for it is unmet whoever quotes it.
    for sentence, phrase in zip(pair.problem.sentences, stage.phrases, strict=True):
        for words in (words for kind, words in demands(phrase) if kind == "whole"):
            span = phrase.span_in(sentence, words)
            message = f"The text says *{phrase.quote(words)}*; every variable may be any fraction."
            owners = dict.fromkeys(symbols[each.name].block for each in declared)
            for owner in owners:
                yield Finding("whole-numbers", "warning", message, owner, span)
            return


def _is_a_loose_switch(pair: Pair, anchor: Anchor, declare: tree.Declare) -> bool:
    """A rule's own variable from 0 to 1, which opens a limit on amounts as `x <= 500 * on` does."""
    if declare.vtype not in _CONTINUOUS or declare.ub != tree.Const(1) or anchor.block.unreadable:
        return False
    rows = [row for trial in expansions_of(pair, anchor) for row in trial.rows]
    for terms, _ in inequalities(rows) if all(row.sense != "==" for row in rows) else ():
        own = [abs(weight) for var, weight in terms.items() if var.name == declare.name]
        others = [abs(weight) for var, weight in terms.items() if var.name != declare.name]
        if len(own) == 1 and others and own[0] > max(others):
            return True
    return False


def _of_variable(pair: Pair, anchor: Anchor, declare: tree.Declare) -> Iterator[Finding]:
    for kind, phrase, words in _said_of(pair, anchor, declare):
        vtype, wanted, actual = _WANTED[kind]
        if kind == "fractional":
            is_wrong = declare.vtype == tree.Const("I")
        else:
            # "Which" alone may ask for amounts; a range of 0 to 1 shows that it does not.
            is_choice = declare.ub == tree.Const(1) or phrase.text(words.start) != "which"
            is_wrong = declare.vtype in _CONTINUOUS and (kind == "whole" or is_choice)
        if is_wrong:
            message = (
                f"The text asks for {wanted} (“{phrase.quote(words)}”); `{declare.name}` {actual}."
            )
            mended = replace(declare, vtype=tree.Const(vtype))
            repair = Repair(f"Use {wanted}, as the text does", ((declare, mended),))
            span = place(pair, anchor, phrase, words)
            yield Finding("whole-numbers", "warning", message, anchor.id, span, repair=repair)
            return


def _said_of(
    pair: Pair, anchor: Anchor, declare: tree.Declare
) -> Iterator[tuple[str, Phrase, range]]:
    """Where several variables quote the same words, a demand is for the one its clause names."""
    stage = text_index_of(pair)
    for passage in anchor.passages:
        for sentence in passage.sentences:
            phrase = stage.phrase(sentence)
            for kind, words in demands(phrase):
                span = place(pair, anchor, phrase, words)
                if not (span and passage.span and passage.span.overlaps(span)):
                    continue
                rivals = [
                    other
                    for other in stage.quoting[sentence.number]
                    if other.kind == "variable"
                    and any(p.span and p.span.overlaps(span) for p in other.passages)
                ]
                clause = phrase.content(_part_around(phrase, words))
                named = [other for other in rivals if stems_of_name(other.id) & clause]
                is_its_own = len(rivals) == 1
                if kind == "yes_or_no":
                    is_its_own = declare.ub == tree.Const(1) or (
                        is_its_own and "how" not in phrase.line
                    )
                if is_its_own or named == [anchor]:
                    yield kind, phrase, words


def _part_around(phrase: Phrase, words: range) -> range:
    clause = phrase.clause(words.start)
    joins = [at for at in clause if phrase.text(at) == "and"]
    start = max((at for at in joins if at < words.start), default=clause.start)
    return range(start, min((at for at in joins if at > words.start), default=clause.stop))


@lru_cache(maxsize=20_000)
def demands(phrase: Phrase) -> tuple[tuple[str, range], ...]:
    found = [(kind, words) for kind in _WANTED for words in phrase.find(f"kinds.{kind}")]
    if any(kind == "fractional" for kind, _ in found):
        return tuple(each for each in found if each[0] == "fractional")
    return tuple(
        (kind, words)
        for kind, words in found
        if not phrase.find("kinds.rounding", range(words.start - 5, words.start))
        and not (kind == "whole" and phrase.text(words.start - 1) == "the")
    )
