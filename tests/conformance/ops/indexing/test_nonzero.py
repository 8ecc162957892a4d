"""Nonzero, against PyTorch."""

import torch

from calls import Out
from composed import case, random_cases


@case("Nonzero")
def nonzero(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    x = x * (torch.rand(x.shape, generator=rng.generator) < rng.choice([0, 0.01, 0.5, 1]))
    return [x, Out((x.numel(), x.dim()), torch.int64)], [(x.nonzero(), 0)]


test_random_cases = random_cases(__name__)
