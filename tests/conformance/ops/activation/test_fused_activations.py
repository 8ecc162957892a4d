"""FastGelu and the scaled, masked softmax, against PyTorch in double precision."""

import torch

from calls import Out
from composed import autograd, case, near, random_cases, rounded, widened


def fast_gelu(x):
    return x * torch.sigmoid(1.702 * x)


@case("FastGelu")
def forward(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    return [x, Out.like(x)], [rounded(fast_gelu(widened(x)), widened(x).abs(), dtype)]


@case("FastGeluBackward")
def backward(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    dy = rng.values(x.shape, dtype)
    return [dy, x, Out.like(x)], [rounded(*autograd(fast_gelu, dy, x), 2 * dy.abs(), dtype)]


def draw_scores(rng, dtype):
    x, scale = rng.values(rng.shape(1, 4), dtype), rng.uniform(-1, 1)
    mask = rng.values(rng.part_of(x.shape), torch.bool)
    return x, mask, scale, lambda x: (x * scale).masked_fill(mask, -10000).softmax(-1)


@case("ScaledMaskedSoftmax")
def masked_softmax(rng, dtype):
    x, mask, scale, function = draw_scores(rng, dtype)
    return [x, mask, scale, False, Out.like(x)], [near(function(widened(x)), dtype, 1)]


@case("ScaledMaskedSoftmaxBackward")
def masked_softmax_gradient(rng, dtype):
    x, mask, scale, function = draw_scores(rng, dtype)
    dy, y = rng.values(x.shape, dtype, 1), function(widened(x)).to(dtype)
    return [dy, y, mask, scale, False, Out.like(x)], [near(*autograd(function, dy, x), dtype)]


test_random_cases = random_cases(__name__)
