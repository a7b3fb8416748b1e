"""Reuses work from one version of a pair in the next, for as long as its inputs are the same.

A `remembered` function never sees the real pair. It gets a stand-in that logs everything read
through it, with a digest of each value. Its result is reused in a later version if all those reads
still give the same digests, so nobody has to list a function's inputs.

To read something drawn from the whole pair, call a `caching.query`. Only its answer is logged, so
the caller does not depend on every block that the query looked at.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from functools import partial, wraps
from operator import attrgetter
from types import FunctionType, MethodType
from typing import Any, NamedTuple, cast

from optmd.algebra.evaluate import Evaluator
from optmd.algebra.tree import Declare, Define
from optmd.caching import Function, StandIn, WeakAttribute, cached_on_owner
from optmd.checks.digests import digest, files_digest, symbol_digest, unique
from optmd.limits import MAX_REMEMBERED_ANCHORS
from optmd.link.anchors import Anchor, Pair

# A repair is tried on a copy of the pair, and must not evict the result for the user's version.
_VERSIONS_KEPT = 3


class _Question(NamedTuple):
    """A call that can be repeated on any version of the pair."""

    owner: str  # The attribute of the pair to call the function on, or "" for the pair itself.
    function: Callable[..., Any]
    arguments: tuple[Hashable, ...]


class _AnchorDigest(int):
    """Stands for an anchor among a question's arguments."""


_Read = tuple[_Question, int]  # With the digest of its answer.
_NEVER_HOLDS: _Read = _Question("", id, ()), unique()


class _Remembered(NamedTuple):
    arguments: tuple[Hashable, ...]
    reads: tuple[_Read, ...]
    result: Any


def remembered(compute: Function) -> Function:
    """For a function of a pair, then optionally an anchor, then other hashable values.

    The result must hold no anchor and no offset into either file: those belong to one version.
    """
    entries: dict[str | None, tuple[_Remembered, ...]] = {}

    @wraps(compute)
    def recall(pair: Pair, *arguments: Hashable) -> Any:
        if not isinstance(pair, _Watched):
            return _version_of(pair).entry(compute, entries, arguments).result
        reads: tuple[_Read, ...] = (_NEVER_HOLDS,)  # In case it raises, and the caller goes on.
        try:
            _, reads, result = pair.log.version.entry(compute, entries, arguments)
            return result
        finally:
            pair.log.reads.update(dict.fromkeys(reads))

    return cast(Function, recall)


class _Version:
    """Decides which remembered results hold for one version of a pair, and computes the rest."""

    pair = WeakAttribute[Pair]()

    def __init__(self, pair: Pair) -> None:
        self.pair, self.files = pair, files_digest(pair)
        self.keys = {anchor: _AnchorDigest(digest(anchor, pair)) for anchor in pair.anchors}
        self.anchors = {key: anchor for anchor, key in self.keys.items()}
        self.answers: dict[_Question, int] = {}
        self.current: dict[Hashable, _Remembered] = {}
        # One for each anchor, so that its functions share what they cache on their pair.
        self.stand_ins: dict[Anchor | None, _Watched] = {}

    def entry(
        self,
        compute: Callable[..., Any],
        entries: dict[str | None, tuple[_Remembered, ...]],
        arguments: tuple[Hashable, ...],
    ) -> _Remembered:
        if entry := self.current.get((compute, arguments)):
            return entry
        anchor = arguments[0] if arguments and isinstance(arguments[0], Anchor) else None
        given, name = (self.files, *self.portable(arguments)), anchor.id if anchor else None
        earlier = entries.get(name, ())
        for entry in earlier:
            if entry.arguments == given and self.hold(entry.reads):
                break
        else:
            if anchor not in self.stand_ins:
                self.stand_ins[anchor] = _stand_in_for(self)
            stand_in = self.stand_ins[anchor]
            result = compute(stand_in, *arguments)
            # The whole log, as the function may have used what an earlier one read and cached.
            entry = _Remembered(given, tuple(stand_in.log.reads), result)
            if len(entries) > MAX_REMEMBERED_ANCHORS:
                entries.clear()
            entries[name] = (entry, *earlier)[:_VERSIONS_KEPT]
        return self.current.setdefault((compute, arguments), entry)

    def portable(self, arguments: tuple[Any, ...]) -> tuple[Hashable, ...]:
        return tuple([self.keys[each] if type(each) is Anchor else each for each in arguments])

    def hold(self, reads: tuple[_Read, ...]) -> bool:
        for question, answer in reads:
            if (self.answers.get(question) or self.answer(question)) != answer:
                return False
        return True

    def answer(self, question: _Question) -> int:
        """The answer's digest. It matches no other if the question fails, or leads to itself."""
        if question not in self.answers:
            self.answers[question] = unique()
            with suppress(Exception):
                arguments = [
                    self.anchors[each] if type(each) is _AnchorDigest else each
                    for each in question.arguments
                ]
                value = question.function(self.owner(question.owner), *arguments)
                self.answers[question] = digest(value, self.pair)
        return self.answers[question]

    def owner(self, name: str) -> Any:
        return attrgetter(name)(self.pair) if name else self.pair


