"""Runs any weights that transformers knows: quickly on a GPU, and slowly on a processor."""

from collections.abc import Sequence
from inspect import signature
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, DynamicCache
from transformers.utils.logging import disable_progress_bar


def gpu_with_room(size: int) -> str | None:
    needed = size * 1.25
    if torch.cuda.is_available() and torch.cuda.mem_get_info()[0] > needed:
        return "cuda"
    if torch.backends.mps.is_available() and torch.mps.recommended_max_memory() > needed:
        return "mps"
    return None


class TorchNetwork:
    def __init__(self, folder: Path, device: str) -> None:
        disable_progress_bar()
        model = AutoModelForCausalLM.from_pretrained(
            folder, dtype="auto", use_safetensors=True, trust_remote_code=False
        )
        self._model = model.to(device).eval()
        self._memory = DynamicCache()
        # transformers is renaming this argument, and ignores one that it does not know.
        is_renamed = "cache" in signature(model.forward).parameters
        self._memory_argument = "cache" if is_renamed else "past_key_values"
        self.vocabulary_size = model.get_output_embeddings().out_features

    def run(self, tokens: Sequence[int], start: int, last: int) -> Any:
        with torch.inference_mode():
            if surplus := self._memory.get_seq_length() - start:
                self._memory.crop(-surplus)
            output = self._model(
                torch.tensor([tokens], device=self._model.device),
                **{self._memory_argument: self._memory},
                use_cache=True,
                logits_to_keep=last,
            )
            return output.logits[0].float().cpu().numpy()

    def remember(self, tokens: Sequence[int]) -> None:
        """Does nothing: a GPU reads a prompt faster than the disk returns its state."""

    def recall(self, tokens: Sequence[int]) -> bool:
        return False
