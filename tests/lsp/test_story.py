import pytest
from desk import until
from lsprotocol import types

pytestmark = [
    pytest.mark.asyncio(loop_scope="session"),
    pytest.mark.parametrize("kind", ["plain", "rich"]),
]
RULE = "at most 40 kg"


async def test_save_break_hover_fix_and_solve(desk, problem, llm):
    script = desk.file(problem.path.with_name("bakery_model.py"))
    await problem.open().shows("no-script")
    assert not llm.prompts

    problem.save()
    written = await until(lambda: script.on_disk)
    await problem.shows()
    assert "aligned, checked by mock" in await problem.hover(RULE)
    calls = len(llm.prompts)

    script.open().type("<= flour_available", ">= flour_available")
    [on_text] = await problem.shows("wrong-direction")
    [on_code] = await script.shows("wrong-direction")
    assert "at most" in problem.within(on_text.range)
    assert ">= flour_available" in script.within(on_code.range)
    assert on_text.related_information[0].location.uri == script.uri
    assert on_text.code_description.href.endswith("wrong-direction.md")
    for card in (await problem.hover(RULE), await script.hover(">= flour_available")):
        assert all(part in card for part in ("misaligned", "at least", "≥", ">= flour_available"))

    fix = await problem.pick(RULE)
    assert fix.kind == types.CodeActionKind.QuickFix
    assert script.text == written
    await problem.shows()
    await script.shows()
    assert len(llm.prompts) == calls

    result = await desk.execute("optmd.solve", problem.uri)
    assert (result["status"], result["objective"]) == ("optimal", 340)
    assert "bake[cake] = 100" in await desk.message("Optimal")


async def test_regenerating_changes_one_block_as_one_edit(problem, script, llm):
    mine = script.text.replace("    return m", "    return m  # mine")
    script.write(mine.replace("<= flour_available", ">= flour_available"))
    await problem.open().shows("wrong-direction")
    await problem.pick(RULE, "Regenerate this constraint")
    assert script.version == 2
    assert script.text == mine
    assert llm.prompts
    await problem.shows()


async def test_emoji_and_windows_line_ends(problem, script):
    def dressed(text):
        return text.replace("\n", "\r\n")

    # Python's `splitlines` breaks at these two characters, and no editor does.
    noise = "<!-- 🥖🥖é \f\u2028 --> A loaf takes"
    problem.write("\ufeff" + dressed(problem.text.replace("A loaf takes", noise))).open()
    right = dressed(script.text.replace("    return m", "    return m  # 🥖"))
    script.write(right.replace("<= flour_available", ">= flour_available")).open()
    [on_text] = await problem.shows("wrong-direction")
    assert problem.within(on_text.range) == "at most 40"
    assert "flour_available" in await problem.hover("We can use")
    assert "flour_available" not in await problem.hover("kg. We can")
    await script.pick(">= flour_available")
    assert script.text == right
