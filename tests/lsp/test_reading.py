"""Hover, navigation, completion, lenses, and an answer shown in place."""

import pytest
from lsprotocol import types
from markdown_it import MarkdownIt

pytestmark = pytest.mark.asyncio(loop_scope="session")
EVERYTHING = types.Range(types.Position(0, 0), types.Position(999, 0))


async def test_definition_leads_across_and_references_to_every_use(desk, problem, script):
    client = desk.client
    problem.open()
    [code, _] = await client.text_document_definition_async(
        types.DefinitionParams(problem.id, problem.at("at least 20"))
    )
    assert script.within(code.range).startswith('m.addConstr(bake["loaf"]')
    [sentence] = await client.text_document_definition_async(
        types.DefinitionParams(script.id, code.range.start)
    )
    assert problem.within(sentence.range) == "We must bake at least 20 loaves."
    places = await client.text_document_references_async(
        types.ReferenceParams(types.ReferenceContext(False), problem.id, problem.at("A loaf takes"))
    )
    assert [problem.within(p.range) for p in places if p.uri == problem.uri] == [
        "We can use at most 40 kg of flour a day."
    ]
    assert sum(place.uri == script.uri for place in places) == 2


async def test_outline_completion_and_lenses(desk, problem, script):
    client = desk.client
    for file in (problem.open(), script.open()):
        symbols = await client.text_document_document_symbol_async(
            types.DocumentSymbolParams(file.id)
        )
        assert ("flour", "constraint, aligned") in [(s.name, s.detail) for s in symbols]
        lenses = await client.text_document_code_lens_async(types.CodeLensParams(file.id))
        assert [lens.command.command for lens in lenses] == ["optmd.sync", "optmd.solve"]

    async def names(file, words):
        params = types.CompletionParams(file.id, file.at(words))
        return {each.label for each in await client.text_document_completion_async(params)}

    assert {"cake", "flour available"} <= await names(problem, "corner")
    assert {"bake", "flour_available"} <= await names(script, "return m")
    assert await names(script, 'loaf"] >=') == {"loaf", "cake"}


async def test_the_users_text_stays_text_in_a_hover(desk, folder):
    words = "<img src=x> [a](command:b) **c** `d` _e_"
    desk.file(folder / "a.opt.md").write(f"Make at most 4 {words} units.\n")
    script = desk.file(folder / "a_model.py").write(
        "import gurobipy as gp\nm = gp.Model()\nx = m.addVar()\n\n"
        f"# opt: cap\n# > Make at most 4 {words} units.\n"
        f'm.addConstr(x <= 4, name="""\n```\n{words}""")\n'
    )
    page = MarkdownIt().render(await script.open().hover("x <= 4"))
    assert page.count("&lt;img src=x&gt; [a](command:b) **c** `d` _e_") == 2
    assert "<img" not in page and "<a" not in page


async def test_slack_shows_until_either_file_changes(desk, problem, script):
    async def hints():
        params = types.InlayHintParams(problem.id, EVERYTHING)
        return [h.label for h in await desk.client.text_document_inlay_hint_async(params) or ()]

    script.open().type("vtype=GRB.INTEGER, ", "")
    await desk.execute("optmd.solve", problem.open().uri)
    assert "open: the code may not say" in await desk.message("Optimal")
    assert any(hint.startswith("binding, worth 10") for hint in await hints())
    assert "binding, worth 10" in await problem.hover("at most 40")
    assert "| cake | 100 |" in await script.hover("bake = ")
    problem.type("corner", "square")
    assert not await hints()


async def test_a_conflict_is_shown_on_its_sentences(desk, problem, script):
    problem.open().type("20 loaves", "200 loaves")
    problem.save()
    result = await desk.execute("optmd.solve", problem.uri)
    assert result["status"] == "infeasible"
    underlined = {problem.within(each.range) for each in await problem.shows("infeasible")}
    assert {
        "We must bake at least 200 loaves.",
        "We can use at most 40 kg of flour a day.",
    } <= underlined
