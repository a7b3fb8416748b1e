"""Checks of direction and limit that hold for code of any size, indexed or not.

They ask which way each number leans: "at most 40" means that raising the 40 allows more.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from optmd.algebra import tree
from optmd.algebra.terms import declaration_of
from optmd.checks.wording.coded import Coded, Figure, numbers_in, words_in
from optmd.checks.wording.comparisons import Comparison, rule_around
from optmd.checks.wording.cues import OPPOSITE, Limit, cues_of
from optmd.checks.wording.scene import Scene
from optmd.checks.wording.verdict import UNIT_FACTORS, Verdict, among, derived, opposes, readings
from optmd.checks.wording.words import stem, stems_of_name, word_set
from optmd.link.anchors import Anchor, Pair


class Leanings:
    def __init__(self, pair: Pair, anchor: Anchor, scene: Scene, block: Sequence[Coded]) -> None:
        self.pair, self.anchor, self.scene, self.block = pair, anchor, scene, block
        self.spoken = [value for limit in scene.limits for value in readings(limit.quantity)]

    def verdict(self, coded: Coded) -> Verdict | None:
        found = [*self._by_number(coded)] or [*self._by_name(coded)] or [*self._by_sides(coded)]
        fault = next((verdict for verdict in found if verdict.fault), None)
        return fault or self._wrong_limit(coded) or next(iter(found), None)

    def _by_number(self, coded: Coded) -> Iterator[Verdict]:
        for figure in coded.figures:
            limits = [
                limit for limit in self.scene.limits if self._stands_for(coded, figure, limit)
            ]
            sense = coded.bound_by(figure)
            if not limits or sense is None:
                continue
            limit = limits[0]
            verdict = Verdict(
                coded, limit, sense=sense, found=limit.quantity.value, on_the_left=figure.side < 0
            )
            is_met = any(
                not opposes(limit.cue, other.bound_by(each))
                for other in self.block
                for each in other.figures
                if among(each.values[0] if each.values else -1, figure.values)
            )
            if is_met or not all(self._objects(coded, each, sense) for each in limits):
                yield verdict
            elif figure.weighs and not figure.switched:
                yield self._of_a_factor(coded, limit, verdict)
            else:
                yield replace(verdict, fault="direction")

    def _of_a_factor(self, coded: Coded, limit: Limit, verdict: Verdict) -> Verdict:
        """A factor that leans the wrong way may instead be on the wrong side."""
        claims = [claim for claim in self.scene.comparisons if claim.at == limit.at]
        sense = self._sense_by_sides(coded, claims[0]) if claims else None
        if sense and sense != claims[0].cue.sense:
            return replace(verdict, fault="direction")
        is_part = any(
            len(self._variables(side)) and self._variables(side) <= self._variables(other)
            for side, other in ((coded.left, coded.right), (coded.right, coded.left))
        )
        if limit.quantity.form == "share" and (is_part or not self._is_two_sided(coded)):
            return replace(verdict, fault="direction")
        return replace(verdict, fault="reversed" if sense else "direction", certain=False)

    def _stands_for(self, coded: Coded, figure: Figure, limit: Limit) -> bool:
        quantity = limit.quantity
        if quantity.value <= 0 or not all(among(v, self.spoken) for v in figure.values):
            return False
        values = readings(quantity) if figure.name else quantity.readings
        if not any(among(value, figure.values) for value in values):
            return False
        if figure.values == (1,) and self._is_two_sided(coded):
            return False
        is_factor = quantity.form in ("share", "multiple", "ratio")
        is_alone = all(other.weighs for other in coded.figures)
        return is_factor or not figure.weighs or (figure.switched and is_alone and limit.stated)

    def _objects(self, coded: Coded, limit: Limit, sense: str) -> bool:
        if limit.cue is None or not opposes(limit.cue, sense) or self._is_complement(coded, limit):
            return False
        if "==" in (sense, limit.cue.sense):
            return len(self.block) == 1 and len(self._variables(coded.left + coded.right)) == 1
        return limit.stated or (limit.cue.strength == "implied" and not self._is_two_sided(coded))

    def _is_complement(self, coded: Coded, limit: Limit) -> bool:
        phrase = limit.phrase
        found = phrase.find("patterns.complement", rule_around(phrase, limit.at))
        names = words_in(self.pair, coded.left + coded.right)
        return any(phrase.words[words.start].stem not in names for words in found)

    def _by_name(self, coded: Coded) -> Iterator[Verdict]:
        """With no number in the sentence, `protein_min` and "minimum" can still agree."""
        cues = [(phrase, cue) for phrase, _ in self.scene.quoted for cue in cues_of(phrase)]
        if len({cue.sense for _, cue in cues}) != 1 or len(self.block) > 1:
            return
        phrase, cue = cues[0]
        names = {">=": "lower_names", "<=": "upper_names"}
        for figure in coded.figures if cue.sense in names else ():
            words = stems_of_name(figure.name or "")
            kinds = [sense for sense, name in names.items() if words & {*map(stem, word_set(name))}]
            sense = coded.bound_by(figure)
            if kinds == [cue.sense] and sense in names and words & phrase.stems:
                claim = Comparison(
                    phrase,
                    cue,
                    range(0),
                    range(cue.words.stop, phrase.clause(cue.words.start).stop),
                )
                yield Verdict(coded, claim, "direction" if sense != cue.sense else None, sense)

    def _by_sides(self, coded: Coded) -> Iterator[Verdict]:
        if len(self.block) > 1 or coded.sense == "==":
            return
        senses = [(claim, self._sense_by_sides(coded, claim)) for claim in self.scene.comparisons]
        verdicts = [
            Verdict(coded, claim, "direction" if opposes(claim.cue, sense) else None, sense)
            for claim, sense in senses
            if sense and claim.cue.sense != "=="
        ]
        yield from sorted(verdicts, key=lambda verdict: verdict.fault is not None)[:1]

    def _sense_by_sides(self, coded: Coded, claim: Comparison) -> str | None:
        """How the code bounds the claim's subject, if the names on its two sides show it."""
        left, right = words_in(self.pair, coded.left), words_in(self.pair, coded.right)
        subject, other = (
            {
                stem
                for at in words
                for stem in stems_of_name(claim.phrase.quote(range(at, at + 1)))
                if len(stem) > 1 or claim.phrase.text(at) != "a"
            }
            for words in (claim.subject, claim.object)
        )
        only_left, only_right = left - right, right - left
        subject, other = subject - other, other - subject
        straight = bool(subject & only_left), bool(other & only_right)
        crossed = bool(subject & only_right), bool(other & only_left)
        if any(straight) == any(crossed):
            return None
        # One name is enough only where the other side can be nothing but the variables.
        object_side = coded.right if any(straight) else coded.left
        is_clear = (
            all(straight)
            or all(crossed)
            or ((straight[1] or crossed[1]) and not self._variables(object_side))
        )
        if not is_clear:
            return None
        return coded.sense if any(straight) else OPPOSITE[coded.sense]

    def _wrong_limit(self, coded: Coded) -> Verdict | None:
        """A stated limit that no anchor uses, beside a number that the passage does not give."""
        unused = [
            limit
            for limit in self.scene.limits
            if limit.stated
            and limit.quantity.value > 0
            and not self._is_complement(coded, limit)
            and not any(
                among(v, readings(limit.quantity)) for taken in self.scene.taken for v in taken
            )
        ]
        suspects = [
            (figure, limit)
            for limit in unused
            for figure in coded.figures
            if self._is_stray(coded, figure, limit)
        ]
        if not suspects:
            return None
        figure, limit = suspects[0]
        value, wanted = figure.values[0], limit.quantity.value
        is_percent = limit.quantity.unit == "%" and value < 1
        is_certain = len(suspects) == 1 and limit.quantity.form != "clock"
        corrections = ((figure, wanted / 100 if is_percent else wanted),) if is_certain else ()
        sense = coded.bound_by(figure) or ""
        return Verdict(coded, limit, "limit", sense, value, corrections=corrections)

    def _is_stray(self, coded: Coded, figure: Figure, limit: Limit) -> bool:
        if not figure.is_scalar or limit.cue is None or coded.bound_by(figure) != limit.cue.sense:
            return False
        value, quantity = figure.values[0], limit.quantity
        is_factor = quantity.form in ("share", "multiple", "ratio")
        is_alone = len(coded.figures) == 1
        if figure.weighs and not is_factor and not (figure.switched and is_alone):
            return False
        if value in UNIT_FACTORS and (not is_alone or (value == 1 and self._is_two_sided(coded))):
            return False
        if self.scene.shared and (value == 1 or figure.switched or figure.name):
            return False
        if limit.cue.strict and abs(value - quantity.value) <= 1:
            return False
        others = [*self.spoken, *(v for v in numbers_in(self.pair, self.anchor) if v != value)]
        others = [v for v in others if not among(v, readings(quantity))]
        worked_out = [
            *derived(quantity.readings, others),
            *derived([1], quantity.readings if is_factor else ()),
        ]
        return not among(value, self.spoken) and not among(value, worked_out)

    def _variables(self, terms: Sequence[tree.Expr]) -> set[str]:
        names = (name for term in terms for name in tree.names_in(term))
        return {name for name in names if declaration_of(name, self.pair.script.symbols)}

    def _is_two_sided(self, coded: Coded) -> bool:
        return bool(self._variables(coded.left) and self._variables(coded.right))
