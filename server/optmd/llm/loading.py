"""Loads weights from a repository or a folder, in the fastest form that this machine can run."""

import json
import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from optmd.errors import OptmdError
from optmd.llm import chat
from optmd.llm.cache import cache_folder, digest
from optmd.llm.decoding import Decoder
from optmd.llm.interface import LlmError
from optmd.llm.network import CONTEXT_TOKENS, ProgressHook

_PREPARED_FORMAT = 1


def load(source: str, revision: str | None, checkpoint: ProgressHook) -> Decoder:
    checkpoint(f"Loading {Path(source).name}")
    try:
        prepared = _prepared_folder(source, revision)
        with _alone(prepared, checkpoint):
            return _load(source, revision, prepared, checkpoint)
    except (OptmdError, ImportError):
        raise
    except Exception as error:  # The loaders have no narrower type in common.
        raise LlmError(
            f"Cannot load {source}: {str(error).rstrip('.')}. It needs safetensors weights and "
            f"tokenizer.json, 6 GB of memory and 4 GB free in {cache_folder()}."
        ) from error


def _load(source: str, revision: str | None, prepared: Path, checkpoint: ProgressHook) -> Decoder:
    if _may_have_gpu():
        from optmd.llm.download import weight_files
        from optmd.llm.torch_network import TorchNetwork, gpu_with_room

        folder = _folder(source, revision, checkpoint)
        if gpu := gpu_with_room(sum(path.stat().st_size for path in weight_files(folder))):
            return Decoder(TorchNetwork(folder, gpu), chat.Chat(folder))

    from optmd.llm.onnx_network import OnnxNetwork

    with suppress(Exception):  # A missing or damaged copy is prepared anew.
        return Decoder(OnnxNetwork(prepared), chat.Chat(prepared))

    from optmd.llm.preparing import can_prepare, prepare

    folder = _folder(source, revision, checkpoint)
    config = json.loads((folder / "config.json").read_bytes())
    conversation = chat.Chat(folder)
    if not can_prepare(config):
        from optmd.llm.torch_network import TorchNetwork

        checkpoint("These weights have no fast path on a processor: expect minutes a reply")
        return Decoder(TorchNetwork(folder, "cpu"), conversation)
    shutil.rmtree(prepared, ignore_errors=True)
    prepared.mkdir()
    try:
        for name in chat.FILES:
            if (folder / name).is_file():
                shutil.copyfile(folder / name, prepared / name)
        prepare(folder, config, prepared, checkpoint)
    except BaseException:  # Cancelled too: half a copy is gigabytes, and of no use.
        shutil.rmtree(prepared, ignore_errors=True)
        raise
    checkpoint(f"Loading {Path(source).name}")
    return Decoder(OnnxNetwork(prepared), conversation)


def _folder(source: str, revision: str | None, checkpoint: ProgressHook) -> Path:
    from optmd.llm.download import download

    return Path(source) if Path(source).is_absolute() else download(source, checkpoint, revision)


def _prepared_folder(source: str, revision: str | None) -> Path:
    folder = Path(source)
    files = sorted(folder.iterdir()) if folder.is_absolute() else []
    changes = [(path.name, path.stat().st_size, path.stat().st_mtime) for path in files]
    key = digest([source, revision, changes, _PREPARED_FORMAT, CONTEXT_TOKENS])
    return cache_folder() / "weights" / f"{folder.name}-{key[:8]}"


def _may_have_gpu() -> bool:
    """A quick guess, since asking torch takes seconds."""
    return bool(shutil.which("nvidia-smi") or shutil.which("rocm-smi")) or (
        platform.system() == "Darwin" and platform.machine() == "arm64"
    )


@contextmanager
def _alone(prepared: Path, checkpoint: ProgressHook) -> Iterator[None]:
    """Holds a lock, so that two processes do not download or prepare weights at once."""
    prepared.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(prepared.with_name("loading.lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            checkpoint("Waiting for another optmd that is loading weights")
    try:
        yield
    finally:
        lock.release()
