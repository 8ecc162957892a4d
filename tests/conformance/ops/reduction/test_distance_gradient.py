"""The gradient of cdist, from autograd in double precision."""

import math

import torch

from calls import Out
from composed import autograd, case, near, random_cases, widened


@case("CdistBackward", draws=14)
def gradient(rng, dtype):
    batch, width = rng.shape(0, 2, 6), rng.randint(1, 20)
    x1, x2 = (rng.values((*batch, rng.randint(1, 20), width), dtype) for _ in range(2))
    x2[..., 0, :] = x1[..., 0, :]
    p = rng.choice([0.0, 1.0, 1.5, 2.0, 3.0, math.inf])

    def distances(x):
        return torch.cdist(x, widened(x2), p, "donot_use_mm_for_euclid_dist")

    found = distances(widened(x1)).to(dtype)
    grad = rng.values(found.shape, dtype)
    order = rng.choice([p, -1.0]) if p == math.inf else p
    return [grad, x1, x2, found, order, Out.like(x1)], [near(*autograd(distances, grad, x1), dtype)]


test_random_cases = random_cases(__name__)
