import os
import subprocess
import sys

import pytest
from optmd.llm.cache import CachedLlm
from optmd.llm.choose import open_llm
from optmd.llm.interface import Hesitation, LlmError, Message, Reply, Request

ASK = Request((Message("user", "Zürich?"),))


class Counting:
    name, small, calls = "counting", False, 0

    async def complete(self, request):
        self.calls += 1
        return Reply(f"reply {self.calls}", 5, 2, hesitations=(Hesitation(0, "x", 0.25),))


@pytest.fixture
def llm(empty_cache):
    return CachedLlm(Counting(), "here")


async def test_a_question_is_paid_for_once(llm):
    first, again = await llm.complete(ASK), await llm.complete(ASK)
    assert again == Reply("reply 1", 5, 2, True, first.hesitations)
    assert not first.cached
    assert (await llm.complete(Request(ASK.messages, grammar="start: /a/"))).text == "reply 2"


async def test_a_forgotten_reply_is_asked_for_again(llm):
    (await llm.complete(ASK)).forget()
    assert (await llm.complete(ASK)).text == "reply 2"


@pytest.mark.parametrize("damage", [b"", b'["cut', b"\xff\xfe\x00", b"{}", b'["a", 1, 1, [3]]'])
async def test_a_corrupt_entry_is_replaced(llm, empty_cache, damage):
    await llm.complete(ASK)
    next(empty_cache.rglob("*.json")).write_bytes(damage)
    assert [(await llm.complete(ASK)).text for _ in range(2)] == ["reply 2", "reply 2"]


async def test_what_a_killed_process_left_half_written_is_removed(llm, empty_cache):
    folder = empty_cache / "optmd" / "replies"
    folder.mkdir(parents=True)
    abandoned, in_use = folder / "partial-1.json", folder / "partial-2.json"
    abandoned.touch()
    in_use.touch()
    os.utime(abandoned, (0, 0))
    await llm.complete(ASK)
    assert list(folder.glob("partial-*")) == [in_use]


async def test_a_cache_that_cannot_be_written_is_done_without(llm, empty_cache):
    empty_cache.write_text("a file where the folder should be")
    reply = await llm.complete(ASK)
    reply.forget()
    assert reply.text == "reply 1"


@pytest.mark.parametrize("choice", ["gpt-4o", "openai", "openai: ", "editor", "none:x"])
def test_a_wrong_choice_names_a_right_one(choice):
    with pytest.raises(LlmError, match="openai:"):
        open_llm(choice, print)


def test_choices_are_named_as_seals_record_them():
    assert open_llm("none", print) is None
    assert open_llm("local", print).name == "SmolLM3-3B"
    assert open_llm("local:./my weights", print).name == "my-weights"
    assert open_llm("openai:llama3:70b", print).name == "llama3:70b"


def test_without_the_extra_choosing_works_and_asking_says_what_to_install():
    program = """
import asyncio, sys
sys.modules.update(dict.fromkeys(["llguidance", "onnxruntime", "torch", "openai"]))
from optmd.llm.choose import open_llm
from optmd.llm.interface import Request
asyncio.run(open_llm("local", print).complete(Request(())))
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "LlmError: The local LLM needs optmd's `local` extra" in run.stderr
