"""The `optmd/` messages, as client/src/protocol.ts has them."""

import asyncio

import pytest
import pytest_asyncio
from desk import until
from endpoint import bakery_answer

pytestmark = pytest.mark.asyncio(loop_scope="session")


def play_the_extension(desk):
    desk.heard, desk.chat = [], None
    for name in ("states", "save", "solved", "llmFailed"):
        desk.client.feature(f"optmd/{name}")(
            lambda params, name=name: desk.heard.append((name, params))
        )
    desk.client.feature("optmd/chatModel")(lambda params: "house-model")

    @desk.client.feature("optmd/chat")
    async def chat(params):
        return await desk.chat("\n".join(message.content for message in params.messages))


@pytest_asyncio.fixture(loop_scope="session")
async def desk(desks, llm):
    options = {"llm": "editor", "extension": True, "asksForHints": True}
    desk = await desks("extension", options=options, prepare=play_the_extension)
    desk.heard.clear()
    return desk


async def heard(desk, wanted):
    return await until(
        lambda: next((p for name, p in reversed(desk.heard) if name == wanted), None)
    )


async def test_the_editors_llm_writes_and_seals(desk, problem):
    async def chat(prompt):
        return f"```python\n{bakery_answer(prompt, [])}\n```"

    desk.chat = chat
    await desk.execute("optmd.sync", problem.open().uri)
    assert "checked by house-model" in await problem.hover("at most 40")
    assert (await heard(desk, "states")).counts.aligned == 9


async def test_a_refusal_offers_another_llm_and_cancel_reaches_the_editor(desk, problem):
    async def refuse(prompt):
        raise RuntimeError("No quota.")

    desk.chat = refuse
    await desk.execute("optmd.sync", problem.open().uri)
    failure = await heard(desk, "llmFailed")
    assert "No quota." in failure.message
    assert (failure.command, failure.args) == ("optmd.sync", [problem.uri])

    waiting = []

    async def hang(prompt):
        waiting.append(asyncio.current_task())
        await asyncio.Event().wait()

    desk.chat = hang
    problem.save()
    await until(lambda: waiting)
    await desk.execute("optmd.cancel")
    await until(waiting[0].cancelled)


async def test_a_prompt_past_the_editors_limit_is_sent_again_in_parts(desk, problem):
    prompts = []

    async def refuse(prompt):
        prompts.append(prompt)
        raise RuntimeError("Message exceeds token limit.")

    desk.chat = refuse
    await desk.execute("optmd.sync", problem.open().uri)
    assert len(set(prompts)) > 1


async def test_a_script_is_saved_after_a_sync_only_if_it_was_saved_before(desk, problem, script):
    script.open()
    problem.open().type("40 kg", "45 kg")
    await desk.execute("optmd.sync", problem.uri)
    assert (await heard(desk, "save")).uri == script.uri
    desk.heard.clear()
    problem.type("45 kg", "46 kg")
    await desk.execute("optmd.sync", problem.uri)
    assert '"flour_available": 46' in script.text
    assert "save" not in dict(desk.heard)


async def test_the_report_keeps_the_last_answer_marked_stale(desk, problem, script):
    async def report():
        return await desk.client.protocol.send_request_async("optmd/report", {"uri": problem.uri})

    await desk.execute("optmd.solve", problem.open().uri)
    fresh = await report()
    assert "340" in fresh.answer.headline and not fresh.answer.stale
    assert {(each.label, each.tightness) for each in fresh.answer.constraints} == {
        ("flour", 1),
        ("order", 1),
    }
    script.open().type("<= flour_available", ">= flour_available")
    later = await report()
    assert later.answer.stale and later.answer.headline == fresh.answer.headline
    [passage] = [each for each in later.passages if each.findings]
    assert passage.text == "We can use at most 40 kg of flour a day."
    assert any(a.state == "misaligned" and r"\ge" in a.latex for a in passage.anchors)
