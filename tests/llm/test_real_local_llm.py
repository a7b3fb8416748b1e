"""One problem from text to plan, through the default LLM and the command line."""

import json
import subprocess
import sys

import pytest
from optmd.llm.cache import cache_folder

PROBLEM = """# Pottery

A pottery throws mugs and vases. A mug takes 0.4 kg of clay and 12 minutes at the wheel. A vase
takes 1.5 kg of clay and 30 minutes at the wheel. There are 60 kg of clay, and the wheel is free
for 1,500 minutes. At least 25% of the pieces must be vases.

A mug earns $7 and a vase $16. How many of each should we make to earn the most?
"""


@pytest.fixture
def no_cached_replies(tmp_path, monkeypatch):
    """A cache folder of its own, which shares only the weights with the user's."""
    from huggingface_hub.constants import HF_HOME

    weights = cache_folder() / "weights"
    weights.mkdir(parents=True, exist_ok=True)
    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    cache_folder().mkdir(parents=True)
    (cache_folder() / "weights").symlink_to(weights)


@pytest.mark.local_llm
def test_the_local_llm_writes_a_script_that_solves_to_the_optimum(tmp_path, no_cached_replies):
    (tmp_path / "pottery.opt.md").write_text(PROBLEM)
    command = [sys.executable, "-m", "optmd", "solve", "pottery.opt.md", "--llm", "local"]
    run = subprocess.run([*command, "--format", "json"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run
    report = json.loads(run.stdout)
    assert report["usage"]["calls"] > 0
    assert report["objective"] == max(
        7 * mugs + 16 * vases
        for mugs in range(126)
        for vases in range(41)
        if 4 * mugs + 15 * vases <= 600 and 12 * mugs + 30 * vases <= 1500 and 3 * vases >= mugs
    )
    assert {anchor["state"] for anchor in report["anchors"]} == {"aligned"}
