"""MaskedScale, which applies a dropout mask, against its formula."""

import torch

from calls import Out
from composed import case, random_cases, rounded, widened


@case("MaskedScale", draws=3)
def masked_scale(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    mask = rng.values(x.shape, torch.bool).to(rng.choice([torch.uint8, dtype]))
    return [x, mask, 1.5, Out.like(x)], [rounded(widened(x) * mask * 1.5, 0, dtype)]


test_random_cases = random_cases(__name__)
