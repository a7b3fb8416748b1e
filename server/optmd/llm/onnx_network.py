"""Runs prepared weights on the processor, with ONNX Runtime."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from optmd.llm.cache import cache_entry, digest

_STATES_KEPT = 4  # Each takes some 200 MB of disk.


class OnnxNetwork:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Tokens come in ever-changing numbers, so memory planned for one run is wasted on the next.
        options.enable_mem_pattern = False
        # Threads that spin while they wait take a third more time when the machine is busy.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            folder / "graph.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._states = folder / "states"
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self.vocabulary_size = len(self._embeddings)
        memories = self._session.get_inputs()[4:]
        self._memory = np.zeros((len(memories), *memories[0].shape), np.float32)
        self._binding = self._session.io_binding()
        self._binding.bind_output("logits")
        for memory, array in zip(memories, self._memory, strict=True):
            # One buffer as input and output: attention then appends in place.
            buffer = ("cpu", 0, np.float32, array.shape, array.ctypes.data)
            self._binding.bind_input(memory.name, *buffer)
            self._binding.bind_output(f"new_{memory.name}", *buffer)

    def run(self, tokens: Sequence[int], start: int, last: int) -> Any:
        length = start + len(tokens)
        inputs = {
            "embedded": self._embeddings[list(tokens)].astype(np.float32)[None],
            "wanted": np.arange(len(tokens) - last, len(tokens), dtype=np.int64),
            "last_position": np.array([length - 1], np.int32),
            "length": np.array(length, np.int32),
        }
        for name, array in inputs.items():
            self._binding.bind_cpu_input(name, array)
        self._binding.bind_output("logits")
        self._session.run_with_iobinding(self._binding)
        return self._binding.get_outputs()[0].numpy()[0].copy()

    def remember(self, tokens: Sequence[int]) -> None:
        state = self._memory[..., : len(tokens), :]
        stored = state.astype(np.float16)
        # Rounded here too, so that the first process answers as later ones will.
        state[:] = stored
        with cache_entry(self._state_path(tokens)) as entry:
            np.save(entry, stored)
            by_use = sorted(self._states.iterdir(), key=lambda path: path.stat().st_mtime)
            for path in by_use[:-_STATES_KEPT]:
                path.unlink()

    def recall(self, tokens: Sequence[int]) -> bool:
        path = self._state_path(tokens)
        try:
            self._memory[..., : len(tokens), :] = np.load(path, mmap_mode="r")
        except (OSError, ValueError, EOFError):
            return False
        with suppress(OSError):
            path.touch()
        return True

    def _state_path(self, tokens: Sequence[int]) -> Path:
        return self._states / f"{digest(tokens)}.npy"
