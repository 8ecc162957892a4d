"""One model on one of llama.cpp's back ends. It runs in llama-cpp-python's environment.

Usage: in_llama.py MODEL FORMAT device|cpu ATTENTION THREADS [LOGITS]

It times a prompt and then some generation for each line of its input, and prints them with its peak
memory as a line of JSON. Given LOGITS, it only saves the logits of some texts there.
"""

import ctypes
import json
import re
import sys
import time
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import llama_cpp
import numpy as np
from llama_cpp._logger import set_verbose

import llama_models

PROMPT, GENERATED = 256, 32
PASSAGES = [
    "objects",
    "execmodel",
    "naming",
    "import",
    "specialnames",
    "string-methods",
]  # of Python's manual


def load(path: Path, on_device: bool, fused: bool, threads: int) -> tuple[Any, Any]:
    no_devices = (ctypes.c_void_p * 1)()
    options = llama_cpp.llama_model_default_params()
    options.n_gpu_layers = 999 if on_device else 0
    # A mapped file would count as memory beside the copy that either back end makes of it.
    options.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
    if not on_device:
        options.devices = ctypes.addressof(no_devices)
    model = llama_cpp.llama_model_load_from_file(bytes(path), options)
    settings = llama_cpp.llama_context_default_params()
    settings.n_ctx, settings.flash_attn_type = 512, int(fused)
    settings.n_threads = settings.n_threads_batch = threads
    return model, llama_cpp.llama_init_from_model(model, settings)


def decode(context: Any, tokens: list[int], wants_every_row: bool = False) -> float:
    numbers = (ctypes.c_int32 * len(tokens))(*tokens)
    wanted = (ctypes.c_int8 * len(tokens))(*[wants_every_row] * (len(tokens) - 1), True)
    batch = llama_cpp.llama_batch_get_one(numbers, len(tokens))
    batch.logits = wanted
    start = time.perf_counter()
    if llama_cpp.llama_decode(context, batch) != 0:
        raise SystemExit("llama_decode failed")
    llama_cpp.llama_synchronize(context)
    return time.perf_counter() - start


def tokens_of(vocabulary: Any, passage: str) -> list[int]:
    text, room = " ".join(topics[passage].split())[:4000].encode(), (ctypes.c_int32 * 8192)()
    llama_cpp.llama_tokenize(vocabulary, text, len(text), room, len(room), False, False)
    return room[: PROMPT + GENERATED]


def logits_of(context: Any, tokens: list[int], width: int) -> Any:
    """Feeds the first tokens as one prompt, and the others one by one, as generation does."""
    llama_cpp.llama_memory_clear(llama_cpp.llama_get_memory(context), False)
    rows = []
    for part in [tokens[:PROMPT], *([token] for token in tokens[PROMPT:])]:
        decode(context, part, wants_every_row=True)
        found = llama_cpp.llama_get_logits(context)
        rows.append(np.ctypeslib.as_array(found, (len(part), width)).copy())
    return np.concatenate(rows)


def peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main() -> None:
    name, format, side, attention, threads, *logits = sys.argv[1:]
    set_verbose(False)
    llama_cpp.llama_backend_init()
    path = llama_models.find(name, format)
    model, context = load(path, side == "device", attention == "fused", int(threads))
    vocabulary = llama_cpp.llama_model_get_vocab(model)
    passages = [tokens_of(vocabulary, name) for name in PASSAGES]
    if logits:
        width = llama_cpp.llama_vocab_n_tokens(vocabulary)
        np.savez(
            logits[0],
            logits=[logits_of(context, each, width) for each in passages],
            tokens=passages,
        )
        return
    tokens = passages[0]
    for _ in sys.stdin:
        llama_cpp.llama_memory_clear(llama_cpp.llama_get_memory(context), False)
        prompt = PROMPT / decode(context, tokens[:PROMPT])
        generation = GENERATED / sum(decode(context, [token]) for token in tokens[PROMPT:])
        print(json.dumps([prompt, generation, peak_bytes()]), flush=True)


if __name__ == "__main__":
    main()
