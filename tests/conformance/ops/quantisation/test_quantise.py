"""Quantisation, against the same arithmetic in PyTorch's float32."""

import torch

from calls import Out
from composed import case, near, random_cases


def as_int4(numbers):
    """INT4 numbers along the last axis, eight to an INT32."""
    low, high = (numbers[..., i::2].to(torch.uint8) & 15 for i in range(2))
    return (low | high << 4).contiguous().view(torch.int32)


@case("Quantize", optional=("zeroPoints",))
def by_scales(rng, dtype):
    x, out = rng.values(rng.shape(1), dtype, 50), rng.choice([torch.int8, torch.uint8, torch.int32])
    axis = rng.randrange(-x.dim(), x.dim())
    count = rng.choice([1, x.shape[axis]])
    scales, zeros = (
        rng.values((count,), torch.float32).abs() + 0.1,
        rng.values((count,), torch.int32),
    )
    given = rng.choice([None, zeros])
    exact = (
        (x.float().movedim(axis, -1) / scales + (0 if given is None else zeros))
        .round()
        .movedim(-1, axis)
    )
    expected = exact.double().clamp(torch.iinfo(out).min, torch.iinfo(out).max).to(out)
    return [x, scales, given, out, axis, Out.like(expected)], [(expected, 0)]


def by_rows(x, most, is_asymmetric):
    greatest = (x if is_asymmetric else x.abs()).amax(-1, keepdim=True)
    scale = (
        (greatest - x.amin(-1, keepdim=True)) / (2 * most + 1) if is_asymmetric else greatest / most
    )
    offset = (most - greatest / scale) * is_asymmetric
    numbers = (x / scale + offset).round().clamp(-most - 1, most).to(torch.int8)
    results = [as_int4(numbers) if most == 7 else numbers, scale[..., 0], offset[..., 0]]
    return results[: 2 + is_asymmetric]


def draw_rows(rng, dtype):
    return rng.values((*rng.shape(1, 3, 30), 8 * rng.randint(1, 9)), dtype)


@case("DynamicQuant")
def symmetric(rng, dtype):
    x = draw_rows(rng, dtype)
    smooth = rng.choice([None, rng.values(x.shape[-1:], dtype)])
    expected = by_rows(x.float() * (1 if smooth is None else smooth), 127, False)
    return [x, smooth, *map(Out.like, expected)], [(each, 0) for each in expected]


@case("DynamicQuantV2")
def in_groups(rng, dtype):
    x, is_int4, is_asymmetric = draw_rows(rng, dtype), rng.random() < 0.5, rng.random() < 0.5
    rows = x[..., 0].numel()
    ends = torch.tensor([*sorted(rng.randint(0, rows) for _ in range(rng.randrange(3))), rows])
    smooth = rng.values((len(ends), x.shape[-1]), dtype)
    each_row = smooth[torch.bucketize(torch.arange(rows), ends, right=True)].view(x.shape)
    expected = by_rows(x.float() * each_row, 7 if is_int4 else 127, is_asymmetric)
    outs = [*map(Out.like, expected), None][:3]
    return [x, smooth, ends.int(), 29 if is_int4 else 2, *outs], [(each, 0) for each in expected]


@case("AddRmsNormDynamicQuantV2", optional=("betaOptional", "outputMask"))
def after_a_norm(rng, dtype):
    """A last bit of the norm may move a number across a half."""
    x1 = draw_rows(rng, dtype)
    x2, (gamma, beta, *smooth) = rng.values(x1.shape, dtype), rng.values((4, x1.shape[-1]), dtype)
    y = torch.rms_norm((x1 + x2).float(), gamma.shape, gamma.float(), 0.5) + beta
    (y1, scale1), (y2, scale2) = (by_rows(y * each, 127, False) for each in smooth)
    expected = [(y1, 1), (y2, 1), (x1 + x2, 0), *(near(x, x.dtype) for x in (scale1, scale2))]
    outs = [Out.like(x) for x, _ in expected]
    return [x1, x2, gamma, *smooth, beta, 0.5, [True, True], *outs], expected


test_random_cases = random_cases(__name__)
