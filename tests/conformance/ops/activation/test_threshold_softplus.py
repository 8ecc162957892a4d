"""Threshold, softplus and GeGLU, against PyTorch in double precision."""

import torch
from torch.nn import functional

from calls import Out, Scalar
from composed import case, random_cases, rounded, widened


@case("Threshold", draws=4)
def threshold(rng, dtype):
    x, least = rng.values(rng.shape(least_size=0), dtype), rng.choice([0, 2])
    if dtype.is_floating_point:
        x = x.where(x < 4, torch.nan)
    return [x, Scalar(least), Scalar(7), Out.like(x)], [(functional.threshold(x, least, 7), 0)]


@case("Softplus")
def softplus(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype, rng.choice([3, 60]))
    beta, limit = rng.choice([1, 0.5, -2]), rng.choice([20, 1.5, 500])
    exact = functional.softplus(widened(x), beta, limit)
    return [x, Scalar(beta), Scalar(limit), Out.like(x)], [rounded(exact, exact.abs(), dtype)]


test_random_cases = random_cases(__name__)
