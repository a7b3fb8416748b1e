import logging

import pytest


@pytest.fixture(autouse=True)
def own_cache_folder(request, tmp_path_factory, monkeypatch):
    """No test reads or fills the user's reply cache. The real LLM keeps its prepared weights."""
    if not any(map(request.node.get_closest_marker, ("local_llm", "editor"))):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(autouse=True)
def no_rule_crashes(caplog):
    """The runner only logs a rule's crash, so that users keep their other findings."""
    yield
    records = caplog.get_records("call")
    assert not [
        r for r in records if r.name.startswith("optmd.checks") and r.levelno >= logging.ERROR
    ]
