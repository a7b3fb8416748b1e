"""Each version of a pair owns its results: others do not evict them, and they die with it."""

import gc
import weakref

import pytest
from optmd.caching import cached_on_owner
from optmd.checks.run import check
from optmd.link.join import rejoin
from optmd.link.restoring import as_checked
from optmd.workspace.pairs import open_from_disk
from support import EXAMPLES

PROBLEMS = ["workshop.opt.md", "helpdesk.opt.md", "deliveries/deliveries.opt.md"]


def test_alternating_pairs_keep_their_own_results():
    computed = []

    @cached_on_owner
    def anchor_at(pair, position):
        computed.append((pair, position))
        return pair.anchors[position]

    pairs = [open_from_disk(EXAMPLES / name).pair for name in PROBLEMS]
    asked = [(pair, position) for position in (0, 1) for pair in pairs]
    for pair, position in asked * 2:
        assert anchor_at(pair, position) is pair.anchors[position]
    assert computed == asked


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("sense", ["<=", ">="])
def test_a_checked_pair_is_freed_with_no_garbage_collection(name, sense):
    saved = open_from_disk(EXAMPLES / name).pair
    gc.disable()
    try:
        pair = rejoin(saved, saved.script.text.replace("<=", sense))
        check(pair)
        as_checked(pair)
        reference = weakref.ref(pair)
        del pair
        assert reference() is None
    finally:
        gc.enable()
