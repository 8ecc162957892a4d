"""vLLM on Foothill beside `transformers` on the CPU, and decode attention beside the read rate."""

import ctypes
import os
import random
import statistics
import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers

from bench.tables import table, verdict
from vllm_server import MODEL, PRIVATE

# A request is the tokens of its prompt, and the number to generate.
Requests = list[tuple[list[int], int]]

# The lengths of each request's prompt and answer, and the target.
LOADS = {
    "One request": ([(128, 64)], 1.0),
    "16 of mixed lengths": ([(16 + 16 * i, 8 + 8 * (7 * i % 16)) for i in range(16)], 1.5),
}
# Query heads, key heads and the size of a head.
HEADS = {"SmolLM2-135M": (9, 3, 64), "Qwen3-0.6B": (16, 8, 128), "Qwen3-8B": (32, 8, 128)}
LEAST_OF_READ_RATE = 0.7


def median_times(runs: list[Callable[[int], object]], rounds: int) -> list[float]:
    """They take turns, and the first round is a warm-up. Each is given the round's number."""
    samples: list[list[float]] = [[] for _ in runs]
    for number in range(1 + rounds):
        for run, own in zip(runs, samples, strict=True):
            time.sleep(0.1)  # until the last one's threads have stopped spinning
            start = time.perf_counter()
            run(number)
            own.append(time.perf_counter() - start)
    return [statistics.median(own[1:]) for own in samples]


def with_vllm(engine: Any, requests: Requests) -> None:
    from vllm import SamplingParams

    prompts = [{"prompt_token_ids": prompt} for prompt, _ in requests]
    options = [SamplingParams(temperature=0, max_tokens=n, ignore_eos=True) for _, n in requests]
    outputs = engine.generate(prompts, options, use_tqdm=False)
    assert [len(each.outputs[0].token_ids) for each in outputs] == [n for _, n in requests]


def with_transformers(model: Any, requests: Requests) -> None:
    prompts = [torch.tensor(prompt) for prompt, _ in requests]
    tokens = torch.nn.utils.rnn.pad_sequence(prompts, batch_first=True, padding_side="left")
    count = max(n for _, n in requests)
    with torch.inference_mode():
        model.generate(
            tokens, attention_mask=tokens > 0, min_new_tokens=count, max_new_tokens=count
        )


def generation_table(rounds: int) -> str:
    from vllm import LLM

    def run(side: Callable[[Requests], None], lengths: list[tuple[int, int]], seed: int) -> None:
        """New prompts in each round keep the prefix cache out."""
        rng = random.Random(seed)
        side([(rng.choices(range(100, 40000), k=length), count) for length, count in lengths])

    sides = [partial(with_vllm, LLM(MODEL, enforce_eager=eager)) for eager in (False, True)]
    for dtype in torch.bfloat16, torch.float32:
        model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=dtype)
        sides.append(partial(with_transformers, model))
    rows = [["Tokens a second", "vLLM", "Eager", "transformers", "In float32", "Speed"]]
    for name, (lengths, target) in LOADS.items():
        times = median_times([partial(run, side, lengths) for side in sides], rounds)
        rates = [f"{sum(count for _, count in lengths) / each:.1f}" for each in times]
        # Without BF16 instructions, PyTorch is faster in float32.
        speed = min(times[2:]) / times[0]
        rows.append([name, *rates, verdict(speed, target, speed >= target)])
    return table(rows)


def attention_row(name: str, rounds: int) -> list[str]:
    """16 sequences, whose shuffled blocks fill 512 MiB."""
    import torch_npu

    (heads, key_heads, size), count, times = HEADS[name], 16, 4
    blocks = 2**27 // (count * 128 * key_heads * size)
    on_host = torch.randn(2, count * blocks, 128, key_heads * size).bfloat16()
    key, value = on_host.to("npu")
    attend = partial(
        torch_npu.npu_fused_infer_attention_score,
        *(torch.randn(count, heads, size).bfloat16().to("npu"), key, value),
        block_table=torch.randperm(count * blocks).view(count, blocks).int().to("npu"),
        block_size=128,
        input_layout="TND",
        actual_seq_lengths=[*range(1, count + 1)],
        actual_seq_lengths_kv=[128 * blocks] * count,
        num_heads=heads,
        num_key_value_heads=key_heads,
        scale=size**-0.5,
    )
    driver = ctypes.CDLL(str(Path(os.environ["FOOTHILL_TOOLKIT"]).parent / "libbench_driver.so"))

    def read(streams: int, _: int) -> None:
        extent = ctypes.c_void_p(key.data_ptr()), ctypes.c_int64(on_host.nbytes)
        driver.repeat_read(*extent, torch.get_num_threads(), streams, times)

    torch_npu.npu.reset_peak_memory_stats()
    ours, *reads = median_times(
        [lambda _: [attend()[0].cpu() for _ in range(times)]]
        + [partial(read, streams) for streams in (1, 2, 4, 8)],
        rounds,
    )
    extra = torch_npu.npu.max_memory_allocated() - torch_npu.npu.memory_allocated()
    rates = [f"{times * on_host.nbytes / each / 1e9:.1f}" for each in (ours, min(reads))]
    share = min(reads) / ours
    is_met = share >= LEAST_OF_READ_RATE
    return [name, *rates, verdict(share, LEAST_OF_READ_RATE, is_met), f"{extra / 2**20:.1f}"]


def attention_table(rounds: int) -> str:
    heading = ["Decode attention with the heads of", "GB/s", "Read rate", "Share", "Extra MiB"]
    return table([heading, *(attention_row(name, rounds) for name in HEADS)])


def main() -> None:
    parts = {"generation": generation_table, "attention": attention_table}
    parser = ArgumentParser(prog="make bench-vllm ARGS=", description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rounds", type=int, default=3, help="samples of each (default: 3)")
    options = parser.parse_args()
    os.environ.update(PRIVATE, VLLM_LOGGING_LEVEL="ERROR")
    os.environ.setdefault("FOOTHILL_MEMORY", "3G")
    for name in [options.only] if options.only else parts:
        print(parts[name](options.rounds), flush=True)


if __name__ == "__main__":
    main()
