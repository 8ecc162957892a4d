"""GGUF files of Llama-style models, made once and kept in the user's cache."""

import ctypes
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np
import safetensors
from huggingface_hub import snapshot_download
from numpy.typing import NDArray

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
RANDOM = "random-1B"
FORMATS = ["F16", "Q8_0", "Q4_0"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "foothill"

# Where the random model differs from the small one, whose vocabulary it has.
LARGE = {
    "hidden_size": 2048,
    "intermediate_size": 5632,
    "num_hidden_layers": 20,
    "num_attention_heads": 32,
    "num_key_value_heads": 4,
}

Weights = Iterator[tuple[str, NDArray[np.floating[Any]]]]


def stored_weights(folder: Path) -> Weights:
    stored = (folder / "model.safetensors").read_bytes()
    for name, tensor in safetensors.deserialize(stored):  # type: ignore[no-untyped-call]
        if tensor["dtype"] != "BF16":
            raise SystemExit(f"{name} is {tensor['dtype']}, where BF16 was expected")
        bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
        yield name, bits.view(np.float32).reshape(tensor["shape"])


def random_weights(config: dict[str, Any]) -> Weights:
    width, inner = config["hidden_size"], config["intermediate_size"]
    shared = width // config["num_attention_heads"] * config["num_key_value_heads"]
    shapes = {"model.embed_tokens": (config["vocab_size"], width)}
    norms = ["model.norm"]
    for number in range(config["num_hidden_layers"]):
        layer = f"model.layers.{number}."
        norms += [layer + "input_layernorm", layer + "post_attention_layernorm"]
        for name, rows in {"q": width, "k": shared, "v": shared, "o": width}.items():
            shapes[f"{layer}self_attn.{name}_proj"] = (rows, width)
        shapes[layer + "mlp.gate_proj"] = shapes[layer + "mlp.up_proj"] = (inner, width)
        shapes[layer + "mlp.down_proj"] = (width, inner)
    generator = np.random.default_rng(0)
    for name in norms:
        yield name + ".weight", np.ones(width, np.float32)
    for name, shape in shapes.items():
        yield name + ".weight", (generator.random(shape, np.float32) - np.float32(0.5)) / 16


def add_vocabulary(writer: Any, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    numbers, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(numbers, key=numbers.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    writer.add_chat_template(settings["chat_template"])


def write_f16(path: Path, model: str) -> None:
    folder = Path(snapshot_download(SMALL, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_bytes()) | (LARGE if model == RANDOM else {})
    depth = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(path, "llama", use_temp_file=True)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(depth)
    add_vocabulary(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in random_weights(config) if model == RANDOM else stored_weights(folder):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp turns neighbours together, where the stored model turns a head's halves.
            order = np.arange(len(weight)).reshape(-1, 2, depth // 2).transpose(0, 2, 1)
            weight = weight[order.flatten()]
        stored = weight.astype(np.float16) if weight.ndim == 2 else weight
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def quantise(path: Path, source: Path, format: str) -> None:
    options = llama_cpp.llama_model_quantize_default_params()
    options.ftype = getattr(llama_cpp, "LLAMA_FTYPE_MOSTLY_" + format)
    # Otherwise the output layer gets a format that the CANN back end leaves to the CPU.
    options.pure = True
    if llama_cpp.llama_model_quantize(bytes(source), bytes(path), ctypes.byref(options)) != 0:
        raise SystemExit(f"llama.cpp could not quantise {source} to {format}")


def cached(name: str, write: Callable[[Path], None]) -> Path:
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}.partial")
        try:
            write(partial)
            partial.rename(path)
        finally:
            partial.unlink(missing_ok=True)
    return path


def find(model: str, format: str) -> Path:
    """`model` is SMALL or RANDOM."""
    name = f"{model.rpartition('/')[2]}-{format}.gguf"
    if format == "F16":
        return cached(name, lambda path: write_f16(path, model))
    return cached(name, lambda path: quantise(path, find(model, "F16"), format))
