"""The packaged extension, installed on a clean profile of VS Code and driven through a browser."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import pytest
from models import HARD_WITH_SIGN
from playwright.sync_api import expect, sync_playwright
from support import BAKERY, PREAMBLE

pytestmark = pytest.mark.editor
HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
PATIENCE = 90  # Seconds for any one step, on a busy machine.
SET_UP = 600  # The first also waits for pip.
SETTINGS = {
    "files.autoSave": "off",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.activityBar.location": "hidden",
    "window.autoDetectColorScheme": True,
    "security.workspace.trust.startupPrompt": "always",
    "chat.disableAIFeatures": True,
    "extensions.ignoreRecommendations": True,
    "git.enabled": False,
    "breadcrumbs.enabled": False,
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "editor.wordWrap": "on",
    "editor.quickSuggestions": {"other": "off"},
}
expect.set_options(timeout=PATIENCE * 1000)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "Timed out."
        time.sleep(0.1)
    return result


@pytest.fixture(scope="module")
def address(programs, variables, endpoint, tmp_path_factory):
    vsix = HERE.parents[1] / "optmd.vsix"
    assert vsix.exists(), "Run `npm run package` first."
    home = tmp_path_factory.mktemp("code")
    (home / "data/User").mkdir(parents=True)
    (home / "data/User/settings.json").write_text(json.dumps(SETTINGS))
    with zipfile.ZipFile(home / "provider.vsix", "w") as provider:
        for path in (HERE / "chat_provider").iterdir():
            provider.write(path, f"extension/{path.name}")
    # code-server's extensions activate only on its own Node.
    own = {"PATH": f"{programs}:{variables['PATH']}", "EXTENSIONS_GALLERY": "{}"}
    environment = variables | own | {"TEST_ENDPOINT": endpoint.url, "XDG_DATA_HOME": str(home)}
    command = [programs / "code-server", "--config", home / "config.yaml"]
    command += ["--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    command += ["--disable-telemetry", "--disable-update-check"]
    install = ["--install-extension", vsix, "--install-extension", home / "provider.vsix"]
    subprocess.run([*command, *install], env=environment, check=True, timeout=PATIENCE)
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            [*command, "--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-proxy"],
            env=environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield until(lambda: re.search(r"http://127[\d.:]+", (home / "log").read_text()))[0]
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
        for path in home.rglob("optmd.log"):
            print(path.read_text()[-3000:])


class Window:
    def __init__(self, page, address, folder):
        self.page, self.address, self.folder = page, address, folder
        self.status = page.locator(".statusbar-item", has_text="optmd:")
        self.editor = page.locator(".editor-group-container.active .editor-instance")
        self.panel = page.frame_locator("iframe.webview").frame_locator("#active-frame")

    def start(self, trust, problem="bakery.opt.md"):
        self.page.goto(f"{self.address}/?folder={self.folder}")
        self.page.get_by_role("button", name="Yes, I trust" if trust else "No, I don't").click()
        self.page.get_by_role("treeitem", name=problem).dblclick()
        expect(self.status).to_be_visible(timeout=SET_UP * 1000)
        self.run("View: Close Primary Side Bar")

    def choose(self, title, text, row=None):
        """Types into the top input once it shows the title, and takes the row or the text."""
        box = self.page.locator(".quick-input-widget")
        expect(box).to_contain_text(title)
        box.locator(".quick-input-box input").fill(text)
        if row:
            box.locator(".monaco-list-row", has_text=row).first.click()
        else:
            self.page.keyboard.press("Enter")

    def run(self, command):
        self.page.keyboard.press("F1")
        self.choose("", f">{command}", command)

    def open(self, name):
        self.page.keyboard.press("F1")
        self.choose("", name, name)
        expect(self.editor.locator(f".monaco-editor[data-uri$='{name}']")).to_be_visible()

    def select(self, text, words):
        above = text[: text.index(words)].split("\n")
        self.page.keyboard.press("F1")
        self.choose("", f":{len(above)}:{len(above[-1]) + 1}", f"line {len(above)}")
        for _ in words:
            self.page.keyboard.press("Shift+ArrowRight")

    def replace(self, text, old, new):
        self.select(text, old)
        self.page.keyboard.type(new)

    def photograph(self, name):
        if folder := os.environ.get("OPTMD_SCREENSHOTS"):
            self.page.wait_for_timeout(1000)
            self.page.screenshot(path=Path(folder, f"{name}.png"))


@pytest.fixture
def window(address, endpoint, tmp_path):
    endpoint.reset()
    folder = tmp_path / "bakery"
    folder.mkdir()
    (folder / "bakery.opt.md").write_text(BAKERY)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 680}, color_scheme="light")
        page.set_default_timeout(PATIENCE * 1000)
        yield Window(page, address, folder)
        page.screenshot(path=tmp_path / "last.png")
        browser.close()


def test_write_save_break_hover_fix_and_solve(window, endpoint):
    page, script = window.page, window.folder / "bakery_model.py"
    (window.folder / "bakery.opt.md").write_text("")
    (window.folder / ".vscode").mkdir()
    chosen = {
        "optmd.server": "./absent",
        "optmd.llm": "openai:theirs",
        "optmd.endpoint": endpoint.url,
    }
    (window.folder / ".vscode/settings.json").write_text(json.dumps(chosen))
    window.start(trust=True)

    window.editor.locator(".view-lines").click()
    page.keyboard.insert_text(BAKERY)
    page.keyboard.press("Control+s")
    page.get_by_role("button", name="Choose LLM").click()
    assert not endpoint.prompts
    window.choose("Which LLM", "endpoint", "OpenAI-compatible")
    window.choose("base URL", endpoint.url)
    window.choose("name at that endpoint", "mock")
    window.choose("API key", "test-key")
    expect(window.status).to_contain_text("9 aligned")
    assert set(endpoint.keys) == {"Bearer test-key"}
    expect(window.editor.locator(".glyph-margin-widgets .cgmr")).to_have_count(4)
    written, calls = script.read_text(), len(endpoint.prompts)

    window.run("Notifications: Clear All Notifications")
    window.run("View: New Editor Group to the Right")
    window.open("bakery_model.py")
    window.replace(written, "<= flour_available", ">= flour_available")
    expect(window.status).to_contain_text("1 misaligned")
    for group in page.locator(".editor-group-container").all():
        expect(group.locator(".squiggly-warning").first).to_be_attached()
    window.photograph("diagnostic")

    window.run("View: Focus First Editor Group")
    window.select(BAKERY, "at mo")
    window.run("Show or Focus Hover")
    hover = page.locator(".monaco-hover:visible")
    expect(hover).to_contain_text(re.compile("misaligned.*at least.*≥.*addConstr", re.DOTALL))
    window.photograph("hover")
    page.keyboard.press("Escape")

    page.keyboard.press("Control+.")
    expect(page.get_by_role("option", name="Regenerate this constraint")).to_be_visible()
    window.photograph("quick-fix")
    page.keyboard.press("Enter")
    expect(window.status).to_contain_text("9 aligned")
    expect(page.locator(".squiggly-warning")).to_have_count(0)
    window.run("File: Save All Files")
    expect(page.locator(".tab.dirty")).to_have_count(0)
    assert script.read_text() == written

    # A changed number reaches the open script, which is saved again.
    window.replace(BAKERY, "40", "45")
    page.keyboard.press("Control+s")
    until(lambda: '"flour_available": 45' in script.read_text())
    assert len(endpoint.prompts) == calls

    window.editor.locator(".codelens-decoration a", has_text="Solve").click()
    panel = window.panel
    expect(panel.locator(".headline")).to_contain_text("Optimal: earnings = 388")
    expect(panel.locator(".katex").first).to_be_visible()
    expect(panel.locator(".tightness")).to_have_count(2)
    expect(window.editor).to_contain_text("binding")
    window.photograph("panel-light")
    page.emulate_media(color_scheme="dark")
    expect(panel.locator("body.vscode-dark")).to_be_visible()
    window.photograph("panel-dark")

    panel.locator(".tightness", has_text="order").click()
    expect(page.locator(".statusbar")).to_contain_text("(32 selected)")
    page.keyboard.type("<b>No</b> order.")
    expect(panel.locator(".answer .notice")).to_contain_text("Stale")
    expect(panel.locator(".headline")).to_contain_text("388")
    expect(panel.locator(".sentence", has_text="<b>No</b> order.")).to_be_attached()


def test_nothing_runs_before_trust_and_then_the_editors_own_llm_does(window, endpoint):
    page, script = window.page, window.folder / "bakery_model.py"
    window.start(trust=False)
    expect(window.editor.locator(".squiggly-warning").first).to_be_attached()
    window.run("optmd: Sync Script")
    expect(page.locator(".notifications-toasts")).to_contain_text("untrusted workspace")
    assert not script.exists() and not endpoint.prompts

    window.run("Workspaces: Manage Workspace Trust")
    page.get_by_role("button", name="Trust", exact=True).click()
    page.keyboard.press("Escape")
    window.open("bakery.opt.md")
    expect(window.editor.locator(".codelens-decoration")).to_contain_text("Sync")
    window.run("optmd: Choose LLM")
    window.choose("Which LLM", "own", "editor's own")
    window.choose("Which chat model", "House", "House model")
    expect(window.status).to_have_attribute("aria-label", re.compile("LLM: editor"))
    window.run("optmd: Sync Script")
    expect(window.status).to_contain_text("9 aligned")
    assert "checked=house-model:" in script.read_text()

    window.select(BAKERY, "We must")
    page.keyboard.press("Control+.")
    expect(page.get_by_role("option", name="Regenerate with a hint")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    window.choose("Regenerate with a hint", "Count loaves alone.")
    until(lambda: "Count loaves alone." in "".join(endpoint.prompts))


def test_the_editor_is_never_greener_than_the_pair(window, endpoint):
    page, folder, panel = window.page, window.folder, window.panel
    text, script = (
        Path(shutil.copy(EXAMPLES / f"workshop{end}", folder)).read_text()
        for end in (".opt.md", "_model.py")
    )
    marks = window.editor.locator(".glyph-margin-widgets .cgmr")
    window.start(trust=True, problem="workshop.opt.md")
    expect(window.status).to_contain_text("16 aligned")
    expect(marks).to_have_count(7)

    # A new rule, not yet synced.
    window.replace(text, "Stools", "We must build 5 shelves. Stools")
    expect(window.status).to_contain_text("1 to settle")
    window.run("File: Revert File")
    expect(window.status).not_to_contain_text("to settle")

    # A deleted sentence puts its mark on the title. Sync offers the one step.
    window.select(text, "- A school has ordered desks, so we must build at least 10 desks.\n")
    page.keyboard.press("Delete")
    expect(window.status).to_contain_text("2 stale")
    expect(marks).to_have_count(7)
    window.run("optmd: Sync Script")
    toasts = page.locator(".notifications-toasts")
    expect(toasts).to_contain_text("no longer says “A school")
    expect(toasts).not_to_contain_text("school_order")
    toasts.get_by_role("button", name="Remove this constraint").click()
    expect(window.status).to_contain_text("optmd: 14 aligned")

    # One undo in the script brings the rule back, and one in the problem its sentence.
    window.open("workshop_model.py")
    page.keyboard.press("Control+z")
    expect(window.status).to_contain_text("2 stale")
    window.open("workshop.opt.md")
    page.keyboard.press("Control+z")
    expect(window.status).to_contain_text("16 aligned")

    # A broken parameter takes the tick from its rule, and the first quick fix mends it.
    window.open("workshop_model.py")
    window.replace(script, "170,", "17,")
    expect(window.status).to_contain_text("1 misaligned, 1 unverified")
    window.open("workshop.opt.md")
    window.run("optmd: Show Panel")
    expect(panel.locator(".warnings")).to_be_visible()
    expect(panel.locator(".finding")).to_contain_text("The text says 170")
    expect(panel.locator(".aligned")).to_have_count(14)
    window.select(text, "no more")
    page.keyboard.press("Control+.")
    expect(page.get_by_role("option", name="Restore the checked code")).to_be_visible()
    page.keyboard.press("Enter")
    expect(window.status).to_contain_text("16 aligned")
    expect(panel.locator(".warnings")).to_have_count(0)
    assert not endpoint.prompts


def test_the_plan_shown_is_the_plan_for_what_is_on_screen(window):
    page, folder, panel = window.page, window.folder, window.panel
    headline, stale = panel.locator(".headline"), panel.locator(".answer.outdated")
    shutil.copytree(EXAMPLES / "deliveries", folder, dirs_exist_ok=True)
    shutil.copy(EXAMPLES / "workshop.opt.md", folder)
    script = (EXAMPLES / "workshop_model.py").read_text()
    (folder / "workshop_model.py").write_text(script + "    open('runs', 'a').write('.')\n")
    (folder / "hard.opt.md").write_text("# Market split\n")
    (folder / "hard_model.py").write_text(PREAMBLE + HARD_WITH_SIGN)
    window.start(trust=True, problem="workshop.opt.md")

    # Unsaved text, and a double click.
    window.replace((folder / "workshop.opt.md").read_text(), "240", "260")
    page.get_by_role("button", name="Solve", exact=True).first.dblclick()
    expect(headline).to_contain_text("6,564")
    expect(window.editor).to_contain_text("slack 10 min")
    expect(stale).to_have_count(0)
    assert (folder / "runs").read_text() == "."

    # Unsaved data, whose problem is neither open nor in the panel.
    window.open("sites.csv")
    sites = (folder / "sites.csv").read_text()
    window.replace(sites, "310", "410")
    window.run("optmd: Solve")
    expect(headline).to_contain_text("6,110.20")
    expect(stale).to_have_count(0)
    assert (folder / "sites.csv").read_text() == sites

    window.run("File: Save All Files")
    expect(page.locator(".tab.dirty")).to_have_count(0)
    with page.expect_event("load"):
        window.run("Developer: Reload Window")
    expect(headline).to_contain_text("6,110.20")
    expect(stale).to_have_count(0)

    window.open("sites.csv")
    window.replace(sites, "120", "130")
    expect(stale).to_contain_text("Stale")

    window.open("hard.opt.md")
    window.run("optmd: Solve")
    until((folder / "found").exists)
    window.run("optmd: Cancel Running Work")
    expect(headline).to_contain_text("not proved")
