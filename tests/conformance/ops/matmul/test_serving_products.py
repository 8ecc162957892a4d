"""The products of W8A8 models and of MLA, against double precision."""

import torch

from calls import Out
from composed import case, near, random_cases, widened

F32 = torch.float32


def packed(scale):
    return scale.contiguous().view(torch.int32).long() & 0xFFFFE000 | 1 << 46


@case("TransQuantParamV2")
def packing(rng, dtype):
    scale = rng.values((rng.randint(1, 70),), dtype)
    return [scale, None, Out.like(packed(scale))], [(packed(scale), 0)]


@case("QuantMatmulV5", "QuantMatmulWeightNz", draws=30)
def int8(rng, dtype):
    rows, inner, columns = rng.choice([1, 3, 40]), rng.choice([1, 33, 700]), rng.choice([2, 70])
    x = rng.values((*rng.choice([(), (2,)]), rows, inner), dtype, 12)
    weight = rng.values((inner, columns), dtype, 12)
    exact, swaps = x.double() @ weight.double(), [rng.random() < 0.3 for _ in range(2)]
    scale = rng.values((rng.choice([1, columns]),), rng.choice([F32, torch.bfloat16]), 0.01)
    per_token = rng.choice([None, rng.values((rows,), F32, 0.1)])
    out = rng.choice([torch.float16, torch.bfloat16, F32, torch.int32])
    bias = rng.choice([None, *(rng.values((columns,), each, 90) for each in (torch.int32, out))])
    if bias is not None and bias.dtype == torch.int32:
        exact = exact + bias
    if out != torch.int32:
        exact = exact * scale * (1 if per_token is None else per_token[:, None])
    if bias is not None and bias.dtype != torch.int32:
        exact = exact + bias
    if scale.dtype != F32 and rng.random() < 0.5:
        scale = packed(scale.float())
    x, weight = (each.mT if swap else each for each, swap in zip((x, weight), swaps, strict=True))
    arguments = [x, weight, per_token, scale, *[None] * 4, bias, *swaps, 0, Out.like(exact, out)]
    return arguments, [(exact.int(), 0) if out == torch.int32 else near(exact, out, 1)]


@case("TransposeBatchMatMul")
def transposing(rng, dtype):
    rows, inner, columns, runs = *(rng.randint(1, 40) for _ in range(3)), rng.choice([1, 1, 2])
    a, b = rng.values((4, rows, inner), dtype, 1), rng.values((4, inner, columns), dtype, 1)
    exact = (widened(a) @ widened(b)).transpose(0, 1)
    if runs > 1:
        exact = exact.reshape(rows, runs, -1).transpose(0, 1)
    orders = rng.choice([[0, 1, 2], [1, 0, 2]]), rng.choice([[0, 1, 2], [0, 2, 1]])
    inputs = [a.permute(orders[0]), b.permute(orders[1]), None, None]
    return [*inputs, *orders, [1, 0, 2], 0, runs, Out.like(exact, dtype)], [near(exact, dtype, 1)]


test_random_cases = random_cases(__name__)