@cached_on_owner
def _version_of(pair: Pair) -> _Version:
    return _Version(pair)


class _Log:
    """The reads made through one stand-in, in order."""

    version = WeakAttribute[_Version]()

    def __init__(self, version: _Version) -> None:
        self.version = version
        self.reads: dict[_Read, None] = {}

    def ask(self, owner: str, function: Callable[..., Any], *arguments: Hashable) -> Any:
        version = self.version
        question = _Question(owner, function, version.portable(arguments))
        self.reads[question, version.answer(question)] = None
        return function(version.owner(owner), *arguments)


class _Watched(StandIn):
    """Stands in for the pair, its script or its problem. Any attribute is logged as a whole."""

    def __init__(self, log: _Log, owner: str, **parts: object) -> None:
        self.log, self.ask = log, partial(log.ask, owner)
        self._type = type(log.version.owner(owner))
        vars(self).update(parts)

    def __getattr__(self, name: str) -> Any:
        if isinstance(method := getattr(self._type, name, None), FunctionType):
            return MethodType(method, self)
        return vars(self).setdefault(name, self.ask(getattr, name))


class _WatchedMapping(Mapping[str, Any]):
    """Logs each key that is looked up, even in vain, and the list of keys if it is iterated."""

    def __init__(
        self,
        values: Mapping[str, Any],
        log_key: Callable[[str], Any],
        log_keys: Callable[[], tuple[str, ...]],
    ) -> None:
        self._values, self._log_key, self._log_keys = values, log_key, log_keys
        self._logged: set[object] = set()

    def __contains__(self, key: Any) -> bool:
        if key not in self._logged:
            self._logged.add(key)
            self._log_key(key)
        return key in self._values

    def __getitem__(self, key: str) -> Any:
        if key in self._logged or key in self:
            return self._values[key]
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._log_keys())

    def __len__(self) -> int:
        return len(self._log_keys())


class _WatchedEvaluator(Evaluator, StandIn):
    """Takes symbols' values from the real evaluator. A symbol's digest covers its value."""

    def __init__(self, log: _Log, symbols: _WatchedMapping, real: Evaluator) -> None:
        super().__init__(symbols, real.load)
        self.ask, self._real = partial(log.ask, "evaluator"), real

    def _recall(self, statement: Define | Declare) -> Any:
        return self._real.symbol(statement.name)


def _stand_in_for(version: _Version) -> _Watched:
    pair, log = version.pair, _Log(version)
    symbols = _WatchedMapping(
        pair.script.symbols,
        partial(log.ask, "script", symbol_digest),
        partial(log.ask, "script.symbols", tuple),
    )
    by_id = _WatchedMapping(
        pair.by_id, partial(log.ask, "by_id", dict.get), partial(log.ask, "by_id", tuple)
    )
    return _Watched(
        log,
        "",
        # `span_of` gives only offsets, which no digest covers.
        script=_Watched(log, "script", symbols=symbols, span_of=pair.script.span_of),
        problem=_Watched(log, "problem"),
        evaluator=_WatchedEvaluator(log, symbols, pair.evaluator),
        by_id=by_id,
    )
