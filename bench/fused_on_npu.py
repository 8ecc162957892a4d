"""Fused operators on npu, beside the plain lines that they replace on cpu. Prints JSON."""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
import torch_npu
from torch import Tensor
from torch.nn import functional

TOKENS, WIDTH, HEADS, HEAD, EXPERTS, CHOSEN = 2048, 1024, 8, 64, 16, 4
LENGTHS = [700, 30, 250, 90, 512, 16, 330, 120]
SAMPLE_SECONDS = 0.05


@dataclass
class Pair:
    name: str
    fused: Callable[..., Tensor]
    plain: Callable[..., Tensor]
    arguments: Sequence[Tensor]
    trained: int = 1  # how many of the arguments take a gradient


def attention(lengths: list[int]) -> Pair:
    ends = list(accumulate(lengths))
    triangle = torch.ones(2048, 2048, dtype=torch.bool).triu(1).to("npu")

    def fused(*inputs: Tensor) -> Any:
        rules = {"atten_mask": triangle, "sparse_mode": 3, "scale": HEAD**-0.5}
        return torch_npu.npu_fusion_attention(
            *inputs, HEADS, "TND", actual_seq_qlen=ends, actual_seq_kvlen=ends, **rules
        )[0]

    # One call for each sequence is several times as fast as one for the padded batch.
    def plain(*inputs: Tensor) -> Tensor:
        parts = (torch.split(x.transpose(0, 1)[None], lengths, 2) for x in inputs)
        attend = functional.scaled_dot_product_attention
        results = [attend(q, k, v, is_causal=True) for q, k, v in zip(*parts, strict=True)]
        return torch.cat([x[0].transpose(0, 1) for x in results])

    return Pair("Packed attention", fused, plain, torch.randn(3, ends[-1], HEADS, HEAD).unbind(), 3)


def grouped_matmul(lengths: list[int]) -> Pair:
    ends = torch.tensor(lengths).cumsum(0).to("npu")

    def fused(x: Tensor, weights: Tensor) -> Any:
        options = {"group_list": ends, "split_item": 2, "group_type": 0}
        return torch_npu.npu_grouped_matmul([x], [weights], **options)[0]

    def plain(x: Tensor, weights: Tensor) -> Tensor:
        return torch.cat([a @ b for a, b in zip(torch.split(x, lengths), weights, strict=True)])

    inputs = torch.randn(sum(lengths), 512), torch.randn(len(lengths), 512, 512) / 16
    return Pair("Grouped matmul", fused, plain, inputs, 0)


