"""Sums of several tensors, against PyTorch in double precision."""

import torch

from calls import Out, Scalar
from composed import case, random_cases, rounded, widened


def added_term(term):
    def draw(rng, dtype):
        x = rng.values(rng.shape(least_size=0), dtype)
        a, b = (rng.values(rng.part_of(x.shape), dtype) for _ in range(2))
        value = rng.choice([1, 3])
        added = value * term(widened(a), widened(b))
        expected = rounded(widened(x) + added, widened(x).abs() + added.abs(), dtype)
        return [x, a, b, Scalar(value), Out.like(x)], [expected]

    return draw


case("Addcmul", draws=4)(added_term(torch.mul))
case("Addcdiv", draws=4)(added_term(torch.div))


def interpolation(is_scalar):
    def draw(rng, dtype):
        a = rng.values(rng.shape(least_size=0), dtype)
        b, weight = (rng.values(rng.part_of(a.shape), dtype, 1) for _ in range(2))
        weight = rng.choice([0, 1, 0.1, 0.75, -2]) if is_scalar else weight
        exact = widened(a) + weight * (widened(b) - widened(a))
        sizes = (widened(a).abs() + widened(b).abs()) * (1 + abs(weight))
        return [a, b, Scalar(weight) if is_scalar else weight, Out.like(a)], [
            rounded(exact, sizes, dtype)
        ]

    return draw


case("Lerp", draws=4)(interpolation(is_scalar=False))
case("Lerps", draws=4)(interpolation(is_scalar=True))

test_random_cases = random_cases(__name__)
