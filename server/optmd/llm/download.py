"""Downloads weights from the model hub, into the hub's own cache."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import get_session, hf_hub_url, snapshot_download
from huggingface_hub.constants import HF_HUB_DOWNLOAD_TIMEOUT
from huggingface_hub.utils import build_hf_headers, disable_progress_bars

from optmd.llm.interface import LlmError
from optmd.llm.network import ProgressHook, progress_bar

_SETTINGS = ["*config.json", "*.index.json", "tokenizer.json", "chat_template.jinja"]


def weight_files(folder: Path) -> list[Path]:
    index = folder / "model.safetensors.index.json"
    if not index.is_file():
        return [folder / "model.safetensors"]
    names = json.loads(index.read_bytes())["weight_map"].values()
    return [folder / name for name in sorted({Path(name).name for name in names})]


def download(repository: str, checkpoint: ProgressHook, revision: str | None = None) -> Path:
    """The folder that holds the weights. Once it is complete, the network is not touched."""
    with disable_progress_bars():
        with suppress(OSError, ValueError):
            folder = Path(
                snapshot_download(
                    repository, revision=revision, allow_patterns=_SETTINGS, local_files_only=True
                )
            )
            if all(path.is_file() for path in weight_files(folder)):
                # Another program may have finished a download that ours began.
                for partial in folder.glob("*.partial"):
                    with suppress(OSError):
                        partial.unlink()
                return folder
        try:
            return _download(repository, revision, checkpoint)
        except (OSError, ValueError, httpx2.HTTPError) as error:
            reason = str(error).strip().partition("\n")[0].rstrip(".")
            raise LlmError(
                f"Cannot download {repository}: {reason}. Check the name (a folder starts with "
                "./), the network and the free disk space. The next try resumes where this stopped."
            ) from error


def _download(repository: str, revision: str | None, checkpoint: ProgressHook) -> Path:
    checkpoint(f"Looking up {repository}")
    folder = Path(snapshot_download(repository, revision=revision, allow_patterns=_SETTINGS))
    names = [path.name for path in weight_files(folder)]
    files = snapshot_download(repository, revision=folder.name, allow_patterns=names, dry_run=True)
    if len(files) < len(names):
        raise LlmError(f"{repository} has no safetensors weights. Choose a repository that does.")
    total = sum(file.file_size for file in files)
    doing = f"Downloading {repository} ({total / 1e9:.1f} GB, once)"
    done = 0
    for file in files:
        if not (folder / file.filename).is_file():
            for size in _fetch(repository, file, folder):
                checkpoint(progress_bar(doing, done + size, total))
        done += file.file_size
    return folder


def _fetch(repository: str, file: Any, folder: Path) -> Iterator[int]:
    """Downloads a file and yields its size so far. Unlike the hub's client, it can resume."""
    partial = folder / f"{file.filename}.partial"
    held = partial.stat().st_size if partial.exists() else 0
    if held != file.file_size:
        held = held if held < file.file_size else 0
        url = hf_hub_url(repository, file.filename, revision=file.commit_hash)
        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
        if held:
            headers["Range"] = f"bytes={held}-"
        with get_session().stream(
            "GET", url, headers=headers, follow_redirects=True, timeout=HF_HUB_DOWNLOAD_TIMEOUT
        ) as response:
            response.raise_for_status()
            with partial.open("ab" if response.status_code == 206 else "wb") as stream:
                for chunk in response.iter_bytes(1 << 20):
                    stream.write(chunk)
                    yield stream.tell()
    if partial.stat().st_size != file.file_size:
        raise OSError(f"{file.filename} arrived incomplete")
    partial.replace(folder / file.filename)
