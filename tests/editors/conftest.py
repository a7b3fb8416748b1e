"""Real editors. `tests/editors/install` fetches them, and `npm run package` builds the .vsix."""

import os
from pathlib import Path

import pytest
from endpoint import Endpoint


@pytest.fixture(scope="session")
def programs():
    folder = Path(os.environ.get("OPTMD_EDITORS", "~/.cache/optmd-editors")).expanduser() / "bin"
    assert folder.is_dir(), "Run tests/editors/install first."
    return folder


@pytest.fixture(scope="module")
def endpoint():
    server = Endpoint()
    yield server
    server.close()


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    """No LLM, key or cached reply of the developer's reaches the editor. pip keeps its cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser()
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("OPENAI", "OPTMD", "PYTHON"))}
    fresh = str(tmp_path_factory.mktemp("cache"))
    return {"PIP_CACHE_DIR": str(cache / "pip"), **kept, "XDG_CACHE_HOME": fresh}
