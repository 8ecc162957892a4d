"""Multiplying a list of tensors by a scalar, against PyTorch."""

import torch

from calls import Out, Scalar
from composed import case, random_cases, rounded, widened


@case("ForeachMulScalarV2")
def foreach_mul_scalar(rng, dtype):
    members = [
        rng.values(rng.shape(most=300, least_size=0), dtype) for _ in range(rng.randint(1, 9))
    ]
    factor = True if dtype == torch.bool else 3
    expected = [rounded(widened(x) * factor, 0, dtype) for x in members]
    return [tuple(members), Scalar(factor), tuple(map(Out.like, members))], expected


test_random_cases = random_cases(__name__)
