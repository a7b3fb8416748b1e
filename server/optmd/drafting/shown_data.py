"""Describes a pair's tables and files to an LLM, as far as that LLM may see them."""

from functools import cached_property

from optmd.data.describe import LabelView, SampleView, ShapeView, describe_data
from optmd.data.disclosure import shares_samples
from optmd.data.files import DataFiles
from optmd.drafting.masking import Mask, loading_calls, opened_files
from optmd.link.anchors import Pair


class ShownData:
    """Prints as the description, which is only made if a prompt uses it."""

    def __init__(self, pair: Pair, is_local: bool = False) -> None:
        self.pair = pair
        self._is_local = is_local

    @cached_property
    def mask(self) -> Mask | None:
        """The mask for this LLM, or None if there is nothing to hide from it."""
        pair, files = self.pair, self.pair.evaluator.load
        if self._is_local or shares_samples() or not isinstance(files, DataFiles):
            return None
        has_files = pair.problem.files or loading_calls(pair) or opened_files(pair)
        return Mask(pair, files) if has_files else None

    @cached_property
    def _description(self) -> str:
        problem, files = self.pair.problem, self.pair.evaluator.load
        if not isinstance(files, DataFiles):
            return ""
        if mask := self.mask:
            return describe_data(problem, files, ShapeView(problem, mask.seen, mask.alias))
        return describe_data(problem, files, (LabelView if self._is_local else SampleView)(problem))

    def __str__(self) -> str:
        return self._description

    def __bool__(self) -> bool:
        return bool(self._description)
