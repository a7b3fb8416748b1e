"""Files that change on disk, for a client that watches none."""

import pytest
from desk import until

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.parametrize("kind", ["plain"])]


def reversed_in(script):
    return script.text.replace("<= flour_available", ">= flour_available")


async def test_a_closed_script_is_followed_and_gets_its_own_diagnostics(desk, problem, script):
    await problem.open().shows()
    script.write(reversed_in(script))
    await problem.shows("wrong-direction")
    await script.shows("wrong-direction")

    moved = desk.file(script.path.rename(script.path.with_name("plan.py")))
    await moved.shows("wrong-direction")
    await script.shows()

    moved.path.unlink()
    await problem.shows("no-script")
    await moved.shows()


async def test_a_closed_problem_is_followed(desk, problem, script):
    await script.open().shows()
    problem.write(problem.text.replace("at least 20", "at least 25"))
    await script.shows("stale-passage")

    moved = desk.file(problem.path.rename(problem.path.with_name("shop.opt.md")))
    await problem.shows()
    moved.path.unlink()
    [gone] = await script.shows("unusable-file")
    assert "bakery.opt.md is gone" in gone.message


async def test_closing_both_files_clears_both(problem, script):
    script.write(reversed_in(script))
    await problem.open().shows("wrong-direction")
    problem.close()
    await problem.shows()
    await script.shows()


@pytest.mark.parametrize("padding", [0, 600_000])
async def test_a_data_file_is_followed(desk, folder, padding):
    stock = desk.file(folder / "stock.csv").write("item,kg\nflour,40\n" + "\n" * padding)
    problem = desk.file(folder / "a.opt.md").write("Our stock is in stock.csv.\n")
    desk.file(folder / "a_model.py").write(
        "import pandas as pd\n\n# opt: stock\n# > Our stock is in stock.csv.\n"
        'stock = pd.read_csv("stock.csv")["kg"].sum()\n'
    )

    def codes():
        return [each.code for each in desk.client.diagnostics.get(problem.uri, ())]

    problem.open()
    await until(lambda: codes() and "reading-data" not in codes())
    assert "40" in await problem.hover("stock")
    stock.path.unlink()
    await until(lambda: "missing-data" in codes())


@pytest.mark.parametrize(
    ("front_matter", "message"), [("script: ../../out.py", "must lie inside"), ("", "not UTF-8")]
)
async def test_a_script_that_cannot_be_used_is_a_finding(
    desk, problem, script, front_matter, message
):
    script.path.write_bytes("# café".encode("cp1252"))
    problem.write(f"---\n{front_matter}\n---\n{problem.text}" if front_matter else problem.text)
    [finding] = await problem.open().shows("unusable-file")
    assert message in finding.message
    problem.save()
    await desk.message(message)


async def test_a_script_saved_again_as_utf8_is_picked_up(problem, script):
    text = script.text + "# café\n"
    script.path.write_bytes(text.encode("cp1252"))
    await problem.open().shows("unusable-file")
    script.write(text)
    await problem.shows()


async def test_other_files_get_nothing(desk, folder):
    for name in ("notes.md", "tool.py"):
        other = desk.file(folder / name).write("# opt: x\nx = 1\n").open()
        other.save()
        assert await other.hover("x = 1") is None
        assert other.uri not in desk.client.diagnostics


async def test_a_half_typed_block_leaves_the_other_findings(problem, script):
    script.write(reversed_in(script)).open().type('bake["loaf"] >=', 'bake["loaf" >=')
    await script.shows("wrong-direction", "syntax-error")
    problem.open().type("on the corner", "on the \ud83e")
    assert "at least" in await problem.hover("at most 40")
