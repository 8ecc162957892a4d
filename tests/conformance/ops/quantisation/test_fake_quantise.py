"""Fake quantisation, against PyTorch."""

import torch

from calls import Out
from composed import case, random_cases


def with_results(arguments, dtype, values, mask):
    return [*arguments, Out.like(values, dtype), Out.like(mask)], [(values.to(dtype), 0), (mask, 0)]


@case("FakeQuantPerTensorAffineCachemask")
def per_tensor(rng, dtype):
    x, is_on = rng.values(rng.shape(), dtype), rng.choice([0, 1, 1])
    grid = [torch.tensor([0.3]), torch.tensor([3], dtype=torch.int32)]
    results = torch._fake_quantize_per_tensor_affine_cachemask_tensor_qparams(
        x.float(), *grid, torch.tensor([is_on]), -8, 7
    )
    if not is_on:
        results = x, torch.ones(x.shape, dtype=torch.bool)
    return with_results([x, *grid, float(is_on), -8, 7], dtype, *results)


@case("FakeQuantPerChannelAffineCachemask")
def per_channel(rng, dtype):
    x = rng.values(rng.shape(1), dtype)
    axis = rng.randrange(x.dim())
    scales = rng.values([x.shape[axis]], torch.float32, 0.3).abs() + 0.1
    rest = [scales, rng.indices(scales.shape, 7).int(), axis, -8, 7]
    results = torch.ops.aten.fake_quantize_per_channel_affine_cachemask(x.float(), *rest)
    return with_results([x, *rest], dtype, *results)


test_random_cases = random_cases(__name__)
