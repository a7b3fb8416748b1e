"""Turns Llama-like weights into an 8-bit ONNX graph, once.

Weights and activations are scaled in blocks, so the few huge activations of an LLM spoil only
their own block. ONNX Runtime has kernels for that on AVX2, AVX-512 and Arm.
"""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import torch
from onnx import TensorProto, helper
from safetensors import safe_open

from optmd.llm.download import weight_files
from optmd.llm.network import CONTEXT_TOKENS, ProgressHook, progress_bar

BLOCK = 128
_ALIGNMENT = 1 << 16  # What mapping a file into memory needs, on Windows too.
_ROWS_AT_ONCE = 512
_RUNTIME_OPS = {"MatMulNBits", "GroupQueryAttention", "QuickGelu"}


def can_prepare(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") in ("smollm3", "llama", "qwen2")
        and config.get("hidden_act") == "silu"
        and _rotation(config).get("rope_type", "default") == "default"
        and not config.get("quantization_config")
        and not config.get("use_sliding_window")
        and config["hidden_size"] % BLOCK == config["intermediate_size"] % BLOCK == 0
    )


def prepare(source: Path, config: dict[str, Any], target: Path, checkpoint: ProgressHook) -> None:
    """Converts the weights. The graph is written last, so if it exists, the rest is whole."""
    with (target / "weights.bin").open("wb") as data:
        graph = _Graph(source, config, data)
        layers = config["num_hidden_layers"]
        hidden = "embedded"
        for layer in range(layers):
            checkpoint(progress_bar("Preparing the weights (once)", layer, layers + 3))
            hidden = graph.layer(layer, hidden)
        graph.head(hidden)
    embeddings = graph.read("model.embed_tokens.weight")
    np.save(target / "embeddings.npy", embeddings.half().numpy())
    (target / "graph.partial").write_bytes(graph.serialised())
    (target / "graph.partial").replace(target / "graph.onnx")


def _rotation(config: dict[str, Any]) -> dict[str, Any]:
    stated = config.get("rope_parameters") or config.get("rope_scaling") or {}
    kind = stated.get("type", "default")
    return {"rope_theta": config.get("rope_theta", 10000.0), "rope_type": kind, **stated}


