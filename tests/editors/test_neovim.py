import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support import BAKERY

pytestmark = pytest.mark.editor
HERE = Path(__file__).parent


def test_the_whole_story_with_the_set_up_in_the_docs(programs, endpoint, variables, tmp_path):
    manual = (HERE.parents[1] / "docs/editors.md").read_text(encoding="utf-8")
    (tmp_path / "init.lua").write_text(re.search(r"```lua\n(.*?)```", manual, re.DOTALL)[1])
    problem = BAKERY.replace("A loaf takes", "<!-- 🥖é --> A loaf takes").replace("\n", "\r\n")
    (tmp_path / "bakery.opt.md").write_bytes(problem.encode())
    result = subprocess.run(
        [programs / "nvim", "--headless", "--clean", "-n", "-l", HERE / "story.lua"],
        cwd=tmp_path,
        env=variables
        | {
            "PATH": f"{sysconfig.get_path('scripts')}:{variables['PATH']}",
            "XDG_STATE_HOME": str(tmp_path / "state"),
            "OPTMD_LLM": "openai:mock",
            "OPENAI_BASE_URL": endpoint.url,
        },
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    assert "The user adds: Mind the sacks." in "".join(endpoint.prompts)
    script = (tmp_path / "bakery_model.py").read_bytes()
    assert b'"flour_available": 45' in script and b"<= flour_available" in script
    assert script.count(b"\n") == script.count(b"\r\n")