def experts() -> Iterator[Pair]:
    chosen = torch.rand(TOKENS, EXPERTS).topk(CHOSEN).indices.int()
    places = chosen.flatten().argsort(stable=True).argsort().int()
    yield Pair(
        "MoeTokenPermute",
        lambda x, chosen: torch_npu.npu_moe_token_permute(x, chosen)[0],
        lambda x, chosen: x.index_select(0, chosen.flatten().argsort(stable=True) // CHOSEN),
        (torch.randn(TOKENS, WIDTH), chosen),
    )
    yield Pair(
        "MoeTokenUnpermute",
        lambda x, weights, places: torch_npu.npu_moe_token_unpermute(x, places, weights),
        lambda x, weights, places: (
            x.index_select(0, places).view(TOKENS, CHOSEN, -1) * weights[..., None]
        ).sum(1),
        (torch.randn(TOKENS * CHOSEN, WIDTH), torch.rand(TOKENS, CHOSEN), places),
        2,
    )
    yield Pair(
        "MoeGatingTopKSoftmax",
        lambda x: torch_npu.npu_moe_gating_top_k_softmax(x, None, 8)[0],
        lambda x: x.softmax(1).topk(8).values,
        (torch.randn(TOKENS, 128),),
        0,
    )


def rotated(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat((-second, first), -1) * sin


def plain_rotary(query: Tensor, key: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    rotated(key, cos, sin)
    return rotated(query, cos, sin)


def gated(x: Tensor) -> Tensor:
    value, gate = x.chunk(2, -1)
    return value * functional.gelu(gate, approximate="tanh")


def int4_matmul(rows: int) -> Pair:
    weights = torch.randint(-8, 8, (WIDTH, 4 * WIDTH), dtype=torch.int32)
    packed = torch_npu.npu_convert_weight_to_int4pack(weights.to("npu"))
    narrow = weights.to(torch.int8)
    return Pair(
        f"INT4 weights, {rows} rows",
        lambda x, scale: torch_npu.npu_weight_quant_batchmatmul(x, packed, scale),
        lambda x, scale: ((x.float() @ narrow.float()) * scale).half(),
        (torch.randn(rows, WIDTH).half(), torch.rand(4 * WIDTH).half() / 64),
        0,
    )


def pairs() -> Iterator[Pair]:
    x, row = torch.randn(TOKENS, WIDTH), torch.randn(WIDTH)
    yield from (attention(LENGTHS), grouped_matmul(LENGTHS), *experts())
    yield Pair("GeGlu", lambda x: torch_npu.npu_geglu(x)[0], gated, (x,))
    yield Pair("FastGelu", torch_npu.npu_fast_gelu, lambda x: x * (1.702 * x).sigmoid(), (x,))
    yield Pair(
        "AddLayerNorm",
        lambda *inputs: torch_npu.npu_add_layer_norm(*inputs)[0],
        lambda a, b, weight, bias: functional.layer_norm(a + b, [WIDTH], weight, bias),
        (x, torch.randn_like(x), row, row),
        4,
    )
    yield Pair(
        "CrossEntropyLoss",
        lambda *inputs: torch_npu.npu_cross_entropy_loss(*inputs)[0][0],
        functional.cross_entropy,
        (torch.randn(256, 32000), torch.randint(32000, (256,))),
    )
    angles = torch.randn(1, TOKENS, 1, 128)
    yield Pair(
        "ApplyRotaryPosEmb",
        lambda *inputs: torch_npu.npu_apply_rotary_pos_emb(*inputs)[0],
        plain_rotary,
        (*torch.randn(2, 1, TOKENS, HEADS, 128), angles.cos(), angles.sin()),
        0,
    )
    yield Pair(
        "ScatterNdUpdate",
        torch_npu.npu_scatter_nd_update_,
        lambda cache, places, rows: cache.index_copy_(0, places[:, 0], rows),
        (torch.zeros(4 * TOKENS, WIDTH), torch.randperm(4 * TOKENS)[:TOKENS, None], x),
        0,
    )
    yield from (int4_matmul(1), int4_matmul(256))


def job_of(pair: Pair, device: str, trains: bool) -> Callable[[], Sequence[Tensor]]:
    function = pair.fused if device == "npu" else pair.plain
    arguments = [each.to(device, copy=True) for each in pair.arguments]
    if not trains:
        return lambda: [function(*arguments)]
    trained = [each.requires_grad_() for each in arguments[: pair.trained]]
    gradient = torch.ones_like(function(*arguments))
    return lambda: torch.autograd.grad(function(*arguments), trained, gradient)


def seconds_of(job: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        job()
        torch.accelerator.synchronize()
    return (time.perf_counter() - start) / calls


def time_each(jobs: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    calls = [1 + int(SAMPLE_SECONDS / seconds_of(job, 2)) for job in jobs]
    samples = [
        [seconds_of(job, 1) and seconds_of(job, n) for job, n in zip(jobs, calls, strict=True)]
        for _ in range(rounds)
    ]
    return [statistics.median(each) for each in zip(*samples, strict=True)]


def time_pair(pair: Pair, trains: bool, rounds: int) -> list[float]:
    fused, plain = (job_of(pair, device, trains) for device in ("npu", "cpu"))
    torch.testing.assert_close([x.cpu() for x in fused()], list(plain()), rtol=5e-3, atol=5e-3)
    return time_each([fused, plain], rounds)


def padding_costs(make: Callable[[list[int]], Pair], rounds: int) -> list[float]:
    """Time and memory with 63 sequences of one token added, over those without. Padded to the
    longest, that batch would be 64 times as large."""
    jobs = [job_of(make(lengths), "npu", False) for lengths in ([1024], [1024] + [1] * 63)]
    peaks = []
    for job in jobs:
        torch_npu.npu.reset_peak_memory_stats()
        job()
        peaks.append(torch_npu.npu.max_memory_allocated() - torch_npu.npu.memory_allocated())
    alone, padded = time_each(jobs, rounds)
    return [padded / alone, peaks[1] / peaks[0]]


def main() -> None:
    rounds = int(sys.argv[1])
    torch.manual_seed(0)
    times = {
        pair.name + ", with its gradient" * trains: time_pair(pair, trains, rounds)
        for pair in pairs()
        for trains in (False, True)[: 1 + bool(pair.trained)]
    }
    makers = {"Packed attention": attention, "Grouped matmul": grouped_matmul}
    padding = {name: padding_costs(make, rounds) for name, make in makers.items()}
    print(json.dumps({"times": times, "padding": padding}))


if __name__ == "__main__":
    main()