class _Graph:
    def __init__(self, source: Path, config: dict[str, Any], data: BinaryIO) -> None:
        self._config = config
        self._data = data
        self._files = {
            name: path
            for path in weight_files(source)
            for name in _opened(path).keys()  # noqa: SIM118
        }
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        heads = config["num_attention_heads"]
        self._head_size = config.get("head_dim") or config["hidden_size"] // heads
        steps = np.arange(0, self._head_size, 2) / self._head_size
        angles = np.outer(np.arange(CONTEXT_TOKENS), _rotation(config)["rope_theta"] ** -steps)
        self._rotation = [self._constant(f(angles).astype(np.float32)) for f in (np.cos, np.sin)]

    def read(self, name: str) -> Any:
        # Opened anew for each tensor, so that pages already read do not stay in memory.
        return _opened(self._files[name]).get_tensor(name)

    def layer(self, number: int, hidden: str) -> str:
        at = f"model.layers.{number}"
        normal = self._norm(hidden, f"{at}.input_layernorm")
        projected = self._linear(normal, *(f"{at}.self_attn.{part}_proj" for part in "qkv"))
        rotates = self._config.get("no_rope_layers", [1] * (number + 1))[number]
        attended = self._node(
            "GroupQueryAttention",
            [projected, "", "", f"keys{number}", f"values{number}", "last_position", "length"]
            + (self._rotation if rotates else []),
            more_outputs=(f"new_keys{number}", f"new_values{number}"),
            num_heads=self._config["num_attention_heads"],
            kv_num_heads=self._config["num_key_value_heads"],
            do_rotary=int(rotates),
        )
        hidden = self._node("Add", [hidden, self._linear(attended, f"{at}.self_attn.o_proj")])
        normal = self._norm(hidden, f"{at}.post_attention_layernorm")
        gate = self._node("QuickGelu", [self._linear(normal, f"{at}.mlp.gate_proj")], alpha=1.0)
        gated = self._node("Mul", [gate, self._linear(normal, f"{at}.mlp.up_proj")])
        return self._node("Add", [hidden, self._linear(gated, f"{at}.mlp.down_proj")])

    def head(self, hidden: str) -> None:
        wanted = self._norm(self._node("Gather", [hidden, "wanted"], axis=1), "model.norm")
        weights = "lm_head" if "lm_head.weight" in self._files else "model.embed_tokens"
        self._nodes.append(
            helper.make_node("Identity", [self._linear(wanted, weights)], ["logits"])
        )

    def serialised(self) -> bytes:
        value = helper.make_tensor_value_info
        memory = [1, self._config["num_key_value_heads"], CONTEXT_TOKENS, self._head_size]
        layers = range(self._config["num_hidden_layers"])
        memories = [f"{kind}{layer}" for layer in layers for kind in ("keys", "values")]
        inputs = [
            value("embedded", TensorProto.FLOAT, [1, "tokens", self._config["hidden_size"]]),
            value("wanted", TensorProto.INT64, ["wanted"]),
            value("last_position", TensorProto.INT32, [1]),
            value("length", TensorProto.INT32, []),
            *(value(name, TensorProto.FLOAT, memory) for name in memories),
        ]
        outputs = ["logits", *(f"new_{name}" for name in memories)]
        graph = helper.make_graph(
            self._nodes,
            "llm",
            inputs,
            [value(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        operators = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=10)
        return bytes(model.SerializeToString())

    def _norm(self, hidden: str, name: str) -> str:
        scale = self._constant(self.read(f"{name}.weight").float().numpy())
        epsilon = self._config["rms_norm_eps"]
        return self._node("SimplifiedLayerNormalization", [hidden, scale], epsilon=epsilon)

    def _linear(self, hidden: str, *names: str) -> str:
        """Several layers with one input become one, their outputs side by side."""
        matrices = [self.read(f"{name}.weight") for name in names]
        parts = [_quantise(rows) for matrix in matrices for rows in matrix.split(_ROWS_AT_ONCE)]
        levels, scales = (np.concatenate(column) for column in zip(*parts, strict=True))
        product = self._node(
            "MatMulNBits",
            [hidden, self._constant(levels), self._constant(scales)],
            K=matrices[0].shape[1],
            N=len(levels),
            bits=8,
            block_size=BLOCK,
            accuracy_level=4,  # Multiply as 8-bit integers.
        )
        if f"{names[0]}.bias" not in self._files:
            return product
        bias = torch.cat([self.read(f"{name}.bias") for name in names])
        return self._node("Add", [product, self._constant(bias.float().numpy())])

    def _node(
        self, operator: str, inputs: list[str], more_outputs: tuple[str, ...] = (), **settings: Any
    ) -> str:
        output = f"node{len(self._nodes)}"
        domain = "com.microsoft" if operator in _RUNTIME_OPS else ""
        outputs = [output, *more_outputs]
        self._nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **settings))
        return output

    def _constant(self, array: Any) -> str:
        self._data.write(bytes(-self._data.tell() % _ALIGNMENT))
        tensor = TensorProto(
            name=f"constant{len(self._constants)}",
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        place = {"location": "weights.bin", "offset": self._data.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._data.write(array.data)
        self._constants.append(tensor)
        return str(tensor.name)


def _opened(path: Path) -> Any:
    return safe_open(path, "pt")


def _quantise(rows: Any) -> tuple[Any, Any]:
    blocks = rows.float().reshape(len(rows), -1, BLOCK)
    scales = (blocks.abs().amax(dim=2, keepdim=True) / 127).clamp_min(1e-12)
    levels = (blocks / scales).round_().add_(128).to(torch.uint8)
    return levels.numpy(), scales.squeeze(2).numpy()
