from hashlib import sha1

import pytest
from optmd.actions.adoption.adopt import adopt
from optmd.drafting.session import Session
from optmd.llm import embeddings
from optmd.llm.choose import open_llm
from optmd.llm.interface import LlmError, Request
from optmd.llm.local import DEFAULT_WEIGHTS, REVISIONS
from support import BAKERY, PREAMBLE, pair_of

constants = pytest.importorskip("huggingface_hub.constants")

COMMIT = "c0ffee" + "0" * 34
FILES = {"config.json": b"{}", "model.safetensors": bytes(range(256)) * 12_000}


class Hub:
    """As much of the model hub as a download uses."""

    def __init__(self):
        self.ranges, self.cuts, self.honours_ranges, self.is_up = [], 0, True, True
        self.paths = []

    def __call__(self, request):
        assert self.is_up
        self.paths.append(request.path)
        if "/maker/tiny" not in request.path:
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        if "/tree/" in request.path:
            files = [
                {"type": "file", "path": n, "size": len(c), "oid": sha1(c).hexdigest()}
                for n, c in FILES.items()
            ]
            return 200, files, {}
        if request.path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in FILES]
            return 200, {"id": "maker/tiny", "sha": COMMIT, "siblings": siblings}, {}
        name = request.path.rpartition("/")[2]
        body, headers = (
            FILES[name],
            {"X-Repo-Commit": COMMIT, "ETag": sha1(FILES[name]).hexdigest()},
        )
        if request.command == "HEAD" or name == "config.json":
            return 200, body, headers
        self.ranges.append(wanted := request.headers.get("Range"))
        if self.cuts:
            self.cuts -= 1
            return 200, body[:1_500_000], {"Content-Length": len(body)}
        if wanted and self.honours_ranges:
            return 206, body[int(wanted.removeprefix("bytes=").rstrip("-")) :], headers
        return 200, body, headers


@pytest.fixture
def hub(serve, monkeypatch, tmp_path):
    hub = Hub()
    address = serve(hub)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    return hub


def download(repository="maker/tiny", tell=lambda news="": None, revision=None):
    from optmd.llm.download import download

    return download(repository, tell, revision)


def test_shows_size_and_progress_and_then_needs_no_network(hub, capsys):
    news = []
    folder = download(tell=news.append)
    assert (folder / "model.safetensors").read_bytes() == FILES["model.safetensors"]
    assert "GB" in news[-1] and news[-1].endswith("█ 100%")
    assert capsys.readouterr().out == ""
    hub.is_up = False
    assert download() == folder


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_an_interrupted_download_resumes(hub, honours_ranges):
    hub.cuts, hub.honours_ranges = 1, honours_ranges
    with pytest.raises(LlmError, match="resumes"):
        download()
    assert (download() / "model.safetensors").read_bytes() == FILES["model.safetensors"]
    assert hub.ranges == [None, f"bytes={1 << 20}-"]


def test_a_pinned_download_never_asks_for_the_main_branch(hub):
    assert download(revision=COMMIT).name == COMMIT
    assert hub.paths and all(COMMIT in path for path in hub.paths)
    hub.is_up = False
    assert download(revision=COMMIT).name == COMMIT


async def test_the_default_weights_are_asked_for_at_their_pinned_commit(hub):
    with pytest.raises(LlmError, match="Cannot download"):
        await open_llm("local", print).complete(Request(()))
    assert hub.paths and all(REVISIONS[DEFAULT_WEIGHTS] in path for path in hub.paths)


def test_the_rest_of_a_download_that_another_program_finished_is_removed(hub):
    partial = download() / "model.safetensors.partial"
    partial.touch()
    download()
    assert not partial.exists()


async def test_linking_with_no_llm_downloads_nothing(hub):
    pytest.importorskip("sentence_transformers")
    embeddings._encoder.cache_clear()
    script = f"{PREAMBLE}z = m.addVar()\nm.addConstr(z == 77)\n"
    news = []
    await adopt(pair_of(BAKERY, script), Session(None, progress=news.append))
    assert hub.paths == []
    assert "downloaded only when the local LLM is chosen" in news[-1]


def test_an_unknown_repository_says_what_to_check(hub):
    with pytest.raises(LlmError, match=r"Cannot download maker/other.*Check the name"):
        download("maker/other")
