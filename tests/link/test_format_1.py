"""Pairs that the first release wrote open whole, and sync upgrades them with no LLM."""

import asyncio
import shutil
from pathlib import Path

import pytest
from optmd.actions.sync import sync
from optmd.checks.run import check
from optmd.checks.states import states_of
from optmd.drafting.session import Session
from optmd.link.join import rejoin
from optmd.workspace.pairs import open_from_disk
from support import edited, warnings_of

RELEASED = Path(__file__).with_name("format1")


@pytest.fixture
def opened(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "pairs")
    return lambda name: open_from_disk(next(folder.rglob(f"{name}.opt.md"))).pair


def upgraded(pair):
    return rejoin(pair, asyncio.run(sync(pair, Session(None))).script)


@pytest.mark.parametrize("name", ["workshop", "helpdesk", "deliveries", "bakery", "pottery"])
def test_every_seal_holds_before_and_after_and_no_block_changes(opened, name):
    before = opened(name)
    after = upgraded(before)
    assert (before.script.format, after.script.format) == (1, 2)
    for pair in (before, after):
        assert warnings_of(pair) == []
        assert set(states_of(pair, check(pair)).values()) == {"aligned"}
    old, new = ([b.span.of(p.script.text) for b in p.script.blocks] for p in (before, after))
    assert old == new
    assert asyncio.run(sync(after, Session(None))).script is None


def test_after_the_upgrade_names_are_free_and_words_outside_a_quote_are_not(opened):
    pair = upgraded(opened("pottery"))
    renamed = pair.script.text.replace('"wheel")', '"PO_1")').replace('name="jugs"', 'name="j"')
    assert warnings_of(rejoin(pair, renamed)) == []
    assert warnings_of(edited(pair, text=("Each week", "Each day"))) == [("stale-passage", "wheel")]


def test_a_seal_that_is_broken_at_the_upgrade_comes_back_when_the_edit_is_undone(opened):
    pair = opened("workshop")
    pair = upgraded(rejoin(pair, pair.script.text.replace("<= oak_stock", "<= oak_stock + 0")))
    assert warnings_of(pair) == [("broken-seal", "oak_limit")]
    assert warnings_of(rejoin(pair, pair.script.text.replace(" + 0", ""))) == []


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("- A school", "- Shelves go in pairs.\n- A school", "uncovered-text"),
        ("we can sell |\n|", "we can sell | Least |\n|---|", "changed-columns"),
        ("10 desks.", "10 desks a week.", "stale-passage"),
        ("we build.\n", "we build.\n\n## No work on Sundays\n", "uncovered-text"),
    ],
)
def test_the_upgrade_settles_nothing_that_was_open(opened, old, new, code):
    pair = edited(opened("workshop"), text=(old, new))
    assert warnings_of(pair)
    assert code in dict(warnings_of(upgraded(pair)))


def test_an_accepted_block_does_not_hide_a_table_that_may_have_changed_since(opened):
    pair = opened("workshop")
    pair = rejoin(pair, pair.script.text.replace("checked=text:57b6a4e9", "checked=user:57b6a4e9"))
    assert warnings_of(edited(pair, text=("| 140 |", "| 14 |"))) == [("wrong-value", "margin")]
